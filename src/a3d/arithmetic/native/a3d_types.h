// The types that a group of real values can have, and their operators.
//
// Sums, differences and products of fixed-point values are exact; a value is rounded when it is given to a group.
// If any operand is IEEE, so is the operation; otherwise, if any is a Float, the operation is floating too.
// Three parameters, all exponents of two, turn on guards that raise PRECISION:
//
//   Error   a decision is within 2^Error of a tie, which is how far values may be from the application's
//   Floor   a divisor, or the argument of a root or a logarithm, is below 2^Floor
//   Least   a value or a term that the group is given is below 2^Least, and is not zero (but see a3d_scatter.h)
#pragma once
#include "a3d_scaled.h"

namespace a3d {

constexpr int NONE = -9999;

// What else holds for a narrow group.
enum Traits {
  PLAIN = 0,
  EXACT = 1,       // it never rounds: a value that does not fit as it is raises PRECISION
  PORT = 2,        // its lowest code marks an element that the host could not convert, and using one raises OVERFLOW
  SIGN = 4,        // its values have the application's sign, so a comparison with zero needs no guard
  TRUE_ZERO = 8,   // it is zero only where the application's is: terms that cancel exactly raise PRECISION
  FROM_ZERO = 16,  // the only literal that it may be given is +0
};

template <int W, int I, int Traits = PLAIN, int Error = NONE, int Floor = NONE, int Least = NONE> struct Fixed;
template <int M, int I, int Traits = PLAIN, int Error = NONE, int Floor = NONE, int Least = NONE> struct Float;
template <class T> struct Ieee;
template <class T, int Margin> struct Drifting;
struct Zero;
struct Unreached;

// An exact sum or product of fixed-point operands.
template <int W, int I> struct Partial {
  core::Exact<W, I> exact;
  bool has_terms;  // see the function of this name
};

namespace core {

// A quotient or a math call on fixed-point operands, which is evaluated to the precision of its destination.
template <class Evaluate> struct Deferred {
  Evaluate evaluate;
};
template <class Evaluate> Deferred<Evaluate> defer(Evaluate evaluate) { return {evaluate}; }

template <int W, int I> Partial<W, I> partial(Exact<W, I> x, bool has_terms) { return {x, has_terms}; }

template <int W, int I> struct ToFixed {
  static constexpr int width = W, integer = I;
};
template <int W> struct ToFloat {
  static constexpr int width = W, integer = NONE;
};
struct ToIeee {};

template <class T> constexpr bool is_group = false;
template <int W, int I, int T, int E, int F, int L> constexpr bool is_group<Fixed<W, I, T, E, F, L>> = true;
template <int M, int I, int T, int E, int F, int L> constexpr bool is_group<Float<M, I, T, E, F, L>> = true;
template <class T> constexpr bool is_group<Ieee<T>> = true;
template <class T, int M> constexpr bool is_group<Drifting<T, M>> = true;
template <> inline constexpr bool is_group<Zero> = true;
template <> inline constexpr bool is_group<Unreached> = true;

template <class T> constexpr bool is_floating = false;
template <int M, int I, int T, int E, int F, int L> constexpr bool is_floating<Float<M, I, T, E, F, L>> = true;
template <int W> constexpr bool is_floating<Scaled<W>> = true;
template <class A, class B> constexpr bool is_floating<ScaledSum<A, B>> = true;

template <class T> constexpr bool is_fixed = false;
template <int W, int I, int T, int E, int F, int L> constexpr bool is_fixed<Fixed<W, I, T, E, F, L>> = true;

template <class T> constexpr bool is_partial = false;
template <int W, int I> constexpr bool is_partial<Partial<W, I>> = true;

template <class T> constexpr bool is_literal = __is_same(T, double) || __is_same(T, float);

template <class T> constexpr bool has_sign = false;
template <int W, int I, int T, int E, int F, int L> constexpr bool has_sign<Fixed<W, I, T, E, F, L>> = T & SIGN;
template <int M, int I, int T, int E, int F, int L> constexpr bool has_sign<Float<M, I, T, E, F, L>> = T & SIGN;

// How close to a tie a comparison may come.
template <class A, class B> constexpr int tie_error = max(A::error, B::error) + (A::error != NONE && B::error != NONE);
template <class A> requires has_sign<A> constexpr int tie_error<A, Zero> = NONE;
template <class B> requires has_sign<B> constexpr int tie_error<Zero, B> = NONE;

template <class T> constexpr bool is_deferred = false;
template <class Evaluate> constexpr bool is_deferred<Deferred<Evaluate>> = true;

// The size of an IEEE operand, or 0.
template <class T> constexpr int ieee_bytes = 0;
template <class T> constexpr int ieee_bytes<Ieee<T>> = sizeof(T);
template <class T, int M> constexpr int ieee_bytes<Drifting<T, M>> = sizeof(T);

template <class T> constexpr int margin = NONE;
template <class T, int M> constexpr int margin<Drifting<T, M>> = M;

template <bool> struct Provided {};
template <> struct Provided<true> {
  using Type = int;
};
template <class... T> using AnyGroup = typename Provided<(is_group<T> || ...)>::Type;

template <class T> constexpr bool is_operand = is_group<T> || is_floating<T> || is_partial<T>;
template <class... T> using AnyOperand = typename Provided<(is_operand<T> || ...)>::Type;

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
  else if constexpr (is_partial<A>) return x.exact;
  else return x;
}

// Whether any term of an expression is not zero. If none is, then rounding did not cause its result to be zero.
template <int W, int I> bool has_terms(Exact<W, I> x) { return !is_zero(x); }
template <int W> bool has_terms(Scaled<W> x) { return !is_zero(x.mantissa); }
template <class A, class B> bool has_terms(ScaledSum<A, B> x) { return has_terms(x.a) | has_terms(x.b); }
template <class A> bool has_terms(const A &x) {
  if constexpr (is_partial<A>) return x.has_terms;
  else if constexpr (any_ieee<A>) return !(x.value == binary<Wider<A>>(0));
  else if constexpr (is_group<A>) return has_terms(x.value());
  else return x != 0;
}

template <class A> bool is_plus_zero(A literal) { return bits_of(binary<double>(literal)) == 0; }

// The guards that a group's traits put on an expression that it is given.
template <int Traits, class A> void guard_entry(const A &x, bool result_is_zero) {
  if constexpr ((Traits & FROM_ZERO) != 0 && is_literal<A>) require(is_plus_zero(x), PRECISION);
  if constexpr ((Traits & TRUE_ZERO) != 0 && !is_deferred<A>) require(!result_is_zero | !has_terms(x), PRECISION);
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
  else if constexpr (is_group<A> || is_partial<A>)
    return ieee<T>(held(x));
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
  } else if constexpr (is_partial<A> || (is_group<A> && !any_ieee<A>)) {
    return fixed<W, I, Round>(held(x));
  } else if constexpr (is_floating<A>) {
    return fixed<W, I, Round>(fit<W + !Round, I>(scaled<sum_depth<A> ? W : term_bits<A>>(x)));
  } else if constexpr (any_ieee<A> || is_literal<A>) {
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
  else if constexpr (any_ieee<A> || is_literal<A>) return scaled<M>(ieee<double>(x));
  else if constexpr (is_operand<A>) return scaled<M>(held(x));
  else return scaled<M>(fixed<min(8 * sizeof(A) + 1, 64), min(8 * sizeof(A) + 1, 64), true>(x));
}

// Whether a value is further than 2^K from zero.
template <int K, int W, int I> bool clears(Exact<W, I> x) {
  if constexpr (K == NONE) return true;
  else return reaches<K>(x);
}
template <int K, int W> bool clears(Scaled<W> x) { return (K == NONE) | (has_terms(x) & (x.exponent > K)); }
template <int K, int W, int I> bool clears(Partial<W, I> x) { return clears<K>(x.exact); }
template <int K, class T> bool clears(Ieee<T> x) {
  if constexpr (K == NONE) return true;
  else return !(fabs(x.value) <= binary<T>(power(K)));
}
template <int K, class T, int M> bool clears(const Drifting<T, M> &x) { return clears<K>(Ieee<T>(x)); }
template <int K, class A, AnyGroup<A> = 0> bool clears(const A &x) { return clears<K>(x.value()); }

// Whether two doubles differ by over 2^Margin of the smaller, or one is zero. Their bits count up as their sizes do.
template <int Margin> bool are_apart(Double a, Double b) {
  uint64_t x = bits_of(a), y = bits_of(b);
  uint64_t cells = (x >> (53 + Margin)) - (y >> (53 + Margin));
  return (cells + 1 > 2) | (x << 1 == 0) | (y << 1 == 0);
}

}  // namespace core

