// The math functions of the hardware, for every number type, with the guards that each one needs.
#pragma once
#include "a3d_fixed_math.h"
#include "a3d_types.h"

namespace a3d {
namespace core {

// Whether x, which is rounded at whole numbers, is far enough from one.
template <int Error, int W, int I> bool clears_whole(Exact<W, I> x) {
  return clears<Error>(truncate<max(W - I, 2), 0>(x));
}
template <int Error, class T> bool clears_whole(Ieee<T> x) { return clears<Error>(Ieee<T>(x.value - rint(x.value))); }

template <class A> auto operand(const A &x) {
  if constexpr (any_ieee<A>) return Ieee<Wider<A>>(x);
  else return x.value();
}

template <int W> bool is_zero(Scaled<W> x) { return is_zero(x.mantissa); }
template <class T> bool is_zero(Ieee<T> x) { return x.value == binary<T>(0); }
template <class T> bool is_negative(Ieee<T> x) { return x.value < binary<T>(0); }
template <class T> Ieee<T> magnitude(Ieee<T> x) { return fabs(x.value); }

template <class A> void guard_steps(const A &x) { require(clears_whole<A::error>(operand(x)), PRECISION); }
template <class A> void guard_steps_but_zero(const A &x) {
  require(clears_whole<A::error>(operand(x)) | ((A::error < -1) & !clears<-1>(x)), PRECISION);
}
template <class A> void guard_halves(const A &x) {
  require(clears_whole<A::error>(operand(x) + power<-1>()), PRECISION);
}
template <class A> void guard_size(const A &x) { require(clears<A::floor>(x) | is_zero(operand(x)), PRECISION); }
template <class A> void guard_ends(const A &x) {
  require(clears<A::floor>(power<0>() - magnitude(operand(x))), PRECISION);
}
template <class A> void no_guard(const A &) {}

template <int W, int I> auto floor(Exact<W, I> x) { return cut<0>(x); }
template <int W, int I> auto ceil(Exact<W, I> x) { return -cut<0>(-x); }
template <int W, int I> auto trunc(Exact<W, I> x) { return choose(is_negative(x), ceil(x), floor(x)); }
template <int W, int I> auto round(Exact<W, I> x) {
  return negate_if(is_negative(x), cut<0>(magnitude(x) + power<-1>()));
}
template <int W, int I> auto rint(Exact<W, I> x) {
  auto up = x + power<-1>();
  return choose(has_bits_below<0>(up), cut<0>(up), cut<-1>(up));
}
template <int W, int I> auto fabs(Exact<W, I> x) { return magnitude(x); }

}  // namespace core

// Functions whose result is exact.
#define A3D_DEFINE(name, guard)                                                        \
  template <class A, core::AnyGroup<A> = 0> auto name(const A &x) {                    \
    core::guard(x);                                                                    \
    if constexpr (core::any_ieee<A>) return Ieee<core::Wider<A>>(core::name(x.value)); \
    else return core::name(x.value());                                                 \
  }
A3D_DEFINE(fabs, no_guard)
A3D_DEFINE(floor, guard_steps)
A3D_DEFINE(ceil, guard_steps)
A3D_DEFINE(trunc, guard_steps_but_zero)
A3D_DEFINE(round, guard_halves)
A3D_DEFINE(rint, guard_halves)
#undef A3D_DEFINE

// A near tie changes the result of these by no more than the operands' error.
#define A3D_DEFINE(name, op)                                                                \
  template <class A, class B, core::AnyGroup<A, B> = 0> auto name(const A &a, const B &b) { \
    using T = core::Wider<A, B>;                                                            \
    if constexpr (core::any_ieee<A, B>) {                                                   \
      auto x = core::ieee<T>(a), y = core::ieee<T>(b);                                      \
      return Ieee<T>(((y op x) | (x != x)) ? y : x);                                        \
    } else {                                                                                \
      return core::choose(b.value() op a.value(), b.value(), a.value());                    \
    }                                                                                       \
  }
A3D_DEFINE(fmin, <) A3D_DEFINE(fmax, >)
#undef A3D_DEFINE

template <class A, class B, core::AnyGroup<A, B> = 0> auto copysign(const A &a, const B &b) {
  using T = core::Wider<A, B>;
  require(core::clears<B::error>(b), PRECISION);
  if constexpr (core::any_ieee<A, B>) return Ieee<T>(core::copysign(core::ieee<T>(a), core::ieee<T>(b)));
  else return core::negate_if(core::is_negative(b.value()), core::magnitude(a.value()));
}

// A value outside the integer's range raises OVERFLOW, since C++ does not say what the application then gets.
template <class Integer, class A, core::AnyGroup<A> = 0> Integer to_int(const A &x) {
  constexpr bool is_signed = Integer(-1) < Integer(0);
  constexpr int bits = 8 * sizeof(Integer) - is_signed;
  if constexpr (__is_same(Integer, bool)) {
    return x != Zero(0);
  } else if constexpr (core::any_ieee<A>) {
    using T = core::Wider<A>;
    core::guard_steps_but_zero(x);
    auto limit = core::binary<T>(core::power(bits));
    require((x.value < limit) & (is_signed ? x.value >= -limit : x.value > core::binary<T>(-1)), OVERFLOW);
    return core::integer<Integer>(x.value);
  } else {
    auto whole = trunc(x);
    require(is_signed | !core::is_negative(whole), OVERFLOW);
    return (Integer)core::code_of(core::fit<core::min(bits + 1, 64), core::min(bits + 1, 64)>(whole));
  }
}

namespace core::elementary {
// Single precision is rounded from double.
#define A3D_DEFINE(name) \
  inline Binary<float> name(Binary<float> x) { return binary<float>(name(binary<double>(x))); }
A3D_UNARY_FUNCTIONS(A3D_DEFINE)
#undef A3D_DEFINE
}  // namespace core::elementary

template <class A, core::AnyGroup<A> = 0> auto sqrt(const A &x) {
  core::guard_size(x);
  if constexpr (core::any_ieee<A>)
    return Ieee<core::Wider<A>>(core::sqrt(x.value));
  else if constexpr (core::is_floating<A>)
    return core::scaled_root<core::term_bits<decltype(x.value())> + 2>(x.value());
  else
    return core::defer([x = x.value()](auto to) {
      using To = decltype(to);
      if constexpr (__is_same(To, core::ToIeee)) return core::sqrt(core::to_double(x));
      else if constexpr (To::integer != NONE) return core::root<To::width, To::integer>(x);
      else return core::scaled_root<To::width>(core::scaled<To::width + 2>(x));
    });
}

// Functions with a fixed-point version. Like those below, they neither take nor give a Float.
#define A3D_DEFINE(name, guard)                                                                       \
  template <class A, core::AnyGroup<A> = 0> auto name(const A &x) {                                   \
    core::guard(x);                                                                                   \
    if constexpr (core::any_ieee<A>)                                                                  \
      return Ieee<core::Wider<A>>(core::elementary::name(x.value));                                   \
    else                                                                                              \
      return core::defer([x = x.value()](auto to) {                                                   \
        using To = decltype(to);                                                                      \
        if constexpr (__is_same(To, core::ToIeee)) return core::elementary::name(core::to_double(x)); \
        else return core::elementary::name<To::width, To::integer>(x);                                \
      });                                                                                             \
  }
A3D_DEFINE(sin, no_guard)
A3D_DEFINE(cos, no_guard)
A3D_DEFINE(exp, no_guard)
A3D_DEFINE(exp2, no_guard)
A3D_DEFINE(log, guard_size)
A3D_DEFINE(log2, guard_size)
A3D_DEFINE(log10, guard_size)
A3D_DEFINE(tanh, no_guard)
#undef A3D_DEFINE

// Functions that are always evaluated in IEEE double.
#define A3D_DEFINE(name, guard)                                                     \
  template <class A, core::AnyGroup<A> = 0> Ieee<core::Wider<A>> name(const A &x) { \
    core::guard(x);                                                                 \
    return core::elementary::name(core::ieee<double>(x));                           \
  }
A3D_DEFINE(tan, no_guard)
A3D_DEFINE(asin, guard_ends)
A3D_DEFINE(acos, guard_ends)
A3D_DEFINE(atan, no_guard)
A3D_DEFINE(sinh, no_guard)
A3D_DEFINE(cosh, no_guard)
#undef A3D_DEFINE

template <class A, class B, core::AnyGroup<A, B> = 0> Ieee<core::Wider<A, B>> pow(const A &a, const B &b) {
  core::Double x = core::ieee<double>(a), y = core::ieee<double>(b);
  if (y < core::binary<double>(1)) core::guard_size(a);
  return core::elementary::pow(x, y);
}

template <class A, class B, core::AnyGroup<A, B> = 0> Ieee<core::Wider<A, B>> atan2(const A &y, const B &x) {
  auto size = core::magnitude(core::operand(y)) + core::magnitude(core::operand(x));
  require(core::clears<core::max(A::floor, B::floor)>(size), PRECISION);
  require(core::clears<A::error>(y) | !core::is_negative(core::operand(x)), PRECISION);
  return core::elementary::atan2(core::ieee<double>(y), core::ieee<double>(x));
}

template <class A, class B, core::AnyGroup<A, B> = 0> Ieee<core::Wider<A, B>> hypot(const A &a, const B &b) {
  return core::elementary::hypot(core::ieee<double>(a), core::ieee<double>(b));
}

// Plain float and double, which are groups with no guards.
#define A3D_DEFINE(name)                                             \
  inline auto name(double x) { return name(Ieee<double>(x)).value; } \
  inline auto name(float x) { return name(Ieee<float>(x)).value; }
#define A3D_DEFINE_BINARY(name)                                                                 \
  inline auto name(double x, double y) { return name(Ieee<double>(x), Ieee<double>(y)).value; } \
  inline auto name(float x, float y) { return name(Ieee<float>(x), Ieee<float>(y)).value; }
#ifndef A3D_AC_TYPES
A3D_BASIC_UNARY_FUNCTIONS(A3D_DEFINE)
A3D_UNARY_FUNCTIONS(A3D_DEFINE)
A3D_BASIC_BINARY_FUNCTIONS(A3D_DEFINE_BINARY)
A3D_BINARY_FUNCTIONS(A3D_DEFINE_BINARY)
template <class Integer> Integer to_int(double x) { return to_int<Integer>(Ieee<double>(x)); }
template <class Integer> Integer to_int(float x) { return to_int<Integer>(Ieee<float>(x)); }
#endif
#undef A3D_DEFINE
#undef A3D_DEFINE_BINARY

}  // namespace a3d
