// The types that a group of real values can have, and their operators.
//
// Sums, differences and products of fixed-point values are exact; a value is rounded when it is given to a group.
// If any operand is IEEE, so is the operation; otherwise, if any is a Float, the operation is floating too.
// Two parameters, both powers of two, turn guards on:
//
//   Error   values may differ from the application's by 2^Error, so a decision that close to a tie raises PRECISION
//   Floor   a divisor, or the argument of a root or a logarithm, below 2^Floor raises PRECISION
#pragma once
#include "a3d_scaled.h"

namespace a3d {

constexpr int NONE = -9999;

// What else holds for a fixed-point group.
enum Traits {
  PLAIN = 0,
  EXACT = 1,  // it never rounds: a value that does not fit as it is raises PRECISION
  PORT = 2,   // its lowest code marks an element that the host could not convert, and using one raises OVERFLOW
  SIGN = 4,   // its values have the application's sign, so a comparison with zero needs no guard
};

template <int W, int I, int Traits = PLAIN, int Error = NONE, int Floor = NONE> struct Fixed;
template <int M, int I, int Traits = PLAIN, int Floor = NONE> struct Float;
template <class T, int Error = NONE, int Floor = NONE> struct Ieee;
struct Zero;
struct Unreached;

namespace core {

// A quotient or a math call on fixed-point operands, which is evaluated to the precision of its destination.
template <class Evaluate> struct Deferred {
  Evaluate evaluate;
};
template <class Evaluate> Deferred<Evaluate> defer(Evaluate evaluate) { return {evaluate}; }
template <int W, int I> struct ToFixed {
  static constexpr int width = W, integer = I;
};
template <int W> struct ToFloat {
  static constexpr int width = W, integer = NONE;
};
struct ToIeee {};

template <class T> constexpr bool is_group = false;
template <int W, int I, int T, int E, int F> constexpr bool is_group<Fixed<W, I, T, E, F>> = true;
template <class T, int E, int F> constexpr bool is_group<Ieee<T, E, F>> = true;
template <int M, int I, int T, int F> constexpr bool is_group<Float<M, I, T, F>> = true;
template <> inline constexpr bool is_group<Zero> = true;
template <> inline constexpr bool is_group<Unreached> = true;

template <class T> constexpr bool is_floating = false;
template <int M, int I, int T, int F> constexpr bool is_floating<Float<M, I, T, F>> = true;
template <int W> constexpr bool is_floating<Scaled<W>> = true;
template <class A, class B> constexpr bool is_floating<ScaledSum<A, B>> = true;

template <class T> constexpr bool has_sign = false;
template <int W, int I, int T, int E, int F> constexpr bool has_sign<Fixed<W, I, T, E, F>> = T & SIGN;

// How close to a tie a comparison may come.
template <class A, class B> constexpr int tie_error = max(A::error, B::error) + (A::error != NONE && B::error != NONE);
template <class A> requires has_sign<A> constexpr int tie_error<A, Zero> = NONE;
template <class B> requires has_sign<B> constexpr int tie_error<Zero, B> = NONE;

template <class T> constexpr bool is_deferred = false;
template <class Evaluate> constexpr bool is_deferred<Deferred<Evaluate>> = true;

// The size of an IEEE operand, or 0.
template <class T> constexpr int ieee_bytes = 0;
template <class T, int E, int F> constexpr int ieee_bytes<Ieee<T, E, F>> = sizeof(T);

template <bool> struct Provided {};
template <> struct Provided<true> {
  using Type = int;
};
template <class... T> using AnyGroup = typename Provided<(is_group<T> || ...)>::Type;

template <class... T> using AnyOperand = typename Provided<((is_group<T> || is_floating<T>) || ...)>::Type;

template <int Bytes> struct Sized {
  using Type = double;
};
template <> struct Sized<4> {
  using Type = float;
};
template <class A, class B = A> constexpr bool any_ieee = ieee_bytes<A> + ieee_bytes<B> > 0;
template <class A, class B = A> using Wider = typename Sized<max(ieee_bytes<A>, ieee_bytes<B>)>::Type;

// What an operand that is not IEEE holds.
template <class A> auto held(const A &x) {
  if constexpr (is_group<A>) return x.value();
  else return x;
}

// An operand of a floating product or quotient. A fixed-point one gets a bit more than the other has.
template <class Other, class A> auto factor(const A &x) {
  if constexpr (is_floating<A>) return held(x);
  else return scaled<term_bits<decltype(held(Other()))> + 1>(held(x));
}

// Anything that can be given to a group, as an IEEE value.
template <class T, int W, int I> Binary<T> ieee(Exact<W, I> x) { return binary<T>(to_double(x)); }
template <class T, class A> Binary<T> ieee(const A &x) {
  if constexpr (is_deferred<A>)
    return binary<T>(x.evaluate(ToIeee()));
  else if constexpr (any_ieee<A>)
    return binary<T>(x.value);
  else if constexpr (is_group<A>)
    return ieee<T>(x.value());
  else if constexpr (is_floating<A>)
    return binary<T>(to_double(scaled<54>(x)));
  else
    return binary<T>(x);
}

// Anything that can be given to a group, in a fixed-point format. Unless it may be rounded, it must fit as it is.
template <int W, int I, bool Round, int W1, int I1> Exact<W, I> fixed(Exact<W1, I1> x) {
  if constexpr (!Round) require(!has_bits_below<W - I>(x), PRECISION);
  return fit<W, I>(x);
}
template <int W, int I, bool Round, class A> Exact<W, I> fixed(const A &x) {
  if constexpr (is_deferred<A>) {
    Exact<W, I> result = x.evaluate(ToFixed<W, I>());
    if constexpr (!Round) require(is_zero(result), PRECISION);
    return result;
  } else if constexpr (is_group<A> && !any_ieee<A>) {
    return fixed<W, I, Round>(x.value());
  } else if constexpr (is_floating<A>) {
    return fixed<W, I, Round>(fit<W + !Round, I>(scaled<sum_depth<A> ? W : term_bits<A>>(x)));
  } else if constexpr (any_ieee<A> || __is_same(A, double) || __is_same(A, float)) {
    if constexpr (Round) return fit<W, I>(ieee<double>(x));
    else return fixed<W, I, false>(fit<W + 1, I>(ieee<double>(x)));
  } else {
    if constexpr (sizeof(A) == 8 && A(-1) > A(0)) require((int64_t)x >= 0, OVERFLOW);
    constexpr int bits = min(8 * sizeof(A) + 1, 64);
    return fixed<W, I, Round>(from_code<bits, bits>(x));
  }
}

// Anything that can be given to a group, with a mantissa of M bits.
template <int M, int W, int I> Scaled<M> floating(Exact<W, I> x) { return scaled<M>(x); }
template <int M, class A> Scaled<M> floating(const A &x) {
  if constexpr (is_deferred<A>) return x.evaluate(ToFloat<M>());
  else if constexpr (any_ieee<A> || __is_same(A, double) || __is_same(A, float)) return scaled<M>(ieee<double>(x));
  else if constexpr (is_group<A> || is_floating<A>) return scaled<M>(held(x));
  else return scaled<M>(fixed<min(8 * sizeof(A) + 1, 64), min(8 * sizeof(A) + 1, 64), true>(x));
}

// Whether a value is further than 2^K from zero.
template <int K, int W, int I> bool clears(Exact<W, I> x) {
  if constexpr (K == NONE) return true;
  else return reaches<K>(x);
}
template <int K, int W> bool clears(Scaled<W> x) { return (K == NONE) | (x.exponent > K); }
template <int K, class T, int E, int F> bool clears(Ieee<T, E, F> x) {
  if constexpr (K == NONE) return true;
  else return !(fabs(x.value) <= binary<T>(power(K)));
}
template <int K, class A, AnyGroup<A> = 0> bool clears(const A &x) { return clears<K>(x.value()); }

}  // namespace core

// W bits with the sign, I of them before the point.
template <int W, int I, int Traits, int Error, int Floor> struct Fixed {
  static_assert(2 <= W && W < 64);
  static constexpr int error = Error, floor = Floor;
  int64_t code;

  Fixed() = default;
  Fixed(const Fixed &x) : code(core::code_of(x.value())) {}
  template <class A> Fixed(const A &x) : code(core::code_of(usable(core::fixed<W, I, !(Traits & EXACT)>(x)))) {}
  Fixed &operator=(const Fixed &x) { return code = core::code_of(x.value()), *this; }
  core::Exact<W, I> value() const { return usable(core::from_code<W, I>(code)); }

 private:
  static core::Exact<W, I> usable(core::Exact<W, I> x) {
    if constexpr (Traits & PORT) require(x != core::from_code<W, I>(~0ull << (W - 1)), OVERFLOW);
    return x;
  }
};

// A mantissa of M bits with the sign, above 8 bits of exponent. It reaches as high as a Fixed with the same I, and
// keeps its precision for 255 halvings from there; smaller values are raised to that size.
template <int M, int I, int Traits, int Floor> struct Float {
  static_assert(3 <= M && M <= 54);
  static constexpr int error = NONE, floor = Floor;
  int64_t code;

  Float() = default;
  Float(const Float &x) : code(usable(x.code)) {}
  template <class A> Float(const A &x) : code(usable(pack(core::floating<M>(x)))) {}
  Float &operator=(const Float &x) { return code = usable(x.code), *this; }
  Scaled<M> value() const { return {core::from_code<M, 1>(usable(code) >> 8), (int)(code & 255) + BOTTOM}; }

 private:
  static constexpr int BOTTOM = I - 256;

  static int64_t pack(Scaled<M> x) {
    int biased = (core::is_zero(x.mantissa) | (x.exponent < BOTTOM)) ? 0 : x.exponent - BOTTOM;
    require(biased < 256, OVERFLOW);
    return (uint64_t)core::code_of(x.mantissa) << 8 | (biased & 255);
  }
  static int64_t usable(int64_t code) {
    code = core::code_of(core::from_code<M + 8, 1>(code));
    if constexpr (Traits & PORT) require(code != (int64_t)(~0ull << (M + 7)), OVERFLOW);
    return code;
  }
};

// float or double, in a kernel that also has fixed-point groups.
template <class T, int Error, int Floor> struct Ieee {
  static constexpr int error = Error, floor = Floor;
  core::Binary<T> value;

  Ieee() = default;
  template <class A> Ieee(const A &x) : value(core::ieee<T>(x)) {}
};

// A group that only ever held zero. It takes no hardware, and any other value raises PRECISION.
struct Zero {
  static constexpr int error = NONE, floor = NONE;
  int64_t code;