// W bits with the sign, I of them before the point.
template <int W, int I, int Traits, int Error, int Floor, int Least> struct Fixed {
  static_assert(2 <= W && W < 64);
  static constexpr int error = Error, floor = Floor;
  int64_t code;

  Fixed() = default;
  Fixed(const Fixed &x) : code(core::code_of(x.value())) {}
  template <class A> Fixed(const A &x) {
    auto rounded = usable(core::fixed<W, I, !(Traits & EXACT)>(x));
    core::guard_entry<Traits>(x, core::is_zero(rounded));
    require(core::clears<Least>(rounded) | core::is_zero(rounded), PRECISION);
    code = core::code_of(rounded);
  }
  Fixed &operator=(const Fixed &x) { return code = core::code_of(x.value()), *this; }
  core::Exact<W, I> value() const { return usable(core::from_code<W, I>(code)); }

  // Takes the exact sum of its value and a term in its own format. However many terms follow, no more is rounded.
  template <int W1, int I1> Fixed &accumulate(Partial<W1, I1> sum) {
    auto total = usable(core::fit<W, I>(sum.exact));
    core::guard_entry<Traits>(sum, core::is_zero(total));
    return code = core::code_of(total), *this;
  }

 private:
  static core::Exact<W, I> usable(core::Exact<W, I> x) {
    if constexpr (Traits & PORT) require(x != core::from_code<W, I>(~0ull << (W - 1)), OVERFLOW);
    return x;
  }
};

