/* The checks that many programs take from NVIDIA's samples. A copy of the application's own comes first. */
#pragma once

#if __has_include_next(<helper_cuda.h>)
#include_next <helper_cuda.h>
#else
#include <stdio.h>
#include <stdlib.h>

#include <cuda_runtime.h>

static inline void a3d_require_success(int status, const char *what, const char *file, int line) {
  if (status) {
    fprintf(stderr, "%s:%d: %s gave %s\n", file, line, what, cudaGetErrorName((cudaError_t)status));
    exit(EXIT_FAILURE);
  }
}

#define checkCudaErrors(call) a3d_require_success((call), #call, __FILE__, __LINE__)
#define getLastCudaError(message) a3d_require_success(cudaGetLastError(), message, __FILE__, __LINE__)

/* There is only device 0. */
static inline int gpuGetMaxGflopsDeviceId(void) { return 0; }
static inline int findCudaDevice(int count, const char **words) { return (void)count, (void)words, 0; }
#endif
