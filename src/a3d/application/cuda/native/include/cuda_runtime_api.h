/* The part of the runtime API that a3d implements, as C. All work is finished when its call returns. */
#pragma once

#include "a3d_cuda_attributes.h"
#include "vector_types.h"

#define CUDART_VERSION 12000

#define A3D_ROW(name, driver, number, text) cudaError##name = number,
#define A3D_OTHER(name, number) cudaError##name = number,
typedef enum cudaError { cudaSuccess, A3D_ERRORS(A3D_ROW) A3D_OTHER_RUNTIME_ERRORS(A3D_OTHER) } cudaError_t;
#undef A3D_OTHER
#undef A3D_ROW
#define A3D_ROW(name, driver, number, value) cudaDevAttr##name = number,
enum cudaDeviceAttr { A3D_ATTRIBUTES(A3D_ROW) };
#undef A3D_ROW

enum cudaMemcpyKind {
  cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};
enum cudaComputeMode {
  cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited, cudaComputeModeExclusiveProcess
};
enum cudaFuncCache { cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout };
enum cudaSharedMemConfig { cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaMemoryAdvise {
  cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetPreferredLocation,
  cudaMemAdviseUnsetPreferredLocation, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy
};

/* Flags that make no difference here. */
enum { cudaHostAllocDefault = 0, cudaHostAllocPortable = 1, cudaHostAllocMapped = 2, cudaHostAllocWriteCombined = 4 };
enum { cudaHostRegisterDefault = 0, cudaHostRegisterPortable = 1, cudaHostRegisterMapped = 2 };
enum { cudaEventDefault = 0, cudaEventBlockingSync = 1, cudaEventDisableTiming = 2 };
enum { cudaStreamDefault = 0, cudaStreamNonBlocking = 1, cudaMemAttachGlobal = 1, cudaMemAttachHost = 2 };
enum { cudaDeviceScheduleSpin = 1, cudaDeviceScheduleYield = 2, cudaDeviceBlockingSync = 4 };
enum { cudaDeviceScheduleAuto = 0, cudaDeviceScheduleBlockingSync = 4, cudaDeviceMapHost = 8, cudaCpuDeviceId = -1 };

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

typedef struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, totalConstMem, memPitch, textureAlignment;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], maxThreadsPerMultiProcessor, multiProcessorCount;
  int major, minor, warpSize, regsPerBlock, clockRate, memoryClockRate, memoryBusWidth, l2CacheSize;
  int canMapHostMemory, unifiedAddressing, managedMemory;
  /* All zero. */
  int computeMode, deviceOverlap, asyncEngineCount, concurrentKernels, kernelExecTimeoutEnabled, integrated;
  int ECCEnabled, cooperativeLaunch, pciBusID, pciDeviceID, pciDomainID;
} cudaDeviceProp;

#define A3D_STREAM cudaStream_t stream A3D_DEFAULT(0)

A3D_C cudaError_t cudaGetLastError(void);
A3D_C cudaError_t cudaPeekAtLastError(void);
A3D_C const char *cudaGetErrorName(cudaError_t error);
A3D_C const char *cudaGetErrorString(cudaError_t error);

A3D_C cudaError_t cudaDriverGetVersion(int *version);
A3D_C cudaError_t cudaRuntimeGetVersion(int *version);
A3D_C cudaError_t cudaGetDeviceCount(int *count);
A3D_C cudaError_t cudaGetDevice(int *device);
A3D_C cudaError_t cudaSetDevice(int device);
A3D_C cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted);
A3D_C cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
A3D_C cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device);

A3D_C cudaError_t cudaMalloc(void **pointer, size_t bytes);
A3D_C cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream);
A3D_C cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags A3D_DEFAULT(cudaMemAttachGlobal));
A3D_C cudaError_t cudaMallocHost(void **pointer, size_t bytes);
A3D_C cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags);
A3D_C cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
A3D_C cudaError_t cudaHostGetDevicePointer(void **pointer, void *host, unsigned flags);
A3D_C cudaError_t cudaFree(void *pointer);
A3D_C cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream);
A3D_C cudaError_t cudaFreeHost(void *pointer);
A3D_C cudaError_t cudaMemGetInfo(size_t *available, size_t *total);
A3D_C cudaError_t cudaMemset(void *to, int byte, size_t bytes);
A3D_C cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, A3D_STREAM);
A3D_C cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height);
A3D_C cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind);
A3D_C cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, A3D_STREAM);
A3D_C cudaError_t cudaMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height,
                               enum cudaMemcpyKind kind);
