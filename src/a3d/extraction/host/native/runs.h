// Copying a field's values between the application's memory and a port. These loops are written to be vectorised.
#pragma once
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "a3d_exchange.h"

namespace a3d::host {

// Values that are evenly spaced in memory, and consecutive on their port.
struct Run {
  char *first;
  int64_t step, position, count;
};

inline void gather(const Run &run, int bytes, char *port) {
  char *to = port + run.position * bytes;
  if (run.step == bytes && run.count > 8) return (void)memcpy(to, run.first, run.count * bytes);
  with_size(bytes, [to, from = run.first, step = run.step, count = run.count](auto type) {
    for (int64_t n = 0; n < count; n++) store_element(to, n, load_element<decltype(type)>(from + n * step));
  });
}

// Writes those of up to 32 results that differ from what was sent.
template <class T> inline void scatter_group(char *to, int64_t step, const char *sent, const char *results, int count) {
  uint32_t changed = 0;
  for (int n = 0; n < count; n++) changed |= uint32_t(load_element<T>(sent, n) != load_element<T>(results, n)) << n;
  if (changed == ~0u && step == sizeof(T)) return (void)memcpy(to, results, 32 * sizeof(T));
  for (; changed; changed &= changed - 1) {
    int n = __builtin_ctz(changed);
    store_element(to + n * step, 0, load_element<T>(results, n));
  }
}

// A result is compared with what was sent, and not with its slot: a thread or a message may since have changed what the
// kernel left alone.
inline void scatter(const Run &run, int bytes, const char *sent, const char *results) {
  with_size(bytes, [=](auto type) {
    using T = decltype(type);
    auto group = [&](int64_t first, int count) {
      int64_t at = (run.position + first) * sizeof(T);
      scatter_group<T>(run.first + first * run.step, run.step, sent + at, results + at, count);
    };
    int64_t done = 0;
    for (; done + 32 <= run.count; done += 32) group(done, 32);
    group(done, run.count - done);
  });
}

// An array that the application has never touched would have two faults for each page: when it is read, and when it is
// written. This has one for all its pages, and changes no byte.
inline void make_present([[maybe_unused]] const Run &run) {
#ifdef __linux__
  constexpr uintptr_t PAGE = 4096, LEAST = 16 * PAGE;
  constexpr int POPULATE_WRITE = 23;  // Older headers lack its name, and older kernels refuse it.
  uintptr_t low = (uintptr_t(run.first) + PAGE - 1) / PAGE * PAGE, high = uintptr_t(run.first + (run.count - 1) * run.step);
  if (run.step < int64_t(PAGE) && high > low + LEAST) madvise((void *)low, (high - low) / PAGE * PAGE, POPULATE_WRITE);
#endif
}

}  // namespace a3d::host