// A mantissa of M bits with the sign, above 8 bits of exponent, which are 0 for zero alone. It reaches as high as a
// Fixed with the same I, and for 255 halvings from there unless Least stops it sooner.
template <int M, int I, int Traits, int Error, int Floor, int Least> struct Float {
  static_assert(3 <= M && M <= 54);
  static constexpr int error = Error, floor = Floor;
  int64_t code;

  Float() = default;
  Float(const Float &x) : code(usable(x.code)) {}
  template <class A> Float(const A &x) {
    auto rounded = core::floating<M>(x);
    core::guard_entry<Traits>(x, core::is_zero(rounded.mantissa));
    code = usable(pack(rounded));
  }
  Float &operator=(const Float &x) { return code = usable(x.code), *this; }
  Scaled<M> value() const {
    int biased = code & 255;
    // A sum is aligned to its largest exponent, so a product with zero must get one below all others.
    return {core::from_code<M, 1>(usable(code) >> 8), biased ? biased + BOTTOM : core::LOWEST_EXPONENT};
  }

 private:
  static constexpr int BOTTOM = I - 256;

  static int64_t pack(Scaled<M> x) {
    bool is_zero = core::is_zero(x.mantissa);
    require(is_zero | (x.exponent > core::max(BOTTOM, Least)), PRECISION);
    int biased = is_zero ? 0 : x.exponent - BOTTOM;
    require(biased < 256, OVERFLOW);
    return (uint64_t)core::code_of(x.mantissa) << 8 | (biased & 255);
  }
  static int64_t usable(int64_t code) {
    code = core::code_of(core::from_code<M + 8, 1>(code));
    if constexpr (Traits & PORT) require(code != (int64_t)(~0ull << (M + 7)), OVERFLOW);
    return code;
  }
};

// float or double, in a kernel that also has narrow groups.
template <class T> struct Ieee {
  static constexpr int error = NONE, floor = NONE;
  core::Binary<T> value;

  Ieee() = default;
  template <class A> Ieee(const A &x) : value(core::ieee<T>(x)) {}
};

