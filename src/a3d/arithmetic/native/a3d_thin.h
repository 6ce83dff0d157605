// The arithmetic under the number types, on the compiler's own _BitInt, float and double.
// a3d_ac.h offers the same names, with the same results, on ac_types.
#pragma once
#include <stdint.h>

#include "a3d_libm.h"

#ifdef A3D_ENGINE
extern "C" __attribute__((const)) unsigned _BitInt(128) a3d_isqrt(unsigned _BitInt(128)) noexcept;
#else
inline unsigned _BitInt(128) a3d_isqrt(unsigned _BitInt(128) x) {
  uint64_t root = 0;
  for (uint64_t bit = 1ull << 63; bit; bit >>= 1)
    if ((unsigned _BitInt(128))(root | bit) * (root | bit) <= x) root |= bit;
  return root;
}
#endif

namespace a3d::core {

constexpr int max(int a, int b) { return a > b ? a : b; }
constexpr int min(int a, int b) { return a < b ? a : b; }

// A signed number of W bits, I of them before the point. Sums and products widen, so they lose nothing.
template <int W, int I> struct Exact {
  _BitInt(W) word;
};

// Drops low bits (towards minus infinity) and high bits (wrapping).
template <int W, int I, int W1, int I1> Exact<W, I> truncate(Exact<W1, I1> x) {
  constexpr int left = (W - I) - (W1 - I1);
  if constexpr (left >= 0)
    return {(_BitInt(W))((unsigned _BitInt(max(W, W1 + left)))x.word << left)};
  else
    return {(_BitInt(W))(x.word >> min(-left, W1 - 1))};
}

template <int W, int I> Exact<W, I> from_code(int64_t code) { return {(_BitInt(W))code}; }
template <int W, int I> int64_t code_of(Exact<W, I> x) { return (int64_t)x.word; }
template <int W, int I> Exact<W, I> with_low_bit(Exact<W, I> x, bool set) { return {(_BitInt(W))(x.word | set)}; }

// x * 2^K.
template <int K, int W, int I> Exact<W, I + K> scale(Exact<W, I> x) { return {x.word}; }

template <int W, int I> Exact<W, I> wrapping_sum(Exact<W, I> a, Exact<W, I> b) {
  return {(_BitInt(W))((unsigned _BitInt(W))a.word + (unsigned _BitInt(W))b.word)};
}

// x / 2^places in the same format, rounded down. There are fewer places than bits.
template <int W, int I> Exact<W, I> shifted_down(Exact<W, I> x, unsigned places) { return {x.word >> places}; }

#define A3D_DEFINE(op)                                                                           \
  template <int W1, int I1, int W2, int I2> auto operator op(Exact<W1, I1> a, Exact<W2, I2> b) { \
    constexpr int I = max(I1, I2) + 1, W = I + max(W1 - I1, W2 - I2);                            \
    return Exact<W, I>{(_BitInt(W))(truncate<W, I>(a).word op truncate<W, I>(b).word)};          \
  }
A3D_DEFINE(+) A3D_DEFINE(-)
#undef A3D_DEFINE

#define A3D_DEFINE(op)                                                                           \
  template <int W1, int I1, int W2, int I2> bool operator op(Exact<W1, I1> a, Exact<W2, I2> b) { \
    constexpr int I = max(I1, I2), W = I + max(W1 - I1, W2 - I2);                                \
    return truncate<W, I>(a).word op truncate<W, I>(b).word;                                     \
  }
A3D_DEFINE(<) A3D_DEFINE(<=) A3D_DEFINE(>) A3D_DEFINE(>=) A3D_DEFINE(==) A3D_DEFINE(!=)
#undef A3D_DEFINE

template <int W, int I> Exact<W + 1, I + 1> operator-(Exact<W, I> x) { return {-(_BitInt(W + 1))x.word}; }

template <int W1, int I1, int W2, int I2> Exact<W1 + W2, I1 + I2> operator*(Exact<W1, I1> a, Exact<W2, I2> b) {
  return {(_BitInt(W1 + W2))a.word * (_BitInt(W1 + W2))b.word};
}

// The quotient of two positive whole numbers, rounded down. It is known to fit.
template <int W, int W1, int W2> Exact<W, W> whole_quotient(Exact<W1, W1> a, Exact<W2, W2> b) {
  using Word = unsigned _BitInt(max(W, max(W1, W2)));
  Word quotient = (Word)(unsigned _BitInt(W1 - 1))a.word / (Word)(unsigned _BitInt(W2 - 1))b.word;
  __builtin_assume(quotient < (Word)1 << (W - 1));
  return {(_BitInt(W))quotient};
}

// The square root of a positive whole number, rounded down.
template <int W> Exact<W, W> whole_root(Exact<2 * W - 1, 2 * W - 1> x) {
  return {(_BitInt(W))a3d_isqrt((unsigned _BitInt(2 * W - 2))x.word)};
}

// An IEEE number.
template <class T> using Binary = T;

template <class T, class From> Binary<T> binary(From x) { return (T)x; }
template <class Integer, class T> Integer integer(Binary<T> x) { return (Integer)x; }
inline uint64_t bits_of(Binary<double> x) { return __builtin_bit_cast(uint64_t, x); }
inline Binary<double> from_bits(uint64_t bits) { return __builtin_bit_cast(double, bits); }

#define A3D_DEFINE(name) using libm::name;
A3D_ROUNDING_FUNCTIONS(A3D_DEFINE) A3D_DEFINE(fabs) A3D_DEFINE(copysign)
#undef A3D_DEFINE

template <class T> Binary<T> sqrt(Binary<T> x) { return __builtin_elementwise_sqrt(x); }

// x * y + z, rounded once.
template <class T> Binary<T> fused(Binary<T> x, Binary<T> y, Binary<T> z) { return libm::fma(x, y, z); }

}  // namespace a3d::core
