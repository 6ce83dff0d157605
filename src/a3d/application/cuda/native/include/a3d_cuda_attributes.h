/* What the one device reports of itself. Each row has the runtime's name, the driver's, their number and the value. */
#pragma once

#include <stddef.h>

#include "a3d_cuda_keywords.h"
#include "a3d_cuda_other_errors.h"

#define A3D_ATTRIBUTES(X)                                                                                              \
  X(MaxThreadsPerBlock, MAX_THREADS_PER_BLOCK, 1, 1024)                                                                \
  X(MaxBlockDimX, MAX_BLOCK_DIM_X, 2, 1024)                                                                            \
  X(MaxBlockDimY, MAX_BLOCK_DIM_Y, 3, 1024)                                                                            \
  X(MaxBlockDimZ, MAX_BLOCK_DIM_Z, 4, 64)                                                                              \
  X(MaxGridDimX, MAX_GRID_DIM_X, 5, 0x7fffffff)                                                                        \
  X(MaxGridDimY, MAX_GRID_DIM_Y, 6, 65535)                                                                             \
  X(MaxGridDimZ, MAX_GRID_DIM_Z, 7, 65535)                                                                             \
  X(MaxSharedMemoryPerBlock, MAX_SHARED_MEMORY_PER_BLOCK, 8, 48 << 10)                                                 \
  X(TotalConstantMemory, TOTAL_CONSTANT_MEMORY, 9, 64 << 10)                                                           \
  X(WarpSize, WARP_SIZE, 10, 32)                                                                                       \
  X(MaxPitch, MAX_PITCH, 11, 0x7fffffff)                                                                               \
  X(MaxRegistersPerBlock, MAX_REGISTERS_PER_BLOCK, 12, 65536)                                                          \
  X(ClockRate, CLOCK_RATE, 13, 1000000)                                                                                \
  X(TextureAlignment, TEXTURE_ALIGNMENT, 14, 256)                                                                      \
  X(GpuOverlap, GPU_OVERLAP, 15, 0)                                                                                    \
  X(MultiProcessorCount, MULTIPROCESSOR_COUNT, 16, 1)                                                                  \
  X(KernelExecTimeout, KERNEL_EXEC_TIMEOUT, 17, 0)                                                                     \
  X(Integrated, INTEGRATED, 18, 0)                                                                                     \
  X(CanMapHostMemory, CAN_MAP_HOST_MEMORY, 19, 1)                                                                      \
  X(ComputeMode, COMPUTE_MODE, 20, 0)                                                                                  \
  X(ConcurrentKernels, CONCURRENT_KERNELS, 31, 0)                                                                      \
  X(EccEnabled, ECC_ENABLED, 32, 0)                                                                                    \
  X(MemoryClockRate, MEMORY_CLOCK_RATE, 36, 1000000)                                                                   \
  X(GlobalMemoryBusWidth, GLOBAL_MEMORY_BUS_WIDTH, 37, 64)                                                             \
  X(L2CacheSize, L2_CACHE_SIZE, 38, 0)                                                                                 \
  X(MaxThreadsPerMultiProcessor, MAX_THREADS_PER_MULTIPROCESSOR, 39, 1024)                                             \
  X(UnifiedAddressing, UNIFIED_ADDRESSING, 41, 1)                                                                      \
  X(ComputeCapabilityMajor, COMPUTE_CAPABILITY_MAJOR, 75, 7)                                                           \
  X(ComputeCapabilityMinor, COMPUTE_CAPABILITY_MINOR, 76, 0)                                                           \
  X(ManagedMemory, MANAGED_MEMORY, 83, 1)                                                                              \
  X(CooperativeLaunch, COOPERATIVE_LAUNCH, 95, 0)                                                                      \
  X(MaxSharedMemoryPerBlockOptin, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97, 96 << 10)

/* The failures that a call can report, with the runtime's name, the driver's, their number and their text. */
#define A3D_ERRORS(X)                                                                                                  \
  X(InvalidValue, INVALID_VALUE, 1, "an argument is not valid")                                                        \
  X(MemoryAllocation, OUT_OF_MEMORY, 2, "there is not enough memory")                                                  \
  X(InitializationError, NOT_INITIALIZED, 3, "the device is not ready")                                                \
  X(InvalidConfiguration, INVALID_CONFIGURATION, 9, "the grid, block or shared memory has a size that is not allowed") \
  X(InvalidSymbol, INVALID_SYMBOL, 13, "that is not a variable of the device")                                         \
  X(InvalidDeviceFunction, INVALID_DEVICE_FUNCTION, 98, "that is not a kernel")                                        \
  X(NoDevice, NO_DEVICE, 100, "there is no device")                                                                    \
  X(InvalidDevice, INVALID_DEVICE, 101, "there is only device 0")                                                      \
  X(InvalidKernelImage, INVALID_IMAGE, 200, "the module was not compiled by a3d's nvcc")                               \
  X(FileNotFound, FILE_NOT_FOUND, 301, "the file cannot be read")                                                      \
  X(SymbolNotFound, NOT_FOUND, 500, "the module has nothing of that name")                                             \
  X(NotReady, NOT_READY, 600, "the work is not finished")                                                              \
  X(NotSupported, NOT_SUPPORTED, 801, "a3d does not support that")                                                     \
  X(Unknown, UNKNOWN, 999, "an unknown error")