  Zero() = default;
  Zero(const Zero &x) : code(core::code_of(x.value())) {}
  template <class A> Zero(const A &x) : code(0) { require(is_zero(x), PRECISION); }
  Zero &operator=(const Zero &x) { return code = core::code_of(x.value()), *this; }
  core::Exact<2, 2> value() const { return require(code == 0, PRECISION), core::from_code<2, 2>(0); }

 private:
  template <int W, int I> static bool is_zero(core::Exact<W, I> x) { return core::is_zero(x); }
  template <class A> static bool is_zero(const A &x) {
    if constexpr (core::is_deferred<A>) return core::is_zero(x.evaluate(core::ToFixed<2, 2>()));
    else if constexpr (core::is_floating<A>) return core::is_zero(core::floating<4>(x).mantissa);
    else if constexpr (core::is_group<A> && !core::any_ieee<A>) return core::is_zero(x.value());
    else return core::bits_of(core::ieee<double>(x)) << 1 == 0;
  }
};

// A group that no recorded call used, so that no format has been tested for it. Any use raises PRECISION.
struct Unreached {
  static constexpr int error = NONE, floor = NONE;
  int64_t code;

  Unreached() = default;
  Unreached(const Unreached &) : code(0) { fail(PRECISION); }
  template <class A> Unreached(const A &) : code(0) { fail(PRECISION); }
  Unreached &operator=(const Unreached &) { return fail(PRECISION), *this; }
  core::Exact<2, 2> value() const { return fail(PRECISION), core::from_code<2, 2>(0); }
};

template <class A, core::AnyOperand<A> = 0> auto operator-(const A &x) {
  if constexpr (core::any_ieee<A>) return Ieee<core::Wider<A>>(-x.value);
  else return core::negated(core::held(x));
}

#define A3D_DEFINE(op, ...)                                                                          \
  template <class A, class B, core::AnyOperand<A, B> = 0> auto operator op(const A &a, const B &b) { \
    using T = core::Wider<A, B>;                                                                     \
    if constexpr (core::any_ieee<A, B>) return Ieee<T>(core::ieee<T>(a) op core::ieee<T>(b));        \
    else if constexpr (core::is_floating<A> || core::is_floating<B>) return __VA_ARGS__;             \
    else return core::held(a) op core::held(b);                                                      \
  }
A3D_DEFINE(+, core::sum(core::held(a), core::held(b)))
A3D_DEFINE(-, core::sum(core::held(a), core::negated(core::held(b))))
A3D_DEFINE(*, core::product(core::factor<B>(a), core::factor<A>(b)))
#undef A3D_DEFINE

// A quotient or a math call on the right is given the format of the left. So is a floating term of a fixed-point sum.
#define A3D_DEFINE(op, adds)                                                                         \
  template <class A, class B, core::AnyGroup<A> = 0> A &operator op##=(A &a, const B &b) {           \
    constexpr bool fixed_sum = adds && !core::is_floating<A> && !core::any_ieee<A>;                  \
    if constexpr (core::is_deferred<B> || (fixed_sum && core::is_floating<B>)) return a = a op A(b); \
    else return a = a op b;                                                                          \
  }
