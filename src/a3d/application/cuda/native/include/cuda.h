/* The part of the driver API that a3d implements. All work is finished when its call returns. */
#pragma once

#include "a3d_cuda_attributes.h"

#define CUDA_VERSION 12000

#define A3D_ROW(runtime, name, number, text) CUDA_ERROR_##name = number,
#define A3D_OTHER(name, number) CUDA_ERROR_##name = number,
typedef enum cudaError_enum { CUDA_SUCCESS, A3D_ERRORS(A3D_ROW) A3D_OTHER_DRIVER_ERRORS(A3D_OTHER) } CUresult;
#undef A3D_OTHER
#undef A3D_ROW
#define A3D_ROW(runtime, name, number, value) CU_DEVICE_ATTRIBUTE_##name = number,
typedef enum { A3D_ATTRIBUTES(A3D_ROW) } CUdevice_attribute;
#undef A3D_ROW

typedef enum { CU_MEMORYTYPE_HOST = 1, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_UNIFIED } CUmemorytype;
typedef enum { CU_COMPUTEMODE_DEFAULT, CU_COMPUTEMODE_PROHIBITED = 2, CU_COMPUTEMODE_EXCLUSIVE_PROCESS } CUcomputemode;
typedef enum {
  CU_JIT_MAX_REGISTERS, CU_JIT_THREADS_PER_BLOCK, CU_JIT_WALL_TIME, CU_JIT_INFO_LOG_BUFFER,
  CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES
} CUjit_option;

/* Flags that make no difference here. */
enum { CU_MEMHOSTALLOC_PORTABLE = 1, CU_MEMHOSTALLOC_DEVICEMAP = 2, CU_MEMHOSTALLOC_WRITECOMBINED = 4 };
enum { CU_EVENT_DEFAULT = 0, CU_EVENT_BLOCKING_SYNC = 1, CU_EVENT_DISABLE_TIMING = 2 };
enum { CU_STREAM_DEFAULT = 0, CU_STREAM_NON_BLOCKING = 1, CU_CTX_SCHED_AUTO = 0, CU_MEM_ATTACH_GLOBAL = 1 };

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUarray_st *CUarray;

#define A3D_SIDE(side, qualifier)                                                                                      \
  size_t side##XInBytes, side##Y;                                                                                      \
  CUmemorytype side##MemoryType;                                                                                       \
  qualifier void *side##Host;                                                                                          \
  CUdeviceptr side##Device;                                                                                            \
  CUarray side##Array;                                                                                                 \
  size_t side##Pitch;
typedef struct {
  A3D_SIDE(src, const)
  A3D_SIDE(dst, )
  size_t WidthInBytes, Height;
} CUDA_MEMCPY2D;
#undef A3D_SIDE

A3D_C CUresult cuGetErrorName(CUresult error, const char **name);
A3D_C CUresult cuGetErrorString(CUresult error, const char **text);

A3D_C CUresult cuDriverGetVersion(int *version);
A3D_C CUresult cuDeviceGetCount(int *count);
A3D_C CUresult cuDeviceGet(CUdevice *device, int number);
A3D_C CUresult cuDeviceGetName(char *name, int room, CUdevice device);
A3D_C CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device);
A3D_C CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device);
A3D_C CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device);
A3D_C CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device);
A3D_C CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device);

A3D_C CUresult cuMemAlloc(CUdeviceptr *pointer, size_t bytes);
A3D_C CUresult cuMemAllocManaged(CUdeviceptr *pointer, size_t bytes, unsigned flags);
A3D_C CUresult cuMemAllocPitch(CUdeviceptr *pointer, size_t *pitch, size_t width, size_t height, unsigned elementBytes);
A3D_C CUresult cuMemAllocHost(void **pointer, size_t bytes);
A3D_C CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags);
A3D_C CUresult cuMemFree(CUdeviceptr pointer);
A3D_C CUresult cuMemFreeHost(void *pointer);
A3D_C CUresult cuMemGetInfo(size_t *available, size_t *total);

/* Each of these also has a form that ends in Async and takes a stream. */
#define A3D_TRANSFER(name, ...) A3D_C CUresult name(__VA_ARGS__), name##Async(__VA_ARGS__, CUstream stream);
A3D_TRANSFER(cuMemcpyHtoD, CUdeviceptr to, const void *from, size_t bytes)
A3D_TRANSFER(cuMemcpyDtoH, void *to, CUdeviceptr from, size_t bytes)
A3D_TRANSFER(cuMemcpyDtoD, CUdeviceptr to, CUdeviceptr from, size_t bytes)
A3D_TRANSFER(cuMemcpy2D, const CUDA_MEMCPY2D *copy)
A3D_TRANSFER(cuMemsetD8, CUdeviceptr to, unsigned char value, size_t count)
A3D_TRANSFER(cuMemsetD16, CUdeviceptr to, unsigned short value, size_t count)
A3D_TRANSFER(cuMemsetD32, CUdeviceptr to, unsigned value, size_t count)
#undef A3D_TRANSFER

A3D_C CUresult cuStreamCreate(CUstream *stream, unsigned flags);
A3D_C CUresult cuStreamDestroy(CUstream stream);
A3D_C CUresult cuEventCreate(CUevent *event, unsigned flags);
A3D_C CUresult cuEventDestroy(CUevent event);
A3D_C CUresult cuEventRecord(CUevent event, CUstream stream);
A3D_C CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

A3D_C CUresult cuModuleLoad(CUmodule *module, const char *file);
A3D_C CUresult cuModuleLoadData(CUmodule *module, const void *image);
A3D_C CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image);
A3D_C CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values);
A3D_C CUresult cuModuleUnload(CUmodule module);
A3D_C CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name);
A3D_C CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name);
A3D_C CUresult cuLaunchKernel(CUfunction kernel, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                              unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void **arguments,
                              void **extra);

/* With one context and no work in flight, these have nothing to do. */
#define A3D_IDLE_DRIVER_CALLS(X)                                                                                       \
  X(cuInit, unsigned)                                                                                                  \
  X(cuCtxSetCurrent, CUcontext)                                                                                        \
  X(cuCtxDestroy, CUcontext)                                                                                           \
  X(cuDevicePrimaryCtxRelease, CUdevice)                                                                               \
  X(cuCtxSynchronize, void)                                                                                            \
  X(cuStreamSynchronize, CUstream)                                                                                     \
  X(cuStreamQuery, CUstream)                                                                                           \
  X(cuEventSynchronize, CUevent)                                                                                       \
  X(cuEventQuery, CUevent)

#define A3D_ROW(name, ...) A3D_C CUresult name(__VA_ARGS__);
A3D_IDLE_DRIVER_CALLS(A3D_ROW)
#undef A3D_ROW
