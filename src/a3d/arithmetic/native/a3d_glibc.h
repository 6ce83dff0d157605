// Elementary functions that give glibc's own bits, because they make the same roundings in the same order.
//
// They follow glibc 2.36 on an x86-64 processor with fused multiply-add. The numerics stage compares each with the C
// library at hand, and `A3D_AS_GLIBC(exp, double)` in formats.h then puts it in place of the one in a3d_ieee_math.h.
//
// Where glibc branches between ranges of the argument, these select operands, so that the ranges share operators.
// A NaN, or an argument outside the function's domain, raises PRECISION.
#pragma once
#include "a3d_glibc_float_angles.h"
#include "a3d_glibc_logarithms.h"

#define A3D_AS_GLIBC(name, T)                                                                  \
  template <> inline a3d::core::Binary<T> a3d::core::elementary::name(a3d::core::Binary<T> x) { \
    return glibc::name(x);                                                                     \
  }
#define A3D_AS_GLIBC_BINARY(name, T)                                                                                   \
  template <> inline a3d::core::Binary<T> a3d::core::elementary::name(a3d::core::Binary<T> x, a3d::core::Binary<T> y) { \
    return glibc::name(x, y);                                                                                          \
  }