A3D_DEFINE(+, true) A3D_DEFINE(-, true) A3D_DEFINE(*, false)
#undef A3D_DEFINE

template <class A, class B, core::AnyGroup<B> = 0> auto operator/(const A &a, const B &b) {
  using T = core::Wider<A, B>;
  require(core::clears<B::floor>(b), PRECISION);
  if constexpr (core::any_ieee<A, B>) {
    return Ieee<T>(core::ieee<T>(a) / core::ieee<T>(b));
  } else if constexpr (core::is_floating<A> || core::is_floating<B>) {
    constexpr int W = core::max(core::term_bits<decltype(core::held(a))>, core::term_bits<decltype(b.value())>) + 2;
    return core::ratio<W>(core::factor<B>(a), core::factor<A>(b));
  } else {
    return core::defer([x = core::held(a), y = b.value()](auto to) {
      using To = decltype(to);
      if constexpr (__is_same(To, core::ToIeee)) return core::to_double(x) / core::to_double(y);
      else if constexpr (To::integer != NONE) return core::quotient<To::width, To::integer>(x, y);
      else return core::ratio<To::width>(core::scaled<To::width + 2>(x), core::scaled<To::width + 2>(y));
    });
  }
}
template <class A, class B, core::AnyGroup<A> = 0> A &operator/=(A &a, const B &b) { return a = a / b; }

#define A3D_DEFINE(op)                                                               \
  template <class A, class B, core::AnyGroup<A> = 0, core::AnyGroup<B> = 0>          \
  bool operator op(const A &a, const B &b) {                                         \
    constexpr int error = core::tie_error<A, B>;                                     \
    using T = core::Wider<A, B>;                                                     \
    if constexpr (error != NONE) require(core::clears<error>(a - b), PRECISION);     \
    if constexpr (core::any_ieee<A, B>) return core::ieee<T>(a) op core::ieee<T>(b); \
    else return a.value() op b.value();                                              \
  }
A3D_DEFINE(<) A3D_DEFINE(<=) A3D_DEFINE(>) A3D_DEFINE(>=) A3D_DEFINE(==) A3D_DEFINE(!=)
#undef A3D_DEFINE

}  // namespace a3d
