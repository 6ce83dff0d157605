// Stands in for the number types during the search, so that one compilation serves every choice of formats.
//
// Each value is computed twice: as the application does, and in the formats on trial. Decisions follow the
// application's value, so both take the same path and can be compared at every step. probe.py drives this.
#pragma once
#include <stdio.h>
#include <stdlib.h>

namespace a3d::probe {

// A row of `Probe.states`.
struct State {
  double step;        // 0 for no rounding
  double mantissa;    // its bits, in a Float
  double ieee_bytes;  // 0 for fixed point
  double shift;       // moves the rounding grid by part of a step, so that no value fits by luck
  double error;       // the largest difference from the application's value
  double largest;     // -1 until the group is used
  double finest;      // the lowest bit set in any value
};

enum Kind { ASSIGN, DECIDE, DIVISOR };
enum Flags { ADDS = 1, ROUNDS = 2, MATH = 4, WHOLE = 8, SELECTS = 16 };

// All statements of one shape on the same groups. An operand that is not merely added or copied is written ~group.
struct Site {
  Site *next;
  int kind, target, flags, size;
  const int *operands;
  uint64_t *distances;  // a count for each exponent field of a double
};

inline State states[A3D_GROUPS];
inline Site *sites;
inline bool observing;
inline uint64_t work, work_limit;

template <Kind K, int Target, int F, int... G> Site *add_site() {
  static const int operands[] = {G..., 0};
  static Site site = {sites, K, Target, F, sizeof...(G), operands, (uint64_t *)calloc(2048, 8)};
  return sites = &site;
}
template <Kind K, int Target, int F, int... G> inline Site *site = add_site<K, Target, F, G...>();

[[gnu::noinline]] inline void count(Site *site, double distance) {
  site->distances[__builtin_bit_cast(uint64_t, distance) >> 52 & 2047]++;
  require(++work < work_limit, TIMEOUT);
}

[[gnu::noinline]] inline void observe(State &state, double value) {
  double size = value == value ? __builtin_fabs(value) : __builtin_inf();
  if (size > state.largest) state.largest = size;
  uint64_t bits = __builtin_bit_cast(uint64_t, size);
  double lowest = bits << 12 ? size - __builtin_bit_cast(double, bits & (bits - 1)) : size;
  if (lowest > 0 && lowest < state.finest) state.finest = lowest;
}

// Rounds to odd at so many bits with the sign, or not at all for 0.
inline double shortened(double x, int mantissa) {
  if (!mantissa || mantissa > 53) return x;
  uint64_t bits = __builtin_bit_cast(uint64_t, x), last = 1ull << (54 - mantissa);
  return __builtin_bit_cast(double, bits % last ? (bits & -last) | last : bits);
}

[[gnu::noinline]] inline double store(State &state, double reference, double trial, bool inexact) {
  if (observing) observe(state, reference);
  double binade = __builtin_bit_cast(double, __builtin_bit_cast(uint64_t, trial) & 2047ull << 52);
  double step = state.mantissa ? binade / (1ll << (int)(state.mantissa - 2)) : state.step;
  if (state.ieee_bytes == 4) {
    trial = (float)trial;
  } else if (double steps = step ? trial / step : 0; steps && __builtin_fabs(steps) < 0x1p52) {
    int64_t code = (int64_t)(steps += state.shift);
    if (code != steps || inexact) trial = (((code - (steps < code)) | 1) - state.shift) * step;
  }
  double error = __builtin_fabs(trial - reference);
  if (error > state.error) state.error = error;
  if (trial != trial && reference == reference) state.error = __builtin_inf();
  return trial;
}

// An expression on the groups G, whose type in the application is T.
template <class T, int F, int... G> struct Value {
  T reference;
  double trial;
  int ieee_bytes, mantissa = 0;

  Value get() const { return *this; }
  template <int More> auto mixed(T reference, double trial) const {
    if (mantissa && !ieee_bytes) trial = shortened(trial, mantissa + 2);
    return Value<T, F | More, (G < 0 ? G : ~G)...>{reference, ieee_bytes == 4 ? (float)trial : trial, ieee_bytes};
  }
  // A fixed-point operand of a floating product or quotient is shortened first.
  template <class Other> Value beside(Other other) const {
    bool shorten = other.mantissa && !mantissa && !ieee_bytes;
    return {reference, shorten ? shortened(trial, other.mantissa + 1) : trial, ieee_bytes, mantissa};
  }
  template <Kind K> void note(double distance) const {
    if (observing) count(site<K, -1, 0, G...>, distance);
  }
};

template <class A> concept Real = requires(A a) { a.get().trial; };

template <int Id, class T> struct Group {
  double reference, trial;

  Group() = default;
  Group(const Group &x) { *this = x; }
  Group &operator=(const Group &x) { return reference = x.get().reference, trial = x.trial, *this; }
  template <class A> Group(const A &x) {
    if constexpr (Real<A>) set(x.get());
    else if constexpr (__is_floating_point(A)) set(Value<A, 0>{x, x, 0});
    else set(Value<A, WHOLE>{x, (double)x, 0});
  }
  Value<T, 0, Id> get() const {
    if (observing) observe(states[Id], reference);
    return {(T)reference, trial, (int)states[Id].ieee_bytes, (int)states[Id].mantissa};
  }

 private:
  template <class U, int F, int... G> void set(Value<U, F, G...> x) {
    if (observing) count(site<ASSIGN, Id, F, G...>, 0);
    reference = (T)x.reference;
    trial = store(states[Id], reference, x.trial, F & ROUNDS && !x.ieee_bytes);
  }
};

template <int More, class A, int FA, int... GA, class B, int FB, int... GB, class Op>
auto apply(Value<A, FA, GA...> a, Value<B, FB, GB...> b, Op op) {
  int bytes = core::max(a.ieee_bytes, b.ieee_bytes);
  using T = decltype(A() + B());
  double trial = bytes == 4 ? op((float)a.trial, (float)b.trial) : op(a.trial, b.trial);
  return Value<T, FA | FB | More, GA..., GB...>{op((T)a.reference, (T)b.reference), trial, bytes,
                                                core::max(a.mantissa, b.mantissa)};
}
template <int More, class A, class B, class Op> auto multiply(A a, B b, Op op) {
  auto x = apply<0>(a.beside(b), b.beside(a), op);
  return x.template mixed<More>(x.reference, x.trial);
}

#define A3D_LAMBDA(op) [](auto x, auto y) { return x op y; }
template <Real A, Real B> auto operator+(const A &a, const B &b) {
  return apply<ADDS>(a.get(), b.get(), A3D_LAMBDA(+));
}
template <Real A, Real B> auto operator-(const A &a, const B &b) {
  return apply<ADDS>(a.get(), b.get(), A3D_LAMBDA(-));
}
template <Real A, Real B> auto operator*(const A &a, const B &b) {
  return multiply<0>(a.get(), b.get(), A3D_LAMBDA(*));
}
template <Real A, Real B> auto operator/(const A &a, const B &b) {
  b.get().template note<DIVISOR>(b.reference);
  return multiply<ROUNDS>(a.get(), b.get(), A3D_LAMBDA(/));
}
#undef A3D_LAMBDA

template <Real A> auto operator-(const A &a) {
  auto x = a.get();
  return x.reference = -x.reference, x.trial = -x.trial, x;
}

template <class V> constexpr bool rounds = false;
template <class T, int F, int... G> constexpr bool rounds<Value<T, F, G...>> = F & ROUNDS;

// A quotient or a math call on the right is given the format of the left, which must have room for it.
#define A3D_DEFINE(op)                                                                             \
  template <int Id, class T, Real B> Group<Id, T> &operator op##=(Group<Id, T> & a, const B & b) { \
    auto right = b.get();                                                                          \
    if (rounds<B> && !right.ieee_bytes && !states[Id].ieee_bytes)                                  \
      right.trial = store(states[Id], right.reference, right.trial, true);                         \
    else if (rounds<B> && observing)                                                               \
      observe(states[Id], right.reference);                                                        \
    return a = a op right;                                                                         \
  }
