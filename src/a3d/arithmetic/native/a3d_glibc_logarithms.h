// The other logarithms, the functions that are made of them, and hypot, with glibc's bits; see a3d_glibc.h.
#pragma once
#include "a3d_glibc_derived.h"

namespace a3d::core::glibc {

// As log, with r / log(2) in two parts.
inline Double log2(Double x) {
  Split<6> split(x, 0x1.6p-1);
  bool is_near_one = (x >= as_double(1 - 0x1.5b51p-5)) & (x < as_double(1 + 0x1.6ab2p-5));
  Double r = is_near_one ? x - as_double(1.0) : fma(split.rest, LOG2_INVERSE[split.piece], -1.0);
  Double square = r * r, fourth = square * square;
  Double linear = r * as_double(0x1.71547652p0);
  Double lost = fma(r, 0x1.705fc2eefa2p-33, fma(r, 0x1.71547652p0, -linear));
  auto four_terms = [&](double a, double b, double c, double d) { return fma(fma(r, d, c), square, fma(r, b, a)); };

  if (is_near_one) {
    Double second = fma(r, 0x1.ec709dc3a03f7p-2, -0x1.71547652b82fep-1), head = fma(second, square, linear);
    Double low = four_terms(-0x1.71547652b7c3fp-2, 0x1.2776c50f05be4p-2, -0x1.ec709dd768fe5p-3, 0x1.a61761ec4e736p-3);
    Double high = four_terms(-0x1.7153fbc64a79bp-3, 0x1.484d154f01b4ap-3, -0x1.289e4a72c383cp-3, 0x1.0b32f285aee66p-3);
    return head + fma(fma(high, fourth, low), fourth, fma(second, square, linear - head) + lost);
  }
  Double base = split.octaves + as_double(LOG2_VALUE[split.piece]), head = base + linear;
  Double low = four_terms(-0x1.71547652b8339p-1, 0x1.ec709dc3a04bep-2, -0x1.7154764702ffbp-2, 0x1.2776c50034c48p-2);
  Double series = fma(fma(r, 0x1.a6225e117f92ep-3, -0x1.ec7b328ea92bcp-3), fourth, low);
  return split.or_pole(x, fma(square, series, base - head + linear + lost) + head);
}

inline Single log2(Single x) {
  Split<4> split(x, 0x1.66p-1);
  Double r = fma(split.rest, FLOAT_INVERSE[split.piece], -1.0), square = r * r;
  Double linear = fma(r, 0x1.715475f35c8b8p0, split.octaves + as_double(FLOAT_LOG2[split.piece]));
  Double series = fma(square, -0x1.712b6f70a7e4dp-2, fma(r, 0x1.ecabf496832ep-2, -0x1.715479ffae3dep-1));
  return split.or_pole(x, binary<float>(fma(square, series, linear)));
}

// 2 atanh(s) / s - 2, as a polynomial in z = s^2.
inline Double atanh_series(Double z) {
  Double square = z * z, fourth = square * square;
  Double low = fma(z, 0x1.5555555555593p-1, square * fma(z, 0x1.2492494229359p-2, 0x1.999999997fa04p-2));
  Double middle = fma(fourth, fma(z, 0x1.7466496cb03dep-3, 0x1.c71c51d8e78afp-3), low);
  return fma(square * fourth, fma(z, 0x1.2f112df3e5244p-3, 0x1.39a09d078c69fp-3), middle);
}
inline Single atanh_series(Single z) {
  return z * horner(z, 0x1.555556p-1, 0x1.99999ap-2, 0x1.24924ap-2, 0x1.c71c52p-3, 0x1.74664ap-3, 0x1.39a09ep-3,
                    0x1.2f112ep-3);
}

// With 1 + x = 2^k (1 + f), the logarithm of 1 + f is 2 atanh(f / (2 + f)).
template <class R> R log1p(R x) {
  R zero = number<R>(0), half = number<R>(0.5), one = number<R>(1), two = number<R>(2);
  bool is_huge = x >= number<R>(0x1p53);
  R sum = is_huge ? x : one + x;
  Split<1> split(sum, __is_same(R, Double) ? 0x1.6a09ep-1 : 0x1.6a09eep-1);
  bool is_reduced = (x >= by_type<R>(0x1.a827aep-2, 0x1.a827ap-2)) | (x <= number<R>(-0x1.2bec4p-2));
  R k = is_reduced ? narrowed<R>(split.octaves) : zero, f = is_reduced ? narrowed<R>(split.rest) - one : x;

  // What the rounding of 1 + x took from the logarithm.
  R lost = (sum >= two ? one - (sum - x) : x - (sum - one)) / sum;
  if ((k == zero) | is_huge) lost = zero;
  R tail = multiply_add(k, by_type<R>(0x1.2fefa2p-17, 0x1.a39ef35793c76p-33), lost);

  // f - log(1 + f), less that tail. Next to a power of two, two terms of its series are enough.
  R half_square = half * f * f, s = f / (two + f);
  R excess = half_square - (s * (half_square + atanh_series(s * s)) + tail);
  if (is_reduced & (f >= by_type<R>(-0x3p-24, -0x3p-21)) & (f < by_type<R>(0x1p-23, 0x1p-20)))
    excess = half_square * multiply_add(-f, number<R>(2.0 / 3), one) - tail;

  R logarithm = multiply_add(k, by_type<R>(0x1.62e3p-1, 0x1.62e42feep-1), f - excess);
  return split.or_pole(sum, fabs(x) < number<R>(0x1p-29) ? multiply_add(-(x * x), half, x) : logarithm);
}

// The logarithms for the identities of a3d_ieee_math.h.
struct Logarithms {
  template <class R> static R of_one_plus(R x) { return log1p(x); }
  template <class R> static R either(bool is_log, R x) { return is_log ? log(x) : log1p(x); }
};

template <class R> R asinh(R x) { return elementary::asinh_by<Logarithms>(x); }
template <class R> R acosh(R x) { return elementary::acosh_by<Logarithms>(x); }
template <class R> R atanh(R x) { return elementary::atanh_by<Logarithms>(x); }

// The root of the sum of squares, and then Borges's correction, which needs no fused operation.
inline Double hypot(Double x, Double y) {
  require_number(x), require_number(y);
  Double larger = fabs(x) < fabs(y) ? fabs(y) : fabs(x), smaller = fabs(x) < fabs(y) ? fabs(x) : fabs(y);
  bool is_huge = larger > as_double(0x1p511), is_tiny = smaller < as_double(0x1p-459);
  Double scale = as_double(is_huge ? 0x1p-600 : is_tiny ? 0x1p600 : 1.0), a = larger * scale, b = smaller * scale;

  Double root = core::sqrt(a * a + b * b), two = as_double(2.0);
  bool are_alike = root <= two * b;
  Double excess = root - (are_alike ? b : a), twice = two * excess;
  Double residual = are_alike ? a * (twice - a) + (excess - two * (a - b)) * excess
                              : twice * (a - two * b) + ((two * twice - b) * b + excess * excess);
  Double length = (root - residual / (two * root)) * as_double(is_huge ? 0x1p600 : is_tiny ? 0x1p-600 : 1.0);
  return smaller * as_double(0x1p54) <= larger ? larger + smaller : length;
}

inline Single hypot(Single x, Single y) {
  require_number(x), require_number(y);
  return binary<float>(core::sqrt(as_double(x) * as_double(x) + as_double(y) * as_double(y)));
}

}  // namespace a3d::core::glibc
