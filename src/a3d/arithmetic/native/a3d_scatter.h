// Scatter sums: a loop adds to the elements of a fixed-point array, wherever they are, and never reads it.
//
//                                      for (each e) f_sum.open(f, f_ledger, e);
//   for (...) f[to[k]] -= x[k];   ->   for (...) f_sum.subtract(f, f_ledger, to[k], x[k]);
//                                      for (each e) f_sum.close(f, f_ledger, e);
//                                      f_sum.settle();
//
// A trip only makes wrapping integer additions, whose results it does not read. So the trips may run in any order, and
// give the bits that they would in order.
#pragma once
#include "a3d_sums.h"

namespace a3d {

// Beside each element, a ledger adds up the magnitudes of its start and its terms, coarsely and rounded up. An Entry
// wraps where that sum reaches the group's limit. While none does, no partial sum leaves the format, in any order.
//
// The elements themselves could wrap up in one place and down in another. Entries only grow, so each wrap is a loss,
// and they add up to all that was entered only if there was none.
//
// An accumulator refuses a term below 2^L, whose error would be too large a share of it. Among millions of terms some
// always are. Here those are counted instead, and each element with an entry must be far above all of them together.
template <class Group, class Entry> class ScatterSum;
template <int W, int I, int T, int E, int F, int L, class Entry> class ScatterSum<Fixed<W, I, T, E, F, L>, Entry> {
  using Group = Fixed<W, I, T, E, F, L>;
  static constexpr int ENTRY_BITS = 8 * sizeof(Entry);
  static_assert(ENTRY_BITS <= 32 && Entry(-1) > 0);
  // Then terms of zero are not entered, so that an empty entry tells a true zero from one that terms cancelled to.
  static constexpr bool WATCHES_ZEROS = T & TRUE_ZERO;
  // The errors of tiny terms then add a 64th to an element's bound.
  static constexpr int ABOVE_TINY = 6;

 public:
  // The count is of all the array's loops in the call so far, so an element's last loop answers for the earlier ones.
  explicit ScatterSum(uint64_t &tiny_terms) : tiny_terms(tiny_terms) {}

  // An element that the host could not convert gets a full entry, so it fails the call once it is given a term.
  void open(const Group *array, Entry *ledger, int index) {
    Entry start = units(array[index].code);
    ledger[index] = start;
    full_entries += start == Entry(-1);
    balance.add(whole(start));
  }

  template <class A> void add(Group *array, Entry *ledger, int64_t index, const A &term) {
    int64_t code = rounded(term);
    enter(ledger[index], code);
    array[index].code = (uint64_t)array[index].code + code;
  }
  template <class A> void subtract(Group *array, Entry *ledger, int64_t index, const A &term) {
    int64_t code = rounded(term);
    enter(ledger[index], code);
    array[index].code = (uint64_t)array[index].code - code;
  }

  void close(const Group *array, const Entry *ledger, int index) {
    Entry entry = ledger[index];
    balance.add(-whole(entry));
    if constexpr (WATCHES_ZEROS) require((array[index].code != 0) | (entry == 0), PRECISION);
    if constexpr (L != NONE) {
      constexpr int shift = core::min(core::max(L + W - I + ABOVE_TINY, 0), 63);
      int64_t code = array[index].code;
      require(((uint64_t)((code ^ code >> 63) >> shift) >= tiny_terms) | (entry == 0), PRECISION);
    }
  }

  void settle() const {
    require(core::is_zero(balance.value()), OVERFLOW);
    // A term that was not entered may have met an element without a value, such as a -0 that it would make +0.
    if constexpr (WATCHES_ZEROS) require((zero_terms == 0) | (full_entries == 0), OVERFLOW);
  }

 private:
  // What was entered, less what was found again. It has room for more terms than any call has time for.
  core::Total<ENTRY_BITS + 64, ENTRY_BITS + 64> balance;
  uint64_t zero_terms = 0, &tiny_terms;
  uint32_t full_entries = 0;

  template <class A> int64_t rounded(const A &term) {
    Fixed<W, I, T, E, F, NONE> unguarded(term);
    auto value = core::from_code<W, I>(unguarded.code);
    tiny_terms += !(core::clears<L>(value) | core::is_zero(value));
    return unguarded.code;
  }

  // A magnitude is at most one unit more than this.
  static Entry units(int64_t code) {
    int64_t at_top = (uint64_t)code << (64 - W);
    return (at_top ^ at_top >> 63) >> (63 - ENTRY_BITS);
  }
  static auto whole(int64_t count) { return core::from_code<ENTRY_BITS + 2, ENTRY_BITS + 2>(count); }

  void enter(Entry &entry, int64_t term) {
    // One unit rounds the term up. The other covers the start's rounding, and keeps a sum off the limit itself.
    int64_t size = WATCHES_ZEROS && term == 0 ? 0 : (int64_t)units(term) + 2;
    zero_terms += term == 0;
    entry += (Entry)size;
    balance.add(whole(size));
  }
};

// An array that only ever held zero is only checked.
template <class Entry> class ScatterSum<Zero, Entry> {
 public:
  explicit ScatterSum(uint64_t &) {}
  void open(const Zero *, Entry *, int) {}
  template <class A> void add(const Zero *array, Entry *, int64_t index, const A &term) {
    Zero element = array[index];
    element += term;
  }
  template <class A> void subtract(const Zero *array, Entry *, int64_t index, const A &term) {
    Zero element = array[index];
    element -= term;
  }
  void close(const Zero *, const Entry *, int) {}
  void settle() const {}
};

// A total that is kept beside a scatter. Most calls may not want it, and leave anything in its variable. So that is
// only read if the loop has added to it.
template <class Group, int TripBits> class SideSum {
 public:
  explicit SideSum(const Group &) {}
  template <class A> void operator+=(const A &term) { total += term, uses++; }
  template <class A> void operator-=(const A &term) { total -= term, uses++; }

  void store(Group &sum) {
    if (!uses) return;
    total += sum;
    total.store(sum);
  }

 private:
  FixedSum<Group, TripBits> total{Group(0.0)};
  uint64_t uses = 0;  // The compiler would turn a flag into a choice, which is no reduction.
};

// Its terms must be zero, and its start too.
template <int TripBits> class SideSum<Zero, TripBits> {
 public:
  explicit SideSum(const Zero &) {}
  template <class A> void operator+=(const A &term) {
    Zero sum(0.0);
    sum += term, uses++;
  }
  template <class A> void operator-=(const A &term) {
    Zero sum(0.0);
    sum -= term, uses++;
  }

  void store(const Zero &sum) const {
    if (uses) sum.value();
  }

 private:
  uint64_t uses = 0;
};

}  // namespace a3d
