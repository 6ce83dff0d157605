// Elementary functions in fixed point: a range reduction, then as many terms of a series as the result's format needs.
// Results are within two units in the last place, for formats of up to about 50 significant bits.
#pragma once
#include "a3d_ieee_math.h"

namespace a3d::core::elementary {

// The fraction bits to work with, for a result that needs so many.
constexpr int working(int bits) { return min(max(bits + 5, 8), 57); }

// How many terms of a series in x, where |x| <= reach, matter at P fraction bits.
constexpr int terms(double term(int), double reach, int P) {
  int n = 1;
  for (double size = reach * (1ull << P); size * term(n) > 2 || size * term(n) < -2; size *= reach) n++;
  return n;
}

// A series whose partial sums stay below 2, and whose later terms have leading zeros that are left out.
template <double Term(int), int Terms, int P, int N = 0, int W, int I> auto series(Exact<W, I> x) {
  constexpr double coefficient = Term(N);
  constexpr int integer = [] {
    int bits = 2;
    for (double limit = 0.5; N && -limit < coefficient && coefficient < limit && bits > 3 - P; limit /= 2) bits--;
    return bits;
  }();
  auto sum = fit<P + integer, integer>(D(coefficient));
  if constexpr (N + 1 == Terms) return sum;
  else return truncate<P + integer, integer>(sum + cut<P>(x * series<Term, Terms, P, N + 1>(x)));
}

// x times a constant below 2, to P fraction bits.
template <int P, int W, int I> auto times(Exact<W, I> x, double factor) {
  return cut<P>(cut<P>(x) * fit<min(max(P + I, 4), 60) + 2, 2>(D(factor)));
}

template <int W, int I, int W1, int I1> Exact<W, I> inexact(Exact<W1, I1> x, bool nonzero = true) {
  return with_low_bit(fit<W, I>(cut<W - I>(x)), nonzero);
}

// sin(t pi / 2) / t, in powers of t^2.
constexpr double quarter_sin_term(int n) {
  double term = sin_term(n);
  for (int i = 0; i <= 2 * n; i++) term *= PI / 2;
  return term;
}

// The sine of so many quarter turns. Whole turns fall off the top of the word.
template <int P, int W, int I> auto quarter_sin(Exact<W, I> quarters) {
  auto t = truncate<P + 2, 2>(quarters);
  t = reaches<0>(t) ? truncate<P + 2, 2>(power<1>() - t) : t;
  auto square = truncate<P + 2, 2>(t * t);
  return truncate<P + 2, 2>(t * series<quarter_sin_term, terms(quarter_sin_term, 1, P), P>(square));
}

template <int W, int I, int W1, int I1> Exact<W, I> sin(Exact<W1, I1> x) {
  constexpr int P = working(W - I);
  auto sine = quarter_sin<P>(times<P>(x, 2 / PI));
  return inexact<W, I>(sine, !is_zero(x));
}

template <int W, int I, int W1, int I1> Exact<W, I> cos(Exact<W1, I1> x) {
  constexpr int P = working(W - I);
  return inexact<W, I>(quarter_sin<P>(times<P>(x, 2 / PI) + power<0>()));
}

// 2^f, in powers of f.
constexpr double exp2_term(int n) {
  double term = inverse_factorial(n);
  while (n--) term *= LN2;
  return term;
}

template <int W, int I, int W1, int I1> Exact<W, I> exp2(Exact<W1, I1> x) {
  constexpr int P = working(W);
  auto whole = cut<0>(x + power<-1>());
  auto f = truncate<P, 0>(x);
  int64_t mantissa = code_of(series<exp2_term, terms(exp2_term, 0.5, P), P>(f));
  auto right = from_code<16, 16>(I) - whole;
  require(!is_negative(right), OVERFLOW);
  int shift = right < power<6>() ? code_of(truncate<8, 8>(right)) & 63 : 63;
  return inexact<W, I>(from_code<P + 2, I + 2>(mantissa >> shift));
}

template <int W, int I, int W1, int I1> Exact<W, I> exp(Exact<W1, I1> x) {
  return exp2<W, I>(times<working(W)>(x, LOG2E));
}

// log2(m / sqrt(2)) / z, where z = (m - sqrt(2)) / (m + sqrt(2)), halved and in powers of z^2.
constexpr double log2_term(int n) { return LOG2E * atanh_term(n); }

template <int P, int W, int I> auto binary_logarithm(Exact<W, I> x) {
  require(!is_negative(x) & !is_zero(x), PRECISION);
  uint64_t word = (uint64_t)code_of(x) << (65 - W);
  int exponent = I - 2;
#pragma unroll
  for (int step = 32; step; step /= 2)
    if (step < W && !(word >> (64 - step))) word <<= step, exponent -= step;
  auto m = cut<P>(from_code<64, 2>(word >> 1)), middle = fit<P + 2, 2>(D(0x1.6a09e667f3bcdp0));
  auto z = quotient<P - 1, -1>(m - middle, m + middle);
  auto half = cut<P>(z * series<log2_term, terms(log2_term, 0.03, P), P>(cut<P>(z * z)));
  return from_code<10, 10>(exponent) + power<-1>() + scale<1>(half);
}

template <int W, int I, int W1, int I1> Exact<W, I> log2(Exact<W1, I1> x) {
  return inexact<W, I>(binary_logarithm<working(W - I + 1)>(x));
}
template <int W, int I, int W1, int I1> Exact<W, I> log(Exact<W1, I1> x) {
  constexpr int P = working(W - I + 1);
  return inexact<W, I>(times<P>(binary_logarithm<P>(x), LN2));
}
template <int W, int I, int W1, int I1> Exact<W, I> log10(Exact<W1, I1> x) {
  constexpr int P = working(W - I);
  return inexact<W, I>(times<P>(binary_logarithm<P>(x), 0x1.34413509f79ffp-2));
}

template <int W, int I, int W1, int I1> Exact<W, I> tanh(Exact<W1, I1> x) {
  constexpr int P = working(W - I - 1);
  auto e = exp<P + 2, 2>(scale<1>(-magnitude(x)));
  auto size = quotient<P + 2, 2>(magnitude(power<0>() - e), power<0>() + e);
  return inexact<W, I>(negate_if(is_negative(x), size), !is_zero(x));
}

template <int W, int I, int W1, int I1> Exact<W, I> sqrt(Exact<W1, I1> x) { return root<W, I>(x); }

}  // namespace a3d::core::elementary