A3D_C cudaError_t cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width,
                                    size_t height, enum cudaMemcpyKind kind, A3D_STREAM);
A3D_C cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset A3D_DEFAULT(0),
                                     enum cudaMemcpyKind kind A3D_DEFAULT(cudaMemcpyHostToDevice));
A3D_C cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset A3D_DEFAULT(0),
                                       enum cudaMemcpyKind kind A3D_DEFAULT(cudaMemcpyDeviceToHost));
A3D_C cudaError_t cudaGetSymbolAddress(void **address, const void *symbol);
A3D_C cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol);

A3D_C cudaError_t cudaStreamCreate(cudaStream_t *stream);
A3D_C cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
A3D_C cudaError_t cudaStreamDestroy(cudaStream_t stream);
A3D_C cudaError_t cudaEventCreate(cudaEvent_t *event);
A3D_C cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
A3D_C cudaError_t cudaEventDestroy(cudaEvent_t event);
A3D_C cudaError_t cudaEventRecord(cudaEvent_t event, A3D_STREAM);
A3D_C cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

A3D_C cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                   size_t sharedBytes A3D_DEFAULT(0), A3D_STREAM);
A3D_C cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads,
                                                                size_t sharedBytes);
A3D_C cudaError_t a3d_cuda_suggest_block(int *blocks, int *threads, const void *kernel, size_t sharedBytes, int most);
/* Ends the program, where a status could go unchecked. */
A3D_C void a3d_cuda_refuse(const char *message);
/* What clang makes of <<<...>>>. */
A3D_C unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes A3D_DEFAULT(0), A3D_STREAM);

/* Waiting, and hints: with one memory and no work in flight, these have nothing to do. */
#define A3D_IDLE_RUNTIME_CALLS(X)                                                                                      \
  X(cudaDeviceSynchronize, void)                                                                                       \
  X(cudaThreadSynchronize, void)                                                                                       \
  X(cudaThreadExit, void)                                                                                              \
  X(cudaProfilerStart, void)                                                                                           \
  X(cudaProfilerStop, void)                                                                                            \
  X(cudaDeviceSetLimit, enum cudaLimit, size_t)                                                                        \
  X(cudaDeviceSetSharedMemConfig, enum cudaSharedMemConfig)                                                            \
  X(cudaThreadSetCacheConfig, enum cudaFuncCache)                                                                      \
  X(cudaMemAdvise, const void *, size_t, enum cudaMemoryAdvise, int)                                                   \
  X(cudaDeviceReset, void)                                                                                             \
  X(cudaStreamSynchronize, cudaStream_t)                                                                               \
  X(cudaStreamQuery, cudaStream_t)                                                                                     \
  X(cudaEventSynchronize, cudaEvent_t)                                                                                 \
  X(cudaEventQuery, cudaEvent_t)                                                                                       \
  X(cudaStreamWaitEvent, cudaStream_t, cudaEvent_t, unsigned)                                                          \
  X(cudaSetDeviceFlags, unsigned)                                                                                      \
  X(cudaHostRegister, void *, size_t, unsigned)                                                                        \
  X(cudaHostUnregister, void *)                                                                                        \
  X(cudaMemPrefetchAsync, const void *, size_t, int, cudaStream_t)                                                     \
  X(cudaDeviceSetCacheConfig, enum cudaFuncCache)                                                                      \
  X(cudaFuncSetCacheConfig, const void *, enum cudaFuncCache)                                                          \
  X(cudaFuncSetAttribute, const void *, enum cudaFuncAttribute, int)

#define A3D_ROW(name, ...) A3D_C cudaError_t name(__VA_ARGS__);
A3D_IDLE_RUNTIME_CALLS(A3D_ROW)
#undef A3D_ROW
#undef A3D_STREAM
