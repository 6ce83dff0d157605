// The functions that glibc computes in the arithmetic of their own type, with its bits; see a3d_glibc.h.
// Its rounding errors there add up to several last places, so no correctly rounded result would be within one of it.
#pragma once
#include "a3d_glibc_exp_log.h"

namespace a3d::core::glibc {

// a * b + c in expm1 and log1p, which glibc builds with fused operations for doubles alone.
inline Double multiply_add(Double a, Double b, Double c) { return fused(a, b, c); }
inline Single multiply_add(Single a, Single b, Single c) { return a * b + c; }

// A polynomial by Horner's rule, with each product rounded. The coefficients are by rising power.
template <class R> R horner(R, double last) { return number<R>(last); }
template <class R, class... Later> R horner(R x, double first, Later... later) {
  return number<R>(first) + x * horner(x, later...);
}

// 6 / r (coth(r / 2) - 2 / r), as a polynomial in h = r^2 / 2.
inline Double expm1_series(Double h) {
  Double square = h * h;
  Double low = fma(square, fma(h, -0x1.4ce199eaadbb7p-14, 0x1.a01a019fe5585p-10), fma(h, -0x1.11111111110f4p-5, 1.0));
  return fma(square * square, fma(h, -0x1.afdb76e09c32dp-23, 0x1.0cfca86e65239p-18), low);
}
inline Single expm1_series(Single h) {
  return horner(h, 1.0, -0x1.111112p-5, 0x1.a01a02p-10, -0x1.4ce19ap-14, 0x1.0cfca8p-18, -0x1.afdb76p-23);
}

// With x = k log(2) + r, a rational function gives the e for which exp(r) = 1 + r - e.
template <class R> R expm1(R argument) {
  require_number(argument);
  R one = number<R>(1), half = number<R>(0.5), least = number<R>(-64);
  bool overflows = argument > by_type<R>(0x1.62e42ep6, 0x1.62e42fefa39efp9);
  R x = !overflows & (argument > least) ? argument : least, size = fabs(x);

  int k = integer<int>(x * number<R>(0x1.71547652b82fep0) + copysign(half, x));
  if (size < by_type<R>(0x1.0a2b24p0, 0x1.0a2b2p0)) k = x < number<R>(0) ? -1 : 1;
  if (size < by_type<R>(0x1.62e432p-2, 0x1.62e43p-2)) k = 0;
  R octaves = narrowed<R>(as_double(k));
  R head = multiply_add(-octaves, by_type<R>(0x1.62e3p-1, 0x1.62e42feep-1), x);
  R tail = octaves * by_type<R>(0x1.2fefa2p-17, 0x1.a39ef35793c76p-33);
  R r = head - tail, lost = head - r - tail;

  R half_r = half * r, half_square = r * half_r, series = expm1_series(half_square);
  R t = multiply_add(-series, half_r, number<R>(3));
  R ratio = half_square * ((series - t) / multiply_add(-r, t, number<R>(6)));
  R e = multiply_add(r, ratio - lost, k == 0 ? -half_square : -lost);
  if (k == 0) return r - e;
  e = e - half_square;

  // 2^k (1 + r - e) - 1. The last 1 goes in where it costs the fewest digits.
  bool is_outer = (k < -1) | (k > 56), is_inner = k < (__is_same(R, Double) ? 20 : 23);
  R unit = narrowed<R>(power(is_outer ? 0 : -k));
  R sum = (is_outer ? one : one - unit) - (e - r);
  if (!is_outer & !is_inner) sum = r - (e + unit) + one;
  if ((k == 1) & (r < number<R>(-0.25))) sum = r + half - e;
  R scaled = narrowed<R>(times_power(as_double(sum), k));
  return overflows ? infinity<R>() : is_outer ? scaled - one : scaled;
}

// exp(size), and exp(size) / 2 for a large size. Near overflow that is found from exp(size / 2).
template <class R> struct Growth {
  R whole, halved;

  explicit Growth(R size) {
    R half = number<R>(0.5);
    bool is_near_overflow = size >= by_type<R>(0x1.62e3p6, 0x1.62e42p9);
    whole = exp(is_near_overflow ? half * size : size);
    halved = is_near_overflow ? half * whole * whole : half * whole;
  }
};

template <class R> R sinh(R x) {
  R size = fabs(x), one = number<R>(1), t = expm1(size), far = Growth<R>(size).halved;
  R ratio = (size < one ? t * t : t) / (t + one);
  R near = number<R>(0.5) * (size < one ? t + t - ratio : t + ratio);
  return size < number<R>(0x1p-28) ? x : copysign(size < number<R>(22) ? near : far, x);
}

template <class R> R cosh(R x) {
  R size = fabs(x), one = number<R>(1), t = expm1(size), sum = one + t;
  Growth<R> growth(size);
  bool is_near = size < number<R>(0x1.62e43p-2);
  // From 22 on, the quotient is too small to change the sum.
  return (is_near ? one : growth.halved) + (is_near ? t * t : number<R>(0.5)) / (is_near ? sum + sum : growth.whole);
}

template <class R> R tanh(R x) {
  R size = fabs(x), one = number<R>(1), two = number<R>(2);
  bool is_near = size < one;
  R t = expm1(negated_if(is_near, size + size));
  R ratio = (is_near ? t : two) / (t + two);
  return copysign(is_near ? ratio : one - ratio, x);
}

template <class R> R log10(R x) {
  return elementary::log10_by([](auto rest) { return log(wide::pack<R>(rest)); }, x);
}

// A polynomial's guess at the root of a fraction from 1/2 to 1, and then one step of Halley's method.
template <class R> R cbrt(R x) {
  auto parts = wide::unpack(x);
  Double fraction = from_bits((1021ull << 52) + code_of(cut<52>(parts.significand)));
  Double guess;
  if constexpr (__is_same(R, Double)) {
    guess = horner(fraction, 0.354895765043919860, 1.50819193781584896, -2.11499494167371287, 2.44693122563534430,
                   -1.83469277483613086, 0.784932344976639262, -0.145263899385486377);
  } else {
    guess = horner(fraction, 0.492659620528969547, 0.697570460207922770, -0.191502161678719066);
  }
  R u = narrowed<R>(guess);
  Double cube = as_double(u * u * u);
  Double root = as_double(u) * (cube + (fraction + fraction)) / (cube + cube + fraction);

  // The cube roots of 1/4, 1/2, 1, 2 and 4.
  static constexpr double FACTORS[8] = {0x1.428a2f98d728ap-1, 0x1.965fea53d6e3cp-1, 1, 0x1.428a2f98d728bp0, 0x1.965fea53d6e3dp0};
  int16_t octaves = parts.exponent + 1;
  R size = narrowed<R>(times_power(root * as_double(FACTORS[(2 + octaves % 3) & 7]), octaves / 3));
  return wide::vanishes(parts) | wide::is_infinite(parts) ? x : copysign(size, x);
}

// A row of coefficients at s: by Estrin's scheme for doubles, and by Horner's for floats.
inline Double polynomial(const double (&rows)[4][9], int row, Double s) {
  auto pair = [&](int n) { return as_double(rows[row][n]) + s * as_double(rows[row][n + 1]); };
  Double s2 = s * s, s4 = s2 * s2;
  return pair(0) + s2 * pair(2) + s4 * pair(4) + s4 * s2 * pair(6) + s4 * s4 * as_double(rows[row][8]);
}
template <int N = 0> Single polynomial(const double (&rows)[4][9], int row, Single s) {
  if constexpr (N == 8) return number<Single>(rows[row][N]);
  else return number<Single>(rows[row][N]) + s * polynomial<N + 1>(rows, row, s);
}

// What erf and erfc have in common, for |x|.
template <class R> struct ErrorFunction {
  bool is_near, is_middle;
  R ratio;  // near zero, erf / x - 1; in the middle, erf less its value at 1
  R tail;   // further out, erfc

  // The last range starts at `border`. A float's exponential is split after `float_bits` fraction bits of the argument.
  ErrorFunction(R x, R border, int float_bits) {
    require_number(x);
    R one = number<R>(1), limit = number<R>(28), size = fabs(x) < limit ? fabs(x) : limit;
    is_near = size < number<R>(0.84375), is_middle = !is_near & (size < number<R>(1.25));
    int row = is_near ? 0 : is_middle ? 1 : size < border ? 2 : 3;
    R s = is_near ? size * size : is_middle ? size - one : one / (size * size);
    ratio = polynomial(ERF_NUMERATOR, row, s) / polynomial(ERF_DENOMINATOR, row, s);

    // The leading bits of the argument have an exact square.
    int dropped = __is_same(R, Double) ? 32 : 52 - float_bits;
    R head = narrowed<R>(from_bits(bits_of(as_double(size)) >> dropped << dropped));
    tail = exp(-head * head - number<R>(0.5625)) * exp((head - size) * (head + size) + ratio) / size;
  }
};

constexpr double ERF_AT_ONE = 0x1.b0ac16p-1;  // to the bits of a float

template <class R> R erf(R x) {
  ErrorFunction<R> parts(x, by_type<R>(0x1.6db6dcp1, 0x1.6db6ep1), 11);
  R size = fabs(x), result = parts.is_middle ? number<R>(ERF_AT_ONE) + parts.ratio : number<R>(1) - parts.tail;
  if (parts.is_near) {
    // A tiny argument is scaled up, so that its product does not underflow.
    R slope = size < number<R>(0x1p-28) ? number<R>(0x1.06eba8214db69p-3) : parts.ratio;
    bool is_tiny = size < by_type<R>(0x1p-119, 0x1p-1015);
    R scaled = size * number<R>(is_tiny ? 16 : 1);
    result = (scaled + scaled * slope) * number<R>(is_tiny ? 0.0625 : 1);
  }
  return copysign(result, x);
}

template <class R> R erfc(R x) {
  ErrorFunction<R> parts(x, by_type<R>(0x1.6db6dap1, 0x1.6db6dp1), 10);
  R one = number<R>(1), half = number<R>(0.5), at_one = number<R>(ERF_AT_ONE), excess = x * parts.ratio;
  bool is_negative = x < number<R>(0);
  if (parts.is_near) return x < number<R>(0.25) ? one - (x + excess) : half - (excess + (x - half));
  if (parts.is_middle) return is_negative ? one + (at_one + parts.ratio) : one - at_one - parts.ratio;
  return is_negative ? number<R>(2) - parts.tail : parts.tail;
}

}  // namespace a3d::core::glibc
