// Copying a field's values between the application's memory and a port. These loops are written to be vectorised.
#pragma once
#include "a3d_buffer.h"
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

// The same for a plain array and a port that is new, and so all zeros. An array for results often starts with zeros too,
// and those pages of the port then need no memory.
inline void gather_into_zeros(const Run &run, char *port) {
  char *to = port + run.position * run.step;
  size_t bytes = run.count * run.step, copied = 0;
  auto copy_up_to = [&](size_t end) {
    prefault(to + copied, end - copied, TO_WRITE);
    memcpy(to + copied, run.first + copied, end - copied);
  };
  for (size_t at = -uintptr_t(to) % PAGE; at + PAGE <= bytes; at += PAGE) {
    const char *page = run.first + at;
    if (!*page && !memcmp(page, page + 1, PAGE - 1)) copy_up_to(at), copied = at + PAGE;
  }
  copy_up_to(bytes);
  prefault(to, bytes, TO_READ);
}

// Writes those of up to 32 results that differ from what was sent.
template <class T> inline void scatter_group(char *to, int64_t step, const char *sent, const char *results, int count) {
  uint32_t changed = 0;
  for (int n = 0; n < count; n++) changed |= uint32_t(load_element<T>(sent, n) != load_element<T>(results, n)) << n;
  if (changed == ~0u && step == sizeof(T)) return (void)memcpy(to, results, 32 * sizeof(T));
  if (changed == ~0u) {
    for (int n = 0; n < 32; n++) store_element(to + n * step, 0, load_element<T>(results, n));
    return;
  }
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

}  // namespace a3d::host
