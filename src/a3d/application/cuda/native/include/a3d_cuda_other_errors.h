/* Failures that never happen here, but that programs test for. Each has its name and CUDA's number. */
#pragma once

#define A3D_OTHER_RUNTIME_ERRORS(X)                                                                                    \
  X(CudartUnloading, 4) X(ProfilerDisabled, 5) X(ProfilerNotInitialized, 6) X(ProfilerAlreadyStarted, 7)               \
  X(ProfilerAlreadyStopped, 8) X(InvalidPitchValue, 12) X(InvalidHostPointer, 16) X(InvalidDevicePointer, 17)          \
  X(InvalidTexture, 18) X(InvalidTextureBinding, 19) X(InvalidChannelDescriptor, 20) X(InvalidMemcpyDirection, 21)     \
  X(AddressOfConstant, 22) X(TextureFetchFailed, 23) X(TextureNotBound, 24) X(SynchronizationError, 25)                \
  X(InvalidFilterSetting, 26) X(InvalidNormSetting, 27) X(MixedDeviceExecution, 28) X(NotYetImplemented, 31)           \
  X(MemoryValueTooLarge, 32) X(InsufficientDriver, 35) X(InvalidSurface, 37) X(DuplicateVariableName, 43)              \
  X(DuplicateTextureName, 44) X(DuplicateSurfaceName, 45) X(DevicesUnavailable, 46) X(IncompatibleDriverContext, 49)   \
  X(MissingConfiguration, 52) X(PriorLaunchFailure, 53) X(StartupFailure, 127) X(DeviceUninitialized, 201)             \
  X(MapBufferObjectFailed, 205) X(UnmapBufferObjectFailed, 206) X(ArrayIsMapped, 207) X(AlreadyMapped, 208)            \
  X(NoKernelImageForDevice, 209) X(AlreadyAcquired, 210) X(NotMapped, 211) X(NotMappedAsArray, 212)                    \
  X(NotMappedAsPointer, 213) X(ECCUncorrectable, 214) X(UnsupportedLimit, 215) X(DeviceAlreadyInUse, 216)              \
  X(PeerAccessUnsupported, 217) X(InvalidPtx, 218) X(InvalidSource, 300) X(SharedObjectSymbolNotFound, 302)            \
  X(SharedObjectInitFailed, 303) X(OperatingSystem, 304) X(InvalidResourceHandle, 400) X(IllegalState, 401)            \
  X(IllegalAddress, 700) X(LaunchOutOfResources, 701) X(LaunchTimeout, 702) X(LaunchIncompatibleTexturing, 703)        \
  X(PeerAccessAlreadyEnabled, 704) X(PeerAccessNotEnabled, 705) X(SetOnActiveProcess, 708) X(ContextIsDestroyed, 709)  \
  X(Assert, 710) X(TooManyPeers, 711) X(HostMemoryAlreadyRegistered, 712) X(HostMemoryNotRegistered, 713)              \
  X(HardwareStackError, 714) X(IllegalInstruction, 715) X(MisalignedAddress, 716) X(InvalidAddressSpace, 717)          \
  X(InvalidPc, 718) X(LaunchFailure, 719) X(CooperativeLaunchTooLarge, 720) X(NotPermitted, 800)                       \
  X(ApiFailureBase, 10000)

#define A3D_OTHER_DRIVER_ERRORS(X)                                                                                     \
  X(DEINITIALIZED, 4) X(PROFILER_DISABLED, 5) X(PROFILER_NOT_INITIALIZED, 6) X(PROFILER_ALREADY_STARTED, 7)            \
  X(PROFILER_ALREADY_STOPPED, 8) X(DEVICE_UNAVAILABLE, 46) X(INVALID_CONTEXT, 201) X(CONTEXT_ALREADY_CURRENT, 202)     \
  X(MAP_FAILED, 205) X(UNMAP_FAILED, 206) X(ARRAY_IS_MAPPED, 207) X(ALREADY_MAPPED, 208) X(NO_BINARY_FOR_GPU, 209)     \
  X(ALREADY_ACQUIRED, 210) X(NOT_MAPPED, 211) X(NOT_MAPPED_AS_ARRAY, 212) X(NOT_MAPPED_AS_POINTER, 213)                \
  X(ECC_UNCORRECTABLE, 214) X(UNSUPPORTED_LIMIT, 215) X(CONTEXT_ALREADY_IN_USE, 216) X(PEER_ACCESS_UNSUPPORTED, 217)   \
  X(INVALID_PTX, 218) X(INVALID_SOURCE, 300) X(SHARED_OBJECT_SYMBOL_NOT_FOUND, 302) X(SHARED_OBJECT_INIT_FAILED, 303)  \
  X(OPERATING_SYSTEM, 304) X(INVALID_HANDLE, 400) X(ILLEGAL_STATE, 401) X(ILLEGAL_ADDRESS, 700)                        \
  X(LAUNCH_OUT_OF_RESOURCES, 701) X(LAUNCH_TIMEOUT, 702) X(LAUNCH_INCOMPATIBLE_TEXTURING, 703)                         \
  X(PEER_ACCESS_ALREADY_ENABLED, 704) X(PEER_ACCESS_NOT_ENABLED, 705) X(PRIMARY_CONTEXT_ACTIVE, 708)                   \
  X(CONTEXT_IS_DESTROYED, 709) X(ASSERT, 710) X(TOO_MANY_PEERS, 711) X(HOST_MEMORY_ALREADY_REGISTERED, 712)            \
  X(HOST_MEMORY_NOT_REGISTERED, 713) X(HARDWARE_STACK_ERROR, 714) X(ILLEGAL_INSTRUCTION, 715)                          \
  X(MISALIGNED_ADDRESS, 716) X(INVALID_ADDRESS_SPACE, 717) X(INVALID_PC, 718) X(LAUNCH_FAILED, 719)                    \
  X(COOPERATIVE_LAUNCH_TOO_LARGE, 720) X(NOT_PERMITTED, 800)
