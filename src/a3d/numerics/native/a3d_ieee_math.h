// Elementary functions in IEEE double, as straight-line code that an HLS tool can compile.
// They are within a few units in the last place. An argument that they do not cover raises PRECISION.
#pragma once
#include "a3d_exact.h"

namespace a3d::core {

constexpr double PI = 0x1.921fb54442d18p1, LN2 = 0x1.62e42fefa39efp-1, LOG2E = 0x1.71547652b82fep0;
constexpr double ERF_SLOPE = 0x1.20dd750429b6dp0;  // 2 / sqrt(pi)

// The coefficients of Taylor series, by term.
constexpr double inverse_factorial(int n) {
  double product = 1;
  while (n > 1) product *= n--;
  return 1 / product;
}
constexpr double expm1_term(int n) { return inverse_factorial(n + 1); }
constexpr double sin_term(int n) { return (n % 2 ? -1 : 1) * inverse_factorial(2 * n + 1); }
constexpr double cos_term(int n) { return (n % 2 ? -1 : 1) * inverse_factorial(2 * n); }
constexpr double atanh_term(int n) { return 1.0 / (2 * n + 1); }
constexpr double atan_term(int n) { return (n % 2 ? -1 : 1) * atanh_term(n); }
constexpr double erf_term(int n) { return ERF_SLOPE * atan_term(n) * inverse_factorial(n); }

// The Chebyshev fit of (1 + 2x) exp(x^2) erfc(x) for x from 0 to 28, in powers of (x - 4) / (x + 4).
constexpr double erfc_term(int n) {
  constexpr double terms[] = {
      0x1.3ba5916e9fd7fp+0, -0x1.1df1ad154a290p-3, 0x1.f7f5df66fb86cp-7, 0x1.16ecefcfa568fp-4, -0x1.9ddb23c3dbf7ep-4,
      0x1.7fee004e0b17cp-4, -0x1.0fb06dff5be88p-4, 0x1.3079edf74dfa8p-5, -0x1.096238568ead0p-6, 0x1.49c672613491bp-8,
      -0x1.8d4abee6e794dp-11, -0x1.a1df1fd37a91ap-13, 0x1.3be28aa5264a0p-13, -0x1.99573aaf8d6cap-16,
      -0x1.78e2e25fb32a5p-17, 0x1.7efa8caa8bd96p-18, 0x1.4cccc375dcb21p-22, -0x1.b792609d7a011p-21,
      0x1.f95d9c1b8f9dfp-25, 0x1.b547fff5a3ee4p-24, -0x1.44ea3e753d03fp-27, -0x1.3203d7029540dp-27};
  return terms[n];
}

namespace elementary {

inline Double D(double x) { return binary<double>(x); }

template <double Term(int), int Terms, int N = 0> Double series(Double x) {
  constexpr double coefficient = Term(N);
  if constexpr (N + 1 == Terms) return D(coefficient);
  else return D(coefficient) + x * series<Term, Terms, N + 1>(x);
}

inline bool is_finite(Double x) { return (bits_of(x) >> 52 & 2047) != 2047; }
inline Double clamp(Double x, double limit) { return fabs(x) > D(limit) ? copysign(D(limit), x) : x; }

// Programs count on whole results where they are exact, as in (int)pow(10, 4).
inline Double snap(Double x) { return fabs(x - rint(x)) <= fabs(x) * D(0x1p-47) ? rint(x) : x; }

// exp(r) - 1 for |r| up to ln(2) / 2.
inline Double small_expm1(Double r) { return r * series<expm1_term, 13>(r); }

// 2^k exp(r). The power is applied in halves, so that the result can overflow or be subnormal.
inline Double scaled_exp(Double k, Double r) {
  require(k == k, PRECISION);
  int whole = integer<int>(k);
  return (D(1) + small_expm1(r)) * power(whole >> 1) * power(whole - (whole >> 1));
}

inline Double exp(Double x) {
  x = clamp(x, 800);
  Double k = rint(x * D(LOG2E));
  return scaled_exp(k, x - k * D(0x1.62e42feep-1) - k * D(0x1.a39ef35793c76p-33));
}

inline Double exp2(Double x) {
  x = clamp(x, 1100);
  return scaled_exp(rint(x), (x - rint(x)) * D(LN2));
}

inline Double expm1(Double x) { return fabs(x) < D(LN2 / 2) ? small_expm1(x) : exp(x) - D(1); }

// x = 2^exponent exp(rest).
struct Logarithm {
  Double exponent, rest;
  explicit Logarithm(Double x) {
    require((x >= D(0x1p-1022)) & is_finite(x), PRECISION);
    int64_t whole = (int64_t)(bits_of(x) - bits_of(D(0x1.6a09e667f3bcdp-1))) >> 52;
    Double m = from_bits(bits_of(x) - ((uint64_t)whole << 52)), z = (m - D(1)) / (m + D(1));
    exponent = binary<double>((int)whole);
    rest = (z + z) * series<atanh_term, 11>(z * z);
  }
};

inline Double log(Double x) {
  Logarithm parts(x);
  return parts.exponent * D(LN2) + parts.rest;
}
inline Double log2(Double x) {
  Logarithm parts(x);
  return parts.exponent + parts.rest * D(LOG2E);
}
inline Double log10(Double x) { return snap(log2(x) * D(0x1.34413509f79ffp-2)); }

// The error grows with the logarithm of the result: it is 1e-13 near the ends of the range.
inline Double pow(Double x, Double y) {
  bool square = y == D(2), cube = y == D(3);
  if (square | cube) return square ? x * x : x * x * x;
  bool zero = (x == D(0)) & (y != D(0)), negative = x < D(0);
  require(is_finite(y) & (!zero | (y > D(0))) & (!negative | (y == rint(y))), PRECISION);
  Double size = snap(exp2(y * log2(x == D(0) ? D(1) : fabs(x)))), half = y * D(0.5);
  return zero ? D(0) : (negative & (half != rint(half))) ? -size : size;
}

// The sine of x plus some quarter turns. Pi / 2 is taken in three parts, whose multiples up to 2^20 are exact.
inline Double turned_sin(Double x, int quarters) {
  require(fabs(x) < D(0x1p20), PRECISION);
  Double k = rint(x * D(2 / PI));
  Double r = x - k * D(0x1.921fb544p0) - k * D(0x1.0b4611a6p-34) - k * D(0x1.3198a2e037073p-69);
  int quadrant = integer<int>(k) + quarters;
  Double sine = r * series<sin_term, 9>(r * r), cosine = series<cos_term, 9>(r * r);
  Double size = quadrant & 1 ? cosine : sine;
  return quadrant & 2 ? -size : size;
}
inline Double sin(Double x) { return turned_sin(x, 0); }
inline Double cos(Double x) { return turned_sin(x, 1); }
inline Double tan(Double x) { return sin(x) / cos(x); }

inline Double atan2(Double y, Double x) {
  bool steep = fabs(y) > fabs(x);
  Double low = fabs(steep ? x : y), high = fabs(steep ? y : x);
  require(is_finite(low + high), PRECISION);
  bool far = low > high * D(0.4142135623730951);  // past an eighth of pi
  Double z = (far ? low - high : low) / (far ? low + high : high == D(0) ? D(1) : high);
  Double angle = z * series<atan_term, 20>(z * z) + D(far ? PI / 4 : 0);
  if (steep) angle = D(PI / 2) - angle;
  return copysign(bits_of(x) >> 63 ? D(PI) - angle : angle, y);
}
inline Double atan(Double x) { return atan2(x, D(1)); }
inline Double asin(Double x) { return atan2(x, sqrt((D(1) - x) * (D(1) + x))); }
inline Double acos(Double x) { return atan2(sqrt((D(1) - x) * (D(1) + x)), x); }

inline Double sinh(Double x) {
  require(fabs(x) < D(700), PRECISION);
  Double e = expm1(fabs(x));
  return copysign((e + e / (e + D(1))) * D(0.5), x);
}
inline Double cosh(Double x) {
  require(fabs(x) < D(700), PRECISION);
  Double e = exp(x);
  return (e + D(1) / e) * D(0.5);
}
inline Double tanh(Double x) {
  Double e = expm1(fabs(x) * D(-2));
  return copysign(e / (e + D(2)), x);
}

// The factor makes up for the rounding of 1 + x.
inline Double log1p(Double x) {
  Double sum = D(1) + x;
  return sum == D(1) ? x : log(sum) * (x / (sum - D(1)));
}

inline Double asinh(Double x) {
  Double size = fabs(x);
  return copysign(log1p(size + x * x / (D(1) + sqrt(D(1) + x * x))), x);
}
inline Double acosh(Double x) {
  require(x >= D(1), PRECISION);
  return log1p(x - D(1) + sqrt((x - D(1)) * (x + D(1))));
}
inline Double atanh(Double x) { return copysign(log1p((fabs(x) + fabs(x)) / (D(1) - fabs(x))) * D(0.5), x); }

inline Double cbrt(Double x) { return x == D(0) ? x : copysign(snap(exp2(log2(fabs(x)) * D(1.0 / 3))), x); }

inline Double erfc(Double x) {
  Double size = fabs(clamp(x, 28)), q = (size - D(4)) / (size + D(4));
  Double tail = series<erfc_term, 22>(q) / (D(1) + size + size) * exp(-size * size);
  return x < D(0) ? D(2) - tail : tail;
}
inline Double erf(Double x) {
  return fabs(x) < D(0.25) ? x * series<erf_term, 10>(x * x) : copysign(D(1) - erfc(fabs(x)), x);
}

inline Double hypot(Double x, Double y) {
  Double square = x * x + y * y;
  require(is_finite(square) & ((square >= D(0x1p-960)) | ((x == D(0)) & (y == D(0)))), PRECISION);
  return sqrt(square);
}

}  // namespace elementary
}  // namespace a3d::core
