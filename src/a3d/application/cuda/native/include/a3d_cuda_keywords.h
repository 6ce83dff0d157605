/* CUDA's keywords. In a file that is not compiled as CUDA they mean nothing. */
#pragma once

#ifdef __CUDA__
/* The translator recognises kernels by this section and shared memory by this alignment. */
#define __global__ __attribute__((global, section("a3d.kernel")))
#define __shared__ __attribute__((shared, aligned(256)))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#else
#define __global__
#define __shared__
#define __device__
#define __host__
#define __constant__
#define __managed__
#endif

#if defined(__CUDA__) && !defined(__CUDA_ARCH__)
/* The translator hands the first number to the runtime, which suggests no larger block. */
#define __launch_bounds__(...) __attribute__((annotate("a3d.bounds", __VA_ARGS__)))
#else
#define __launch_bounds__(...)
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __grid_constant__
#define CUDARTAPI
#define CUDAAPI

#define A3D_DEVICE static __forceinline__ __device__
#define A3D_ANYWHERE static __forceinline__ __host__ __device__

#ifdef __cplusplus
#define A3D_DEFAULT(value) = value
#define A3D_C extern "C"
#else
#define A3D_DEFAULT(value)
#define A3D_C
#endif