A3D_DEFINE(+) A3D_DEFINE(-) A3D_DEFINE(*)
#undef A3D_DEFINE
template <int Id, class T, Real B> Group<Id, T> &operator/=(Group<Id, T> &a, const B &b) { return a = a / b; }

#define A3D_DEFINE(op)                                                 \
  template <Real A, Real B> bool operator op(const A &a, const B &b) { \
    (a - b).template note<DECIDE>(a.reference - b.reference);          \
    return a.reference op b.reference;                                 \
  }
A3D_DEFINE(<) A3D_DEFINE(<=) A3D_DEFINE(>) A3D_DEFINE(>=) A3D_DEFINE(==) A3D_DEFINE(!=)
#undef A3D_DEFINE

inline double to_whole(double x) { return x - __builtin_rint(x); }
inline double to_whole_but_zero(double x) { return __builtin_fabs(x) < 0.5 ? 0.5 : to_whole(x); }
inline double to_half(double x) { return to_whole(x + 0.5); }

// The hardware's elementary functions differ from the C library's in their last bits.
inline double approximately(double x) { return x * (1 + 0x1p-49); }

}  // namespace a3d::probe

namespace a3d {

#define A3D_DEFINE(name, distance)                                                  \
  template <probe::Real A> auto name(const A &a) {                                  \
    auto x = a.get();                                                               \
    x.template note<probe::DECIDE>(probe::distance(x.reference));                   \
    auto whole = libm::name(x.reference);                                           \
    return probe::Value<decltype(whole), probe::WHOLE>{whole, whole, x.ieee_bytes}; \
  }
A3D_DEFINE(floor, to_whole)
A3D_DEFINE(ceil, to_whole)
A3D_DEFINE(trunc, to_whole_but_zero)
A3D_DEFINE(round, to_half)
A3D_DEFINE(rint, to_half)
#undef A3D_DEFINE

template <class Integer, probe::Real A> Integer to_int(const A &a) {
  auto x = a.get();
  x.template note<probe::DECIDE>(__is_same(Integer, bool) ? x.reference : probe::to_whole_but_zero(x.reference));
  return to_int<Integer>(x.reference);
}

template <probe::Real A> bool is_nan(const A &a) { return libm::is_nan(a.get().reference); }

template <probe::Real A> auto fabs(const A &a) {
  auto x = a.get();
  return x.reference = libm::fabs(x.reference), x.trial = libm::fabs(x.trial), x;
}

// A root is less sensitive to a small argument than a quotient is.
template <probe::Real A> auto sqrt(const A &a) {
  auto x = a.get();
  if (x.reference) x.template note<probe::DIVISOR>(x.reference / 16);
  return x.template mixed<probe::ROUNDS>(libm::sqrt(x.reference), libm::sqrt(x.trial));
}

// `pole` is the argument's distance from where the function's slope has no bound.
#define A3D_DEFINE(name, has_pole, pole)                                                             \
  template <probe::Real A> auto name(const A &a) {                                                   \
    auto x = a.get();                                                                                \
    if constexpr (has_pole) x.template note<probe::DIVISOR>(pole);                                   \
    return x.template mixed<probe::ROUNDS | probe::MATH>(libm::name(x.reference),                    \
                                                         probe::approximately(libm::name(x.trial))); \
  }
#define A3D_SMOOTH(name) A3D_DEFINE(name, false, 0)
A3D_SMOOTH(sin) A3D_SMOOTH(cos) A3D_SMOOTH(tan) A3D_SMOOTH(atan) A3D_SMOOTH(exp) A3D_SMOOTH(exp2)
A3D_SMOOTH(sinh) A3D_SMOOTH(cosh) A3D_SMOOTH(tanh) A3D_SMOOTH(expm1) A3D_SMOOTH(asinh)
A3D_SMOOTH(erf) A3D_SMOOTH(erfc)
A3D_DEFINE(cbrt, true, x.reference ? x.reference : 1)
A3D_DEFINE(log1p, true, 1 + x.reference)
A3D_DEFINE(acosh, true, x.reference - 1)
A3D_DEFINE(atanh, true, 1 - libm::fabs(x.reference))
A3D_DEFINE(log, true, x.reference)
A3D_DEFINE(log2, true, x.reference)
A3D_DEFINE(log10, true, x.reference)
A3D_DEFINE(asin, true, 1 - libm::fabs(x.reference))
A3D_DEFINE(acos, true, 1 - libm::fabs(x.reference))
#undef A3D_SMOOTH
#undef A3D_DEFINE

#define A3D_CALL(name, flags) probe::apply<flags>(a.get(), b.get(), [](auto x, auto y) { return libm::name(x, y); })
template <probe::Real A, probe::Real B> auto fmin(const A &a, const B &b) { return A3D_CALL(fmin, probe::SELECTS); }
template <probe::Real A, probe::Real B> auto fmax(const A &a, const B &b) { return A3D_CALL(fmax, probe::SELECTS); }
template <probe::Real A, probe::Real B> auto copysign(const A &a, const B &b) {
  b.get().template note<probe::DECIDE>(b.reference);
  auto result = A3D_CALL(copysign, probe::SELECTS);
  return result.trial = libm::copysign(result.trial, b.reference), result;
}

#define A3D_DEFINE(name, notes)                                                                       \
  template <probe::Real A, probe::Real B> auto name(const A &a, const B &b) {                         \
    notes;                                                                                            \
    auto x = A3D_CALL(name, 0);                                                                       \
    return x.template mixed<probe::ROUNDS | probe::MATH>(x.reference, probe::approximately(x.trial)); \
  }
A3D_DEFINE(hypot, )
A3D_DEFINE(pow, if (b.reference < 1 && a.reference) a.get().template note<probe::DIVISOR>(a.reference))
A3D_DEFINE(atan2, (a - b).template note<probe::DIVISOR>(libm::fabs(a.reference) + libm::fabs(b.reference));
           if (b.reference < 0) a.get().template note<probe::DECIDE>(a.reference))
#undef A3D_DEFINE
#undef A3D_CALL

}  // namespace a3d