// An IEEE group that depends on an order-free sum, and so may be a little off the application's. A comparison within
// 2^Margin of a tie, relative to its operands, raises PRECISION.
template <class T, int Margin> struct Drifting : Ieee<T> {
  Drifting() = default;
  template <class A> Drifting(const A &x) : Ieee<T>(x) {}
};

// A group that only ever held zero. It takes no hardware, and any other value raises PRECISION.
struct Zero {
  static constexpr int error = NONE, floor = NONE;
  int64_t code;

  Zero() = default;
  Zero(const Zero &x) : code(core::code_of(x.value())) {}
  template <class A> Zero(const A &x) : code(0) {
    if constexpr (core::is_deferred<A>) require(core::is_zero(x.evaluate(core::ToFixed<2, 2>())), PRECISION);
    core::guard_entry<TRUE_ZERO | FROM_ZERO>(x, true);
  }
  Zero &operator=(const Zero &x) { return code = core::code_of(x.value()), *this; }
  core::Exact<2, 2> value() const { return require(code == 0, PRECISION), core::from_code<2, 2>(0); }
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
  else if constexpr (core::is_floating<A>) return core::negated(core::held(x));
  else return core::partial(-core::held(x), core::has_terms(x));
}

#define A3D_DEFINE(op, join, ...)                                                                    \
  template <class A, class B, core::AnyOperand<A, B> = 0> auto operator op(const A &a, const B &b) { \
    using T = core::Wider<A, B>;                                                                     \
    if constexpr (core::any_ieee<A, B>) return Ieee<T>(core::ieee<T>(a) op core::ieee<T>(b));        \
    else if constexpr (core::is_floating<A> || core::is_floating<B>) return __VA_ARGS__;             \
    else return core::partial(core::held(a) op core::held(b), core::has_terms(a) join core::has_terms(b)); \
  }
A3D_DEFINE(+, |, core::sum(core::held(a), core::held(b)))
A3D_DEFINE(-, |, core::sum(core::held(a), core::negated(core::held(b))))
A3D_DEFINE(*, &, core::product(core::factor<B>(a), core::factor<A>(b)))
#undef A3D_DEFINE

// A term of a fixed-point sum is given the format of the sum. So is any quotient or math call on the right.
#define A3D_DEFINE(op, adds)                                                               \
  template <class A, class B, core::AnyGroup<A> = 0> A &operator op##=(A &a, const B &b) { \
    if constexpr (adds && core::is_fixed<A>) return a.accumulate(a op A(b));               \
    else if constexpr (core::is_deferred<B>) return a = a op A(b);                         \
    else return a = a op b;                                                                \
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

#define A3D_DEFINE(op)                                                           \
  template <class A, class B, core::AnyGroup<A> = 0, core::AnyGroup<B> = 0>      \
  bool operator op(const A &a, const B &b) {                                     \
    constexpr int error = core::tie_error<A, B>;                                 \
    using T = core::Wider<A, B>;                                                 \
    if constexpr (core::any_ieee<A, B>) {                                        \
      if constexpr (error != NONE) require(core::clears<error>(a - b), PRECISION); \
      constexpr int margin = core::max(core::margin<A>, core::margin<B>);        \
      if constexpr (margin != NONE)                                              \
        require(core::are_apart<margin>(core::ieee<double>(a), core::ieee<double>(b)), PRECISION); \
      return core::ieee<T>(a) op core::ieee<T>(b);                               \
    } else if constexpr (core::is_floating<A> || core::is_floating<B>) {         \
      auto difference = core::floating<4>(a - b);                                \
      require(core::clears<error>(difference), PRECISION);                       \
      return difference.mantissa op core::from_code<2, 2>(0);                    \
    } else {                                                                     \
      if constexpr (error != NONE) require(core::clears<error>(a - b), PRECISION); \
      return a.value() op b.value();                                             \
    }                                                                            \
  }
A3D_DEFINE(<) A3D_DEFINE(<=) A3D_DEFINE(>) A3D_DEFINE(>=) A3D_DEFINE(==) A3D_DEFINE(!=)
#undef A3D_DEFINE

}  // namespace a3d
