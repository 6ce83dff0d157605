// Stands in for the accumulators of a3d_sums.h. It adds as the application does, and measures each run of the loop.
#pragma once
#include "probe.h"

namespace a3d::probe {

// probe.py has the same fields, and says what they mean.
struct SumState {
  double runs, trips, most_trips, lowest, highest, last, lost;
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
    double exponent = state.last = __builtin_logb(largest);
    if (!terms) return;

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

// probe.py has these fields too.
struct ScatterState {
  double runs, trips, swept, magnitudes;
};

inline ScatterState scatter_states[A3D_SCATTERS + 1];

// The same for ScatterSum of a3d_scatter.h. It reads values directly, which the probe does not count as a use.
template <int Id> class ScatterWatch {
 public:
  explicit ScatterWatch(uint64_t &) {}
  template <class Group> void open(const Group *array, double *ledger, int index) {
    ledger[index] = __builtin_fabs(array[index].value);
    state.swept++;
  }
  template <class Group, Real A> void add(Group *array, double *ledger, int64_t index, const A &term) {
    enter(array[index], ledger[index], term.get());
  }
  template <class Group, Real A> void subtract(Group *array, double *ledger, int64_t index, const A &term) {
    enter(array[index], ledger[index], -term);
  }
  template <class Group> void close(const Group *, const double *, int) {}
  void settle() const { state.runs++; }

 private:
  static constexpr ScatterState &state = scatter_states[Id];

  template <class Group, class Term> void enter(Group &element, double &entry, Term term) {
    state.trips++;
    entry += __builtin_fabs(term.value);
    state.magnitudes = __builtin_fmax(state.magnitudes, entry);
    element.accumulate(term);
  }
};

}  // namespace a3d::probe

// Readies a run.
extern "C" __attribute__((visibility("default"))) a3d::probe::SumState *a3d_probe_sums() {
  using namespace a3d::probe;
  for (SumState &state : sum_states) state = {.lowest = __builtin_inf(), .highest = -__builtin_inf()};
  return sum_states;
}

extern "C" __attribute__((visibility("default"))) a3d::probe::ScatterState *a3d_probe_scatters() {
  using namespace a3d::probe;
  for (ScatterState &state : scatter_states) state = {};
  return scatter_states;
}
