// Stands in for the accumulators of a3d_sums.h. It adds as the application does, and measures each run of the loop.
#pragma once
#include "probe.h"

namespace a3d::probe {

// probe.py has the same fields, and says what they mean.
struct SumState {
  double runs, trips, most_trips, lowest, highest, lost;
};

inline SumState sum_states[A3D_SUMS + 1];

template <int Id, class Group> class Watch {
 public:
  explicit Watch(Group &sum) : sum(sum) { note(sum.value); }
  template <Real A> void operator+=(const A &term) { add(term.get()); }
  template <Real A> void operator-=(const A &term) { add(-term); }

  void store(Group &) const {
    SumState &state = sum_states[Id];
    state.runs++;
    state.trips += trips;
    state.most_trips = __builtin_fmax(state.most_trips, trips);
    if (!terms) return;

    double exponent = __builtin_logb(largest);
    state.lowest = __builtin_fmin(state.lowest, exponent);
    state.highest = __builtin_fmax(state.highest, exponent);
    int bit_length = 64 - __builtin_clzll(terms);
    if (has_positive && has_negative)
      state.lost = __builtin_fmax(state.lost, 2 * bit_length + exponent - __builtin_logb(sum.value));
  }

 private:
  Group &sum;
  uint64_t trips = 0, terms = 0;
  double largest = 0;
  bool has_positive = false, has_negative = false;

  template <class Term> void add(Term term) {
    trips++;
    note(term.value);
    sum.accumulate(term);
  }
  void note(double term) {
    terms += term != 0;
    double size = term == term ? __builtin_fabs(term) : __builtin_inf();
    if (size > largest) largest = size;
    has_positive |= term > 0;
    has_negative |= term < 0;
  }
};

}  // namespace a3d::probe

// Readies a run.
extern "C" __attribute__((visibility("default"))) a3d::probe::SumState *a3d_probe_sums() {
  using namespace a3d::probe;
  for (SumState &state : sum_states) state = {.lowest = __builtin_inf(), .highest = -__builtin_inf()};
  return sum_states;
}
