/* Complex numbers as pairs of reals, for host and device code in C or C++. */
#pragma once

#include <math.h>

#include "vector_types.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define A3D_COMPLEX(Z, T, f)                                                                                           \
  A3D_ANYWHERE Z make_##Z(T real, T imaginary) { return make_##T##2(real, imaginary); }                                \
  A3D_ANYWHERE T cuCreal##f(Z a) { return a.x; }                                                                       \
  A3D_ANYWHERE T cuCimag##f(Z a) { return a.y; }                                                                       \
  A3D_ANYWHERE T cuCabs##f(Z a) { return hypot##f(a.x, a.y); }                                                         \
  A3D_ANYWHERE Z cuConj##f(Z a) { return make_##Z(a.x, -a.y); }                                                        \
  A3D_ANYWHERE Z cuCadd##f(Z a, Z b) { return make_##Z(a.x + b.x, a.y + b.y); }                                        \
  A3D_ANYWHERE Z cuCsub##f(Z a, Z b) { return make_##Z(a.x - b.x, a.y - b.y); }                                        \
  A3D_ANYWHERE Z cuCmul##f(Z a, Z b) { return make_##Z(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }                \
  A3D_ANYWHERE Z cuCfma##f(Z a, Z b, Z c) { return cuCadd##f(cuCmul##f(a, b), c); }                                    \
  /* Both sides are scaled first, so that the divisor's square neither overflows nor vanishes. */                      \
  A3D_ANYWHERE Z cuCdiv##f(Z a, Z b) {                                                                                 \
    T scale = fabs##f(b.x) + fabs##f(b.y);                                                                             \
    Z above = make_##Z(a.x / scale, a.y / scale), below = make_##Z(b.x / scale, b.y / scale);                          \
    Z product = cuCmul##f(above, cuConj##f(below));                                                                    \
    T square = below.x * below.x + below.y * below.y;                                                                  \
    return make_##Z(product.x / square, product.y / square);                                                           \
  }

A3D_COMPLEX(cuFloatComplex, float, f)
A3D_COMPLEX(cuDoubleComplex, double, )
#undef A3D_COMPLEX

A3D_ANYWHERE cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
A3D_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return make_double2(a.x, a.y); }
A3D_ANYWHERE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return make_float2((float)a.x, (float)a.y); }
