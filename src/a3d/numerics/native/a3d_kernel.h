// What a prepared kernel includes: its guards, its number types and its math functions.
//
//   no macro        ordinary C++ on float and double, with libm, bit-identical to the application
//   A3D_FORMATS     names a file of typedefs; math functions are then the hardware's own
//   A3D_AC_TYPES    the arithmetic is done by ac_fixed, ac_ieee_float and ac_math
//   A3D_ENGINE      set by the built-in HLS engine
#pragma once
#include "a3d_checks.h"

// Every math function that is offered as a3d::NAME.
#define A3D_UNARY_FUNCTIONS(X)                                                                                   \
  X(sqrt) X(fabs) X(floor) X(ceil) X(trunc) X(round) X(rint) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(exp) \
  X(exp2) X(log) X(log2) X(log10) X(sinh) X(cosh) X(tanh)
#define A3D_BINARY_FUNCTIONS(X) X(fmin) X(fmax) X(copysign) X(pow) X(atan2) X(hypot)

namespace a3d::libm {

#define A3D_DEFINE(name)                                    \
  inline double name(double x) { return __builtin_##name(x); } \
  inline float name(float x) { return __builtin_##name##f(x); }
A3D_UNARY_FUNCTIONS(A3D_DEFINE)
#undef A3D_DEFINE

#define A3D_DEFINE(name)                                                    \
  inline double name(double x, double y) { return __builtin_##name(x, y); } \
  inline float name(float x, float y) { return __builtin_##name##f(x, y); }
A3D_BINARY_FUNCTIONS(A3D_DEFINE)
#undef A3D_DEFINE

template <class Integer> Integer to_int(double x) { return (Integer)x; }
template <class Integer> Integer to_int(float x) { return (Integer)x; }

}  // namespace a3d::libm

namespace a3d {

namespace scalar = libm;

#define A3D_DEFINE(name) using scalar::name;
A3D_UNARY_FUNCTIONS(A3D_DEFINE)
A3D_BINARY_FUNCTIONS(A3D_DEFINE)
#undef A3D_DEFINE
using scalar::to_int;

using float32 = float;
using float64 = double;

}  // namespace a3d
