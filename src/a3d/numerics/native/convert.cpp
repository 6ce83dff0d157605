// The host's side of the number formats: a3d_run on the application's own types, around a3d_run on hardware ports.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "a3d_call.h"

namespace {

int64_t round_to_odd(double x, double step) {
  double steps = __builtin_fabs(x) / step;
  int64_t code = (int64_t)steps;
  code |= code != steps || (x != 0 && !code);
  return x < 0 ? -code : code;
}

// A real-valued port that is converted or guarded; formats.py says what the limits mean.
struct Port {
  int number;
  uint64_t depth;
  bool single, read, written, accumulates, floating;
  int width;  // 0 for IEEE
  double step, limit;
  double least_input, least_output;
  bool may_be_zero;

  int64_t marker() const { return ~0ull << (width - 1); }
  size_t bytes() const { return single ? 4 : 8; }
  double get(const void *data, uint64_t i) const { return single ? ((float *)data)[i] : ((double *)data)[i]; }
  void put(void *data, uint64_t i, double x) const {
    if (single) ((float *)data)[i] = x;
    else ((double *)data)[i] = x;
  }

  // An element that does not fit may be one that the kernel never reads, so it is only marked.
  int64_t encode(double x) const {
    if (!read || !(x == 0 || __builtin_fabs(x) < limit)) return marker();
    if (!floating || x == 0) return round_to_odd(x, step);
    int exponent;
    double mantissa = __builtin_frexp(x, &exponent);
    exponent -= __builtin_ilogb(limit);
    if (mantissa == -0.5) mantissa = -1, exponent--;
    return round_to_odd(mantissa, __builtin_ldexp(1, 9 - width)) * 256 + (exponent < -255 ? 0 : exponent + 255);
  }
  double decode(int64_t code) const { return floating ? __builtin_ldexp((code >> 8) * step, code & 255) : code * step; }
};

// Defines HARDWARE (a library's path), PORT_COUNT and PORTS, whose last row has the number -1.
#include "ports.h"

// Whether the input is large enough for its format.
bool send(const Port &port, const void *native, void *hardware, uint64_t count) {
  if (!port.width) return memcpy(hardware, native, count * port.bytes());
  double largest = 0;
  for (uint64_t i = 0; i < count; i++) {
    double x = port.get(native, i);
    int64_t code = ((int64_t *)hardware)[i] = port.encode(x);
    if (code != port.marker()) largest = __builtin_fmax(largest, __builtin_fabs(x));
  }
  return largest == 0 || largest >= port.least_input;
}

// Whether the output stands clear of its error. An element whose code is unchanged keeps the bits that it came with.
bool receive(const Port &port, void *native, const void *hardware, uint64_t count) {
  double largest = 0;
  bool changed = false;
  for (uint64_t i = 0; i < count; i++) {
    double before = port.get(native, i), after;
    if (port.width) {
      int64_t code = ((int64_t *)hardware)[i];
      if (code == port.encode(before)) continue;
      port.put(native, i, after = port.decode(code));
    } else {
      after = port.get(hardware, i);
      if (after == before || (after != after && before != before)) continue;
    }
    changed = true;
    double made = port.accumulates ? after - before : after;
    if (__builtin_isfinite(made)) largest = __builtin_fmax(largest, __builtin_fabs(made));
  }
  if (!port.width) memcpy(native, hardware, count * port.bytes());
  if (port.width && !port.read && !changed) return true;
  return largest == 0 ? port.may_be_zero : largest >= port.least_output;
}

decltype(&a3d_run) load() {
  void *library = dlopen(HARDWARE, RTLD_NOW | RTLD_LOCAL);
  void *run = library ? dlsym(library, "a3d_run") : nullptr;
  if (!run) fprintf(stderr, "a3d: %s\n", dlerror()), _Exit(70);
  return (decltype(&a3d_run))run;
}

}  // namespace

extern "C" __attribute__((visibility("default")))
uint32_t a3d_run(void *const *ports, const uint64_t *counts, uint64_t *cycles) {
  static const auto run = load();
  static thread_local void *buffers[PORT_COUNT + 1];
  void *sent[PORT_COUNT + 1];
  memcpy(sent, ports, PORT_COUNT * sizeof *sent);
  for (const Port *port = PORTS; port->number >= 0; port++) {
    int n = port->number;
    if (!buffers[n] && !(buffers[n] = calloc(port->depth, 8))) perror("a3d"), _Exit(70);
    if (!send(*port, ports[n], sent[n] = buffers[n], counts[n])) return a3d::PRECISION;
  }
  if (uint32_t status = run(sent, counts, cycles)) return status;
  for (const Port *port = PORTS; port->number >= 0; port++)
    if (int n = port->number; port->written && !receive(*port, ports[n], sent[n], counts[n])) return a3d::PRECISION;
  return a3d::OK;
}
