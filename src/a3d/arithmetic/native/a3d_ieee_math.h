// Elementary functions on float and double, as straight-line code that an HLS tool can compile.
// The aim is the C library's bits. R is Binary<float> or Binary<double>.
#pragma once
#include "a3d_wide_math.h"

namespace a3d::core::elementary {

// These are evaluated with bits to spare and rounded once, so they are nearly always correctly rounded.
#define A3D_DEFINE(name) \
  template <class R> R name(R x) { return wide::pack<R>(wide::name(wide::unpack(x))); }
A3D_DEFINE(sin) A3D_DEFINE(cos) A3D_DEFINE(tan) A3D_DEFINE(asin) A3D_DEFINE(acos) A3D_DEFINE(atan)
A3D_DEFINE(exp) A3D_DEFINE(exp2) A3D_DEFINE(expm1) A3D_DEFINE(sinh) A3D_DEFINE(tanh)
A3D_DEFINE(log) A3D_DEFINE(log2) A3D_DEFINE(log1p) A3D_DEFINE(cbrt) A3D_DEFINE(erf) A3D_DEFINE(erfc)
#undef A3D_DEFINE

#define A3D_DEFINE(name) \
  template <class R> R name(R x, R y) { return wide::pack<R>(wide::name(wide::unpack(x), wide::unpack(y))); }
A3D_BINARY_FUNCTIONS(A3D_DEFINE)
#undef A3D_DEFINE

// glibc takes the rest from exp and log by identities, in R's own arithmetic, and so is up to two units from the
// correctly rounded result. The same identities on the same ranges make the same rounding errors.
// Each function selects its operands, so that its ranges share one divider, one root and one table.

template <class R> R number(double value) { return R(binary<double>(value)); }
template <class R> R by_type(double for_float, double for_double) {
  return number<R>(__is_same(R, Double) ? for_double : for_float);
}

struct RoundedLogarithms {
  template <class R> static R of_one_plus(R x) { return elementary::log1p(x); }

  // log(x), or else log(1 + x).
  template <class R> static R either(bool is_log, R x) {
    auto argument = wide::unpack(x);
    auto less_one = argument - wide::one<wide::bits_for<R>>();
    return wide::pack<R>(wide::log1p(wide::either(is_log, less_one, argument)));
  }
};

// log(2 x) is log(x) + log(2), which cannot overflow.
template <class R> R plus_log_of_two(R x) { return x + number<R>(0x1.62e42fefa39efp-1); }

// Up to 2 it is log1p(x + x^2 / (1 + sqrt(1 + x^2))), and then log(2 x + 1 / (x + sqrt(1 + x^2))).
template <class Logarithms, class R> R asinh_by(R x) {
  R size = fabs(x), square = x * x, one = number<R>(1);
  bool tiny = size < by_type<R>(0x1p-15, 0x1p-28), far = size >= by_type<R>(0x1.000002p1, 0x1.00001p1);
  bool huge = size >= by_type<R>(0x1.000002p15, 0x1.00001p28);
  R correction = (far ? one : square) / (core::sqrt(one + square) + (far ? size : one));
  R logarithm = Logarithms::either(far, huge ? size : (far ? size + size : size) + correction);
  return tiny ? x : copysign(huge ? plus_log_of_two(logarithm) : logarithm, x);
}

// Up to 2 it is log1p(t + sqrt(2 t + t^2)) with t = x - 1, and then log(2 x - 1 / (x + sqrt(x^2 - 1))).
template <class Logarithms, class R> R acosh_by(R x) {
  R one = number<R>(1);
  require(x >= one, PRECISION);
  bool far = x > number<R>(2), huge = x >= number<R>(0x1p28);
  R base = far ? x : x - one;
  R sum = base + core::sqrt(base * base + (far ? -one : base + base));
  R logarithm = Logarithms::either(far, huge ? x : far ? x + x - one / sum : sum);
  return huge ? plus_log_of_two(logarithm) : logarithm;
}

// Below 1/2 it is log1p(2 x + 2 x^2 / (1 - x)) / 2, and then log1p(2 x / (1 - x)) / 2.
template <class Logarithms, class R> R atanh_by(R x) {
  R size = fabs(x), twice = size + size, half = number<R>(0.5);
  bool tiny = size < number<R>(0x1p-28), near = size < half;
  R ratio = (near ? twice * size : twice) / (number<R>(1) - size);
  R logarithm = Logarithms::of_one_plus(near ? twice + ratio : ratio);
  return tiny ? x : copysign(half * logarithm, x);
}

template <class R> R asinh(R x) { return asinh_by<RoundedLogarithms>(x); }
template <class R> R acosh(R x) { return acosh_by<RoundedLogarithms>(x); }
template <class R> R atanh(R x) { return atanh_by<RoundedLogarithms>(x); }

// Up to log(2) / 2 it is 1 + t^2 / (2 (1 + t)) with t = expm1(x), and then exp(x) / 2 + 1 / (2 exp(x)).
template <class R> R cosh(R x) {
  R size = fabs(x), one = number<R>(1), half = number<R>(0.5);
  auto excess = wide::expm1(wide::unpack(size));
  R t = wide::pack<R>(excess), exponential = wide::pack<R>(excess + wide::one<wide::bits_for<R>>());
  // In between, exp overflows and cosh does not.
  require((size < by_type<R>(88, 709)) | (size > by_type<R>(90, 711)), PRECISION);
  bool near = size < number<R>(0x1.62e43p-2);
  R sum = one + t;
  return (near ? one : half * exponential) + (near ? t * t : half) / (near ? sum + sum : exponential);
}

// With x = 2^k m and m on the same side of 1 as x, it is k log10(2) + log(m) / log(10).
template <class R, class Log> R log10_by(Log natural_log, R x) {
  auto argument = wide::unpack(x);
  bool is_pole = wide::vanishes(argument) | wide::is_infinite(argument);
  int octaves = is_pole ? 0 : argument.exponent + (argument.exponent < 0);
  R k = R(binary<double>(octaves));
  R of_rest = natural_log(wide::shifted(argument, -octaves)) * number<R>(0x1.bcb7b1526e50ep-2);
  // The head of log10(2) is short enough for its product with k to be exact.
  R head = by_type<R>(0x1.3441p-2, 0x1.34413509f6p-2), tail = by_type<R>(0x1.a84fbcp-21, 0x1.9fef311f12b36p-42);
  return k * tail + of_rest + k * head;
}
template <class R> R log10(R x) {
  return log10_by([](auto rest) { return wide::pack<R>(wide::log(rest)); }, x);
}

}  // namespace a3d::core::elementary
