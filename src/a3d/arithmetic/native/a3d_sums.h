// Order-free sums, maxima and minima. One stands in for a variable during a loop that only adds to it:
//
//   for (...) norm += x[i] * x[i];    ->    RealSum<norm_t, ...> norm_sum(norm);
//                                           for (...) norm_sum += x[i] * x[i];
//                                           norm_sum.store(norm);
//
// All that a trip changes are integer reductions: wrapping sums, an `or` and a maximum. No trip reads them, so the
// trips may run in any order, or side by side, and give the same bits. The guards on the total wait for `store`.
#pragma once
#include "a3d_kernel.h"

namespace a3d {
namespace core {

// A wrapping sum in the format Exact<W, I>. It fills whole words, since the compiler would put a sign extension into
// the recurrence of any other width. Nothing reads the extra bits, so they take no hardware.
template <int W, int I> class Total {
 public:
  template <int W1, int I1> void add(Exact<W1, I1> term) { words = wrapping_sum(words, in_words(term)); }
  Exact<W, I> value() const { return truncate<W, I>(words); }

 private:
  static constexpr int EXTRA = -W & 63;
  template <int W1, int I1> static auto in_words(Exact<W1, I1> x) { return truncate<W + EXTRA, I + EXTRA>(x); }
  Exact<W + EXTRA, I + EXTRA> words = from_code<W + EXTRA, I + EXTRA>(0);
};

// A value alone, if it has a running error bound.
template <class A> auto without_bound(const A &x) {
  if constexpr (requires { x.get(); }) return x.get().value;
  else return x;
}

// The bits of a group's value, or of a term, as the application's double has them.
template <class A> uint64_t double_bits(const A &x) { return bits_of(ieee<double>(without_bound(x))); }

// How many bits a count from 1 to 2^Bits - 1 takes.
template <int Bits> int bit_length(uint64_t count) {
  return wide::normalised<1, 0, Bits>(from_code<Bits + 1, Bits + 1>(count)).exponent + 1;
}

}  // namespace core

// A sum in a fixed-point group. Each term passes the group's guards, and 2^TripBits of them cannot wrap.
template <class Group, int TripBits> class FixedSum;
template <int W, int I, int T, int E, int F, int L, int TripBits> class FixedSum<Fixed<W, I, T, E, F, L>, TripBits> {
  using Group = Fixed<W, I, T, E, F, L>;

 public:
  explicit FixedSum(const Group &start) { add(start.value()); }
  template <class A> void operator+=(const A &term) { add(Group(term).value()); }
  template <class A> void operator-=(const A &term) { add(-Group(term).value()); }

  void store(Group &sum) const {
    require(terms >> TripBits == 0, PRECISION);
    sum.accumulate(core::partial(total.value(), terms != 0));
  }

 private:
  core::Total<W + TripBits, I + TripBits> total;
  uint64_t terms = 0;  // those that are not zero

  template <int W1, int I1> void add(core::Exact<W1, I1> term) {
    total.add(term);
    terms += !core::is_zero(term);
  }
};

// A sum of doubles, in a fixed-point window (a short Kulisch accumulator). It raises PRECISION unless:
//
//   - the exponent e of its largest term is from Lowest to Highest, so that the window holds that term whole;
//   - fewer than 2^TripBits terms are not zero, so that the total cannot wrap.
//
// With n such terms, the window drops less than n 2^(e-52). The application rounds n times, each by up to 2^-53 of a
// partial sum. So the two differ by less than 2^(TripBits-51) of the sum of the terms' magnitudes.
//
// Where signs are mixed, that sum of magnitudes is below n 2^(e+1), and the total may be far less. Unless Digits is
// NONE, the difference must then be below 2^-Digits of the total itself.
template <class Group, int Lowest, int Highest, int TripBits, int Digits = NONE> class RealSum {
  static_assert(-900 <= Lowest && Lowest <= Highest && Highest <= 900, "the total must be a normal double");
  static constexpr int TERM_INTEGER = Highest + 2, TERM_WIDTH = TERM_INTEGER - (Lowest - 52);
  static constexpr int BIAS = 1023;
  static constexpr uint64_t SIGN = 1ull << 63, HIDDEN_BIT = 1ull << 52;

 public:
  explicit RealSum(const Group &start) {
    // From any other start, a sum that is zero is +0 in every order.
    require(core::double_bits(start) != SIGN, PRECISION);
    *this += start;
  }
  template <class A> void operator+=(const A &term) { add(core::double_bits(term)); }
  template <class A> void operator-=(const A &term) { add(core::double_bits(term) ^ SIGN); }

  void store(Group &sum) const {
    auto result = core::wide::from_fixed<53>(total.value());
    int largest = largest_field - BIAS;
    // An infinity or a NaN has the highest exponent of all.
    require((terms == 0) | ((Lowest <= largest) & (largest <= Highest)), PRECISION);
    require(terms >> TripBits == 0, PRECISION);
    if constexpr (Digits != NONE) {
      int difference = 2 * core::bit_length<TripBits>(terms) + largest - 51;
      require(!(has_positive & has_negative) | (difference <= result.exponent - Digits), PRECISION);
    }

    // The leading one, and a carry out of the rounding, each add one to the exponent field.
    uint64_t rounded = (uint64_t)(core::code_of(result.significand) + 1) >> 1;
    uint64_t size = ((uint64_t)(result.exponent + BIAS - 1) << 52) + rounded;
    uint64_t bits = core::is_zero(total.value()) ? 0 : size | (result.negative ? SIGN : 0);
    sum = Group(core::from_bits(bits));
  }

  // The exponent field of the largest term.
  int largest() const { return largest_field; }

 private:
  core::Total<TERM_WIDTH + TripBits, TERM_INTEGER + TripBits> total;
  uint64_t terms = 0;  // those that are not zero
  uint16_t largest_field = 0;
  bool has_positive = false, has_negative = false;

  void add(uint64_t bits) {
    bool is_negative = bits >> 63;
    // By halves, or the compiler would ask for an IEEE comparator.
    bool is_term = (uint32_t)(bits >> 31) | (uint32_t)bits;
    uint16_t field = bits >> 52 & 2047;
    // A subnormal gets a leading one too. It lies far below the window either way.
    int64_t size = (bits & (HIDDEN_BIT - 1)) | (is_term ? HIDDEN_BIT : 0);
    auto at_top = core::from_code<54, TERM_INTEGER>(is_negative ? -size : size);
    // A term above the window lands anywhere in it, and `store` refuses the sum.
    unsigned places = (Highest + BIAS - field) & 2047;
    places = places < TERM_WIDTH ? places : TERM_WIDTH - 1;
    total.add(core::shifted_down(core::truncate<TERM_WIDTH, TERM_INTEGER>(at_top), places));

    terms += is_term;
    largest_field = field > largest_field ? field : largest_field;
    has_positive |= is_term & !is_negative;
    has_negative |= is_term & is_negative;
  }
};

// Watches a residual over the runs of its loop in one call. It raises PRECISION unless the largest term of the last run
// is FallBits binades below the largest of all, after at most MostRuns runs. Each doubling of the runs from 8 on asks for
// four binades more: the slower an iteration converges, the further a small residual leaves it from its limit.
template <int FallBits, uint64_t MostRuns> class Convergence {
 public:
  template <class Sum> void note(const Sum &sum) {
    last = sum.largest();
    peak = last > peak ? last : peak;
    runs++;
  }
  void check() const {
    int slowness = 0;
    for (int bit = 3; MostRuns >> bit; bit++) slowness += runs >> bit != 0;
    bool has_fallen = (last == 0) | (peak - last >= FallBits + 4 * slowness);
    require(has_fallen & (runs != 0) & (runs <= MostRuns), PRECISION);
  }

 private:
  int peak = 0, last = 0;
  uint64_t runs = 0;
};

// The largest or the least of some IEEE values, with the application's own bits. It raises PRECISION in the two cases
// that depend on the order of the terms: a NaN, and a result of zero where one of them is -0.
template <class Group, bool IsLargest> class Extreme {
  using Bits = decltype(to_bits(core::without_bound(Group())));
  static constexpr bool IS_SINGLE = sizeof(Bits) == 4;
  static constexpr Bits SIGN = (Bits)1 << (8 * sizeof(Bits) - 1);
  static constexpr Bits INFINITE = IS_SINGLE ? 0xffull << 23 : 0x7ffull << 52;

 public:
  explicit Extreme(const Group &start) { offer(start); }

  template <class A> void offer(const A &term) {
    Bits bits = to_bits(core::without_bound(Group(term)));
    require((bits & ~SIGN) <= INFINITE, PRECISION);
    // With the sign turned, and the other bits too if it was set, the bits count up as the values do.
    Bits ascending = bits & SIGN ? ~bits : bits | SIGN;
    Bits rank = IsLargest ? ascending : ~ascending;
    best = rank > best ? rank : best;
    has_minus_zero |= bits == SIGN;
  }

  void store(Group &extreme) const {
    Bits ascending = IsLargest ? best : ~best;
    Bits bits = ascending & SIGN ? ascending ^ SIGN : ~ascending;
    require(!has_minus_zero | ((bits & ~SIGN) != 0), PRECISION);
    if constexpr (IS_SINGLE) extreme = Group(from_bits32(bits));
    else extreme = Group(from_bits64(bits));
  }

 private:
  Bits best = 0;
  bool has_minus_zero = false;
};
template <class Group> using Largest = Extreme<Group, true>;
template <class Group> using Least = Extreme<Group, false>;

}  // namespace a3d