#pragma GCC visibility push(default)

// Readies a run. With a limit on its work, the run is observed.
extern "C" a3d::probe::State *a3d_probe_prepare(uint64_t work_limit) {
  using namespace a3d::probe;
  observing = work_limit, work = 0, a3d::probe::work_limit = work_limit;
  for (Site *site = sites; site && observing; site = site->next) __builtin_memset(site->distances, 0, 2048 * 8);
  return states;
}

// What the last observed run saw at every site, as JSON.
extern "C" const char *a3d_probe_sites() {
  static char *text;
  static size_t size;
  free(text);
  FILE *out = open_memstream(&text, &size);
  fputs("[", out);
  for (a3d::probe::Site *site = a3d::probe::sites; site; site = site->next) {
    fprintf(out, "[%d, %d, %d, [", site->kind, site->target, site->flags);
    for (int i = 0; i < site->size; i++) fprintf(out, i ? ", %d" : "%d", site->operands[i]);
    fputs("], [", out);
    for (int bin = 0, printed = 0; bin < 2048; bin++)
      if (site->distances[bin]) fprintf(out, "%s[%d, %lu]", printed++ ? ", " : "", bin, site->distances[bin]);
    fputs(site->next ? "]]," : "]]", out);
  }
  fputs("]", out);
  fclose(out);
  return text;
}

#pragma GCC visibility pop
