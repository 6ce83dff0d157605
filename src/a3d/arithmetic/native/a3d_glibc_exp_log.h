// Exponentials, logarithms and powers with glibc's bits; see a3d_glibc.h.
// Each is Tang's method: a table takes the argument's leading bits, and a short polynomial the rest.
// Those on floats work in double and round once.
#pragma once
#include "a3d_glibc_tables.h"
#include "a3d_ieee_math.h"

namespace a3d::core::glibc {

using Single = Binary<float>;
using elementary::by_type;
using elementary::number;

template <class From> Double as_double(From x) { return binary<double>(x); }
template <class R> R narrowed(Double x) {
  if constexpr (__is_same(R, Double)) return x;
  else return binary<float>(x);
}
template <class R> R infinity() { return number<R>(__builtin_inf()); }
template <class R> R negated_if(bool negate, R x) { return negate ? -x : x; }
template <class R> void require_number(R x) { require(x == x, PRECISION); }

template <class A, class B, class C> Double fma(A a, B b, C c) { return fused(as_double(a), as_double(b), as_double(c)); }

// x * 2^places, where that is a normal double.
inline Double times_power(Double x, int64_t places) { return from_bits(bits_of(x) + ((uint64_t)places << 52)); }

// A whole number of steps, found by adding a constant whose last place is one step.
struct Steps {
  int32_t count;
  Double value;

