// The C library in device code, and the arithmetic that CUDA adds to it. Fast approximations are computed in full.
#pragma once

#include "a3d_cuda_primitives.h"

// <cmath> includes these, and they must stay as the rest of the C++ library expects them.
#include <limits>
#include <type_traits>
#include <utility>
#if __has_include(<bits/stl_algobase.h>)
#include <bits/stl_algobase.h>
#endif

#pragma clang force_cuda_host_device begin
#include <assert.h>
#include <malloc.h> // It declares some of <stdlib.h> again, which must be for the same sides.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#pragma clang force_cuda_host_device end
#include <new>
#include <time.h>

// The C library declares these names for its own use.
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf a3d_cuda_fast_power

// CUDA defines it so, which makes it a NaN for a negative base and for 0 to the power of 0.
A3D_DEVICE float __powf(float x, float y) { return exp2f(y * log2f(x)); }

#define A3D_EXTREMES(Result, A, B)                                                                                     \
  A3D_ANYWHERE Result min(A a, B b) { return (Result)a < (Result)b ? (Result)a : (Result)b; }                          \
  A3D_ANYWHERE Result max(A a, B b) { return (Result)a > (Result)b ? (Result)a : (Result)b; }
#define A3D_INTEGER_EXTREMES(T)                                                                                        \
  A3D_EXTREMES(T, T, T)                                                                                                \
  A3D_EXTREMES(unsigned T, unsigned T, unsigned T)                                                                     \
  A3D_EXTREMES(unsigned T, T, unsigned T)                                                                              \
  A3D_EXTREMES(unsigned T, unsigned T, T)
#define A3D_REAL_EXTREMES(Result, A, B, suffix)                                                                        \
  A3D_ANYWHERE Result min(A a, B b) { return fmin##suffix(a, b); }                                                     \
  A3D_ANYWHERE Result max(A a, B b) { return fmax##suffix(a, b); }

A3D_INTEGER_EXTREMES(int)
A3D_INTEGER_EXTREMES(long)
A3D_INTEGER_EXTREMES(long long)
A3D_REAL_EXTREMES(float, float, float, f)
A3D_REAL_EXTREMES(double, double, double, )
A3D_REAL_EXTREMES(double, float, double, )
A3D_REAL_EXTREMES(double, double, float, )

#undef A3D_REAL_EXTREMES
#undef A3D_INTEGER_EXTREMES
#undef A3D_EXTREMES

A3D_ANYWHERE unsigned umin(unsigned a, unsigned b) { return min(a, b); }
A3D_ANYWHERE unsigned umax(unsigned a, unsigned b) { return max(a, b); }
A3D_ANYWHERE long long llmin(long long a, long long b) { return min(a, b); }
A3D_ANYWHERE long long llmax(long long a, long long b) { return max(a, b); }
A3D_ANYWHERE unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
A3D_ANYWHERE unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

#if !__GLIBC_PREREQ(2, 42)
A3D_ANYWHERE float rsqrtf(float x) { return 1.0f / sqrtf(x); }
A3D_ANYWHERE double rsqrt(double x) { return 1.0 / sqrt(x); }
#endif
A3D_ANYWHERE float rsqrt(float x) { return rsqrtf(x); }
A3D_DEVICE float fdividef(float a, float b) { return a / b; }
// It multiplies by the reciprocal, and CUDA takes a subnormal one for zero.
A3D_DEVICE float __fdividef(float a, float b) { return fabsf(b) > 0x1p126f ? a * copysignf(0, b) : a / b; }
A3D_DEVICE float __saturatef(float x) { return x >= 1.0f ? 1.0f : x > 0.0f ? x : 0.0f; }
A3D_DEVICE float __frsqrt_rn(float x) { return float(rsqrt(double(x))); }

#define A3D_TO_INTEGER(name, Integer, T, suffix)                                                                       \
  A3D_DEVICE Integer name##_rz(T x) { return (Integer)x; }                                                             \
  A3D_DEVICE Integer name##_rn(T x) { return name##_rz(rint##suffix(x)); }                                             \
  A3D_DEVICE Integer name##_rd(T x) { return name##_rz(floor##suffix(x)); }                                            \
  A3D_DEVICE Integer name##_ru(T x) { return name##_rz(ceil##suffix(x)); }

// Of the four ways to round a result, only the usual one is here.
#define A3D_NEAREST(letter, T, suffix)                                                                                 \
  A3D_DEVICE T __##letter##add_rn(T a, T b) { return a + b; }                                                          \
  A3D_DEVICE T __##letter##sub_rn(T a, T b) { return a - b; }                                                          \
  A3D_DEVICE T __##letter##mul_rn(T a, T b) { return a * b; }                                                          \
  A3D_DEVICE T __##letter##div_rn(T a, T b) { return a / b; }                                                          \
  A3D_DEVICE T __##letter##rcp_rn(T x) { return T(1) / x; }                                                            \
  A3D_DEVICE T __##letter##sqrt_rn(T x) { return sqrt##suffix(x); }                                                    \
  A3D_DEVICE T __fma##suffix##_rn(T a, T b, T c) { return fma##suffix(a, b, c); }                                      \
  A3D_DEVICE T __int2##T##_rn(int x) { return T(x); }                                                                  \
  A3D_DEVICE T __uint2##T##_rn(unsigned x) { return T(x); }                                                            \
  A3D_DEVICE T __ll2##T##_rn(long long x) { return T(x); }                                                             \
  A3D_DEVICE T __ull2##T##_rn(unsigned long long x) { return T(x); }                                                   \
  A3D_TO_INTEGER(__##T##2int, int, T, suffix)                                                                          \
  A3D_TO_INTEGER(__##T##2uint, unsigned, T, suffix)                                                                    \
  A3D_TO_INTEGER(__##T##2ll, long long, T, suffix)                                                                     \
  A3D_TO_INTEGER(__##T##2ull, unsigned long long, T, suffix)

A3D_NEAREST(f, float, f)
A3D_NEAREST(d, double, )
#undef A3D_NEAREST
#undef A3D_TO_INTEGER

A3D_DEVICE float __double2float_rn(double x) { return float(x); }
A3D_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
A3D_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
A3D_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
A3D_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
A3D_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
A3D_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
A3D_DEVICE int __double2hiint(double x) { return a3d_cuda_high(x); }
A3D_DEVICE int __double2loint(double x) { return a3d_cuda_low(x); }
A3D_DEVICE double __hiloint2double(int high, int low) { return a3d_cuda_join(high, low); }

template <class T> A3D_DEVICE T __ldg(const T *address) { return *address; }

// Real time, at the clock rate that the device reports. A kernel that reads it therefore stays off the hardware.
extern "C" __device__ __attribute__((nothrow)) long long clock64();
A3D_DEVICE clock_t clock() { return clock64(); }

A3D_DEVICE void __trap() { a3d_cuda_fail("a kernel called __trap"); }
