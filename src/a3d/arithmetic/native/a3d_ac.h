// The arithmetic under the number types, on ac_types and ac_math. a3d_thin.h says what each name means.
#pragma once
#include <ac_fixed.h>
#include <ac_math/ac_div.h>
#include <ac_math/ac_sqrt.h>
#include <ac_std_float.h>
#include <stdint.h>

#include "a3d_libm.h"

namespace a3d::core {

constexpr int max(int a, int b) { return a > b ? a : b; }
constexpr int min(int a, int b) { return a < b ? a : b; }

template <int W, int I> using Exact = ac_fixed<W, I, true, AC_TRN, AC_WRAP>;

template <int W, int I, int W1, int I1> Exact<W, I> truncate(Exact<W1, I1> x) { return x; }

template <int W, int I> Exact<W, I> from_word(ac_int<W, true> word) {
  Exact<W, I> x = 0;
  x.set_slc(0, word);
  return x;
}
template <int W, int I> Exact<W, I> from_code(int64_t code) { return from_word<W, I>((long long)code); }
template <int W, int I> int64_t code_of(Exact<W, I> x) { return x.template slc<W>(0).to_int64(); }
template <int W, int I> Exact<W, I> with_low_bit(Exact<W, I> x, bool set) {
  if (set) x[0] = 1;
  return x;
}
template <int K, int W, int I> Exact<W, I + K> scale(Exact<W, I> x) {
  return from_word<W, I + K>(x.template slc<W>(0));
}
template <int W, int I> Exact<W, I> wrapping_sum(Exact<W, I> a, Exact<W, I> b) { return a + b; }
template <int W, int I> Exact<W, I> shifted_down(Exact<W, I> x, unsigned places) { return x >> places; }

template <int W, int W1, int W2> Exact<W, W> whole_quotient(Exact<W1, W1> a, Exact<W2, W2> b) {
  ac_int<W1, false> quotient, dividend = a.to_ac_int();
  ac_math::ac_div(dividend, ac_int<W2, false>(b.to_ac_int()), quotient);
  return quotient;
}

template <int W> Exact<W, W> whole_root(Exact<2 * W - 1, 2 * W - 1> x) {
  ac_int<W - 1, false> root;
  ac_math::ac_sqrt(ac_int<2 * W - 2, false>(x.to_ac_int()), root);
  return root;
}

template <class T> using Binary = ac_ieee_float<sizeof(T) == 4 ? binary32 : binary64>;

template <class T, ac_ieee_float_format From> Binary<T> binary(ac_ieee_float<From> x) { return Binary<T>(x); }
template <class T> Binary<T> binary(double x) { return Binary<T>((T)x); }
template <class T> Binary<T> binary(float x) { return Binary<T>((T)x); }
template <class T, class Integer> Binary<T> binary(Integer x) { return Binary<T>(Exact<65, 65>(x)); }
template <class Integer, ac_ieee_float_format F> Integer integer(ac_ieee_float<F> x) {
  return (Integer)x.template convert_to_ac_int<66, true>().to_int64();
}
inline uint64_t bits_of(Binary<double> x) { return x.data_ac_int().to_uint64(); }
inline Binary<double> from_bits(uint64_t bits) {
  Binary<double> x;
  x.set_data((long long)bits);
  return x;
}

template <ac_ieee_float_format F> using Real = ac_ieee_float<F>;
template <ac_ieee_float_format F> Real<F> fabs(Real<F> x) { return x.abs(); }
template <ac_ieee_float_format F> Real<F> copysign(Real<F> x, Real<F> y) { return x.copysign(y); }
template <ac_ieee_float_format F> Real<F> sqrt(Real<F> x) { return x.template sqrt<AC_RND_CONV, false>(); }
template <ac_ieee_float_format F> Real<F> fused(Real<F> x, Real<F> y, Real<F> z) {
  return x.template fma<AC_RND_CONV, false>(y, z);
}

template <ac_ieee_float_format F> Real<F> rint(Real<F> x) {
  const Real<F> whole(F == binary32 ? 1ll << 23 : 1ll << 52);  // from here on every value is a whole number
  return x.abs() < whole ? (x.abs() + whole - whole).copysign(x) : x;
}
template <ac_ieee_float_format F> Real<F> floor(Real<F> x) { return rint(x) > x ? rint(x) - Real<F>(1) : rint(x); }
template <ac_ieee_float_format F> Real<F> ceil(Real<F> x) { return -floor(-x); }
template <ac_ieee_float_format F> Real<F> trunc(Real<F> x) { return floor(x.abs()).copysign(x); }
template <ac_ieee_float_format F> Real<F> round(Real<F> x) {
  Real<F> fraction = (x - trunc(x)).abs();
  return fraction + fraction >= Real<F>(1) ? trunc(x) + Real<F>(1).copysign(x) : trunc(x);
}

}  // namespace a3d::core