  Steps(Double sum, double constant) : count(bits_of(sum)), value(sum - as_double(constant)) {}
};

// 2^(steps / 128 + octaves), rounded.
inline Double table_power(int32_t steps, int octaves = 0) {
  return times_power(from_bits(1023ull << 52 | EXP_FRACTION[steps & 127]), (steps >> 7) + octaves);
}

// (head + tail) / 2^1022 for a sum below 1. Adding 1 rounds at the last place of a subnormal, so this rounds once.
inline Double subnormal_sum(Double head, Double tail) {
  Double one = as_double(1.0), sum = head + tail, raised = one + sum;
  Double lost = one - raised + sum + (head - sum + tail);
  return from_bits(bits_of(raised + lost) - bits_of(one));
}

// 2^(steps / 128) (1 + excess), for an exponential of x. From 512 on it is computed nearer to 1 and then scaled.
template <bool IsFused> Double exponential(Double x, int32_t steps, Double excess, double limit) {
  bool is_high = x >= as_double(512.0), is_low = x <= as_double(-512.0);
  Double scale = table_power(steps, is_high ? -1009 : is_low ? 1022 : 0);
  Double increase = scale * excess, sum = scale + increase;
  if (IsFused && !is_low) sum = fma(scale, excess, scale);

  Double result = sum * as_double(is_high ? 0x1p1009 : is_low ? 0x1p-1022 : 1.0);
  if (is_low & (sum < as_double(1.0))) result = subnormal_sum(scale, increase);
  return x >= as_double(limit) ? infinity<Double>() : x <= as_double(-limit) ? as_double(0.0) : result;
}

// exp(x), or exp(x + tail) with a tail below x's last place.
template <bool HasTail> Double exp_of(Double x, Double tail) {
  Steps steps(fma(x, 0x1.71547652b82fep7, 0x1.8p52), 0x1.8p52);
  Double r = fma(steps.value, -0x1.cf79abc9e3b3ap-47, fma(steps.value, -0x1.62e42fefap-8, x));
  if (HasTail) r = r + tail;

  Double square = r * r;
  Double linear = r + as_double(EXP_TAIL[steps.count & 127]);
  Double low = fma(square, fma(r, 0x1.555555555543cp-3, 0x1.ffffffffffdbdp-2), linear);
  Double excess = fma(square * square, fma(r, 0x1.1111167a4d017p-7, 0x1.55555cf172b91p-5), low);
  return exponential<true>(x, steps.count, excess, 1024);
}

inline Double exp(Double x) { return require_number(x), exp_of<false>(x, x); }

// glibc builds this one without fused operations.
inline Double exp2(Double x) {
  require_number(x);
  Steps steps(x + as_double(0x1.8p45), 0x1.8p45);
  Double r = x - steps.value, square = r * r;
  Double linear = as_double(EXP_TAIL[steps.count & 127]) + r * as_double(0x1.62e42fefa39efp-1);
  Double middle = as_double(0x1.ebfbdff82c424p-3) + r * as_double(0x1.c6b08d70cf4b5p-5);
  Double high = as_double(0x1.3b2abd24650ccp-7) + r * as_double(0x1.5d7e09b4e3a84p-10);
  return exponential<false>(x, steps.count, linear + square * middle + square * square * high, 1100);
}

// 2^(steps / 32 + r), for an exponential of x. Beyond 200, any such float has overflowed or vanished.
inline Single float_exponential(Double x, int32_t steps, Double r) {
  Double high = fma(r, 0x1.c6af84b912394p-5, 0x1.ebfce50fac4f3p-3);
  Double result = fma(high, r * r, fma(r, 0x1.62e42ff0c52d6p-1, 1.0)) * table_power((uint32_t)steps << 2);
  if (fabs(x) > as_double(200.0)) result = x > as_double(0.0) ? infinity<Double>() : as_double(0.0);
  return binary<float>(result);
}

inline Single float_exp2(Double x) {
  Steps steps(x + as_double(0x1.8p47), 0x1.8p47);
  return float_exponential(x, steps.count, x - steps.value);
}

inline Single exp2(Single x) { return require_number(x), float_exp2(as_double(x)); }

inline Single exp(Single x) {
  require_number(x);
  constexpr double LOG2_E = 0x1.71547652b82fep0;
  Steps steps(fma(x, LOG2_E, 0x1.8p47), 0x1.8p47);
  return float_exponential(as_double(x), steps.count, fma(x, LOG2_E, -steps.value));
}

// |x| = 2^octaves * rest, where the rest is in the octave from `least` on, and in one of that octave's equal pieces.
template <int PieceBits> struct Split {
  Double octaves, rest;
  int piece;
  bool is_zero, is_infinite;

  template <class R> Split(R x, double least) {
    auto parts = wide::unpack(x);
    is_zero = wide::vanishes(parts), is_infinite = wide::is_infinite(parts);
    // The bits that |x| would have if no double were subnormal. The leading one adds one to the exponent.
    uint64_t bits = ((uint64_t)(parts.exponent + 1022) << 52) + code_of(cut<52>(parts.significand));
    int64_t offset = bits - bits_of(as_double(least));
    piece = offset >> (52 - PieceBits) & ((1 << PieceBits) - 1);
    octaves = as_double((int)(offset >> 52));
    rest = from_bits(bits - (offset & ~0ull << 52));
  }

  // The logarithm of x, given what it is if x is no pole.
  template <class R> R or_pole(R x, R logarithm) const {
    require(x >= number<R>(0), PRECISION);
    return is_zero ? -infinity<R>() : is_infinite ? x : logarithm;
  }
};

constexpr double LN2_HEAD = 0x1.62e42fefa38p-1, LN2_TAIL = 0x1.ef35793c7673p-45;

// log(1 + r) for r within about 1/16 of zero, where the table's terms would cancel.
inline Double log_near_one(Double r) {
  Double square = r * r, cube = r * square;
  auto three_terms = [&](double a, double b, double c) { return fma(square, c, fma(r, b, a)); };
  Double series = three_terms(0x1.c7184282ad6cap-4, -0x1.999eb43b068ffp-4, 0x1.78182f7afd085p-4);
  series = fma(cube, -0x1.5521375d145cdp-4, series);
  series = fma(cube, series, three_terms(-0x1.55555556745a7p-3, 0x1.24924a344de3p-3, -0x1.fffffa4423d65p-4));
  series = fma(cube, series, three_terms(0x1.5555555555577p-2, -0x1.ffffffffffdcbp-3, 0x1.999999995dd0cp-3));

  // r - r^2 / 2 in two parts, from Veltkamp's splitting of r.
  Double upper = fma(r, -0x1p27, fma(r, 0x1p27, r)), lower = r - upper;
  Double head = fma(upper * upper, -0.5, r);
  Double lost = fma(upper * upper, -0.5, r - head);
  Double tail = fma(as_double(-0.5) * lower, r + upper, lost);
  return head + fma(cube, series, tail);
}

inline Double log(Double x) {
  Split<7> split(x, 0x1.6p-1);
  if ((x >= as_double(0x1.ep-1)) & (x < as_double(0x1.109p0))) return log_near_one(x - as_double(1.0));

  Double r = fma(split.rest, LOG_INVERSE[split.piece], -1.0), square = r * r;
  Double base = fma(split.octaves, LN2_HEAD, LOG_VALUE[split.piece]), head = base + r;
  Double tail = fma(square, -0x1.0000000000001p-1, fma(split.octaves, LN2_TAIL, base - head + r));
  Double high = fma(r, -0x1.55575e506c89fp-3, 0x1.999b324f10111p-3);
  Double series = fma(square, high, fma(r, -0x1.fffffffeb459p-3, 0x1.555555551305bp-2));
  return split.or_pole(x, fma(r * square, series, tail) + head);
}

inline Single log(Single x) {
  Split<4> split(x, 0x1.66p-1);
  Double r = fma(split.rest, FLOAT_INVERSE[split.piece], -1.0), square = r * r;
  Double base = fma(split.octaves, 0x1.62e42fefa39efp-1, FLOAT_LOG[split.piece]);
  Double series = fma(square, -0x1.00ea348b88334p-2, fma(r, 0x1.5575b0be00b6ap-2, -0x1.ffffef20a4123p-2));
  return split.or_pole(x, binary<float>(fma(square, series, base + r)));
}

// |x|^y for finite operands and an x that is not zero. The logarithm is kept in two parts.
inline Double power_of_size(Double x, Double y) {
  Split<7> split(x, 0x1.69555p-1);
  Double r = fma(split.rest, POW_INVERSE[split.piece], -1.0);
  Double base = fma(split.octaves, LN2_HEAD, POW_HEAD[split.piece]), linear = base + r;
  Double minus_half_r = r * as_double(-0.5), second = r * minus_half_r, quadratic = linear + second;

  Double lost = fma(split.octaves, LN2_TAIL, POW_TAIL[split.piece]) + (base - linear + r);
  lost = lost + fma(r, minus_half_r, -second) + (linear - quadratic + second);
  Double series = fma(r, 0x1.0002b8b263fc3p0, -0x1.2495b9b4845e9p0);
  series = fma(second, series, fma(r, -0x1.555555529a47ap-1, 0x1.999999959554ep-1));
  series = fma(second, series, fma(r, 0x1.0000000000006p-1, -0x1.555555555556p-1));
  Double rest = fma(r * second, series, lost);

  Double head = quadratic + rest, tail = quadratic - head + rest;
  Double product = y * head;
  return exp_of<true>(product, fma(y, tail, fma(y, head, -product)));
}

inline Single power_of_size(Single x, Single y) {
  Split<4> split(x, 0x1.66p-1);
  Double r = fma(split.rest, FLOAT_INVERSE[split.piece], -1.0), square = r * r;
  Double linear = fma(r, 0x1.71547652ab82bp0, split.octaves + as_double(FLOAT_LOG2[split.piece]));
  Double cubic = fma(square, fma(r, 0x1.ec70a6ca7baddp-2, -0x1.7154748bef6c8p-1), linear);
  Double product = as_double(y) * fma(square * square, fma(r, 0x1.27616c9496e0bp-2, -0x1.71969a075c67ap-2), cubic);
  return product > as_double(0x1.fffffffd1d571p6) ? infinity<Single>() : float_exp2(product);
}

template <class R> R pow(R x, R y) {
  auto base = wide::unpack(x), exponent = wide::unpack(y);
  wide::Parity parity(exponent);
  bool is_pole = wide::vanishes(base) | wide::is_infinite(base);
  require(!base.negative | parity.is_whole | is_pole, PRECISION);

  R zero = number<R>(0), one = number<R>(1), size = power_of_size(x, y);
  if (is_pole | wide::is_infinite(exponent)) size = (fabs(x) > one) == (y > zero) ? infinity<R>() : zero;
  if ((y == zero) | (fabs(x) == one)) size = one;
  return negated_if(base.negative & parity.is_odd, size);
}

}  // namespace a3d::core::glibc
