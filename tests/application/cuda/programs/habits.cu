// What programs for older toolkits, and NVIDIA's samples, take for granted. Each line says whether one thing is right.
#include <cuComplex.h>
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <device_functions.h>
#include <driver_types.h>
#include <helper_cuda.h>
#include <helper_timer.h>
#include <malloc.h>
#include <math_constants.h>
#include <stdint.h>

#define LAUNCH_ONE(kernel, ...) kernel << <1, 1 >> >(__VA_ARGS__)

template <class T> T *managed(size_t count) {
  T *values;
  checkCudaErrors(cudaMallocManaged(&values, count * sizeof(T)));
  return values;
}

void report(const char *name, bool right) { printf("%s %s\n", name, right && !cudaGetLastError() ? "right" : "wrong"); }

struct Place {
  __device__ static int row() { return blockIdx.y * 10 + threadIdx.z; }
};
__global__ void rows(int *out) { out[2 * blockIdx.y + threadIdx.z] = Place::row(); }

__global__ void bits(unsigned long long *out, unsigned low, unsigned high, long long wide) {
  *out++ = __byte_perm(low, high, 0x70c2);
  *out++ = __funnelshift_l(low, high, 40);
  *out++ = __funnelshift_rc(low, high, 40);
  *out++ = __umul64hi(wide, wide);
  *out++ = __mul64hi(wide, -wide);
  *out++ = __urhadd(high, high + 1);
  *out++ = __dp4a(int(high), 0x01020304, 1000);
  *out++ = __float2ll_rd(-2.5f * (low & 1));
  *out++ = __double2uint_rn(-1.0 * low);
}

__global__ void complexes(cuDoubleComplex *z) {
  z[2] = cuCdiv(z[0], z[1]);
  z[3] = cuCfma(z[2], cuConj(z[2]), make_cuDoubleComplex(cuCabs(z[2]), CUDART_INF));
}

__global__ void linger(long long *out) {
  clock_t start = clock();
  while (clock64() - start < 2000000) {}
  *out = clock() - start;
}

template <int MOST> __global__ void __launch_bounds__(MOST, 2) bounded(int *out) { *out = blockDim.x; }

texture<float2, 1, cudaReadModeElementType> pairs;
__global__ void fetch(float *out) { out[threadIdx.x] = tex1Dfetch(pairs, int(threadIdx.x) - 1).y; }

int main(int count, char **) {
  checkCudaErrors(cudaProfilerStart());
  int *four = managed<int>(4);
  rows << < dim3(1, 2), dim3(1, 1, 2) >> > (four);
  report("index_in_a_function", four[1] == 1 && four[2] == 10 && four[3] == 11);
  report("chevrons_in_a_string", !strcmp("<< <1>> >(", "<<" " <1>>" " >("));

  unsigned long long *words = managed<unsigned long long>(9);
  long long wide = -0x123456789abcdef1;
  LAUNCH_ONE(bits, words, 0x33221101, 0xf7665544, wide);
  unsigned long long expected[] = {
      0xf7014422, 0x66554433, 0xf7665544, uint64_t((unsigned __int128)uint64_t(wide) * uint64_t(wide) >> 64),
      uint64_t((__int128)wide * -wide >> 64), 0xf7665545, 1000 - 9 + 2 * 0x66 + 3 * 0x55 + 4 * 0x44, -3ull, 0};
  report("integers", !memcmp(words, expected, sizeof expected));

  cuDoubleComplex *z = managed<cuDoubleComplex>(4);
  z[0] = make_cuDoubleComplex(-0x1p900, 0x7p900), z[1] = make_cuDoubleComplex(0x1p900, 0x1p900);
  LAUNCH_ONE(complexes, z);
  report("complex", cuCreal(z[2]) == 3 && cuCimag(z[2]) == 4 && z[3].x == 30 && isinf(z[3].y));
  report("constants", CUDART_PI == acos(-1.0) && CUDART_LN2_F == logf(2) && isnan(CUDART_NAN_F));

  StopWatchInterface *watch;
  long long *ticks = managed<long long>(1);
  sdkCreateTimer(&watch), sdkStartTimer(&watch);
  LAUNCH_ONE(linger, ticks);
  sdkStopTimer(&watch);
  report("clocks", *ticks >= 2000000 && sdkGetTimerValue(&watch) >= 2);

  int blocks, free, limited, within;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &free, rows);
  cudaOccupancyMaxPotentialBlockSize(&blocks, &limited, rows, 0, 96);
  cudaOccupancyMaxPotentialBlockSize(&blocks, &within, bounded<128>);
  report("occupancy", free == 1024 && limited == 96 && within == 128 && blocks == 8);

  float2 *table = managed<float2>(3);
  float *fetched = managed<float>(4);
  table[0].y = 5, table[1].y = 6, table[2].y = 7;
  cudaChannelFormatDesc format = count > 1 ? cudaCreateChannelDesc<int2>() : cudaCreateChannelDesc<float2>();
  cudaBindTexture(0, pairs, table, format, 2 * sizeof *table);
  fetch<<<1, 4>>>(fetched);
  report("texture", fetched[0] == 0 && fetched[1] == 5 && fetched[2] == 6 && fetched[3] == 0);

  report("errors", int(cudaErrorLaunchFailure) == CUDA_ERROR_LAUNCH_FAILED &&
                       !strcmp(cudaGetErrorName(cudaErrorLaunchFailure), "cudaErrorLaunchFailure"));
  return cudaThreadExit();
}
