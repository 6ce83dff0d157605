// The host's side of the number formats: a3d_run on the application's own types, around a3d_run on hardware ports.
// It loads those from a library, unless A3D_LINKED names a function that is linked with it.
#ifndef A3D_LINKED
#include <dlfcn.h>
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "a3d_call.h"

#ifdef A3D_LINKED
extern "C" uint32_t A3D_LINKED(void *const *ports, const uint64_t *counts, uint64_t *cycles);
#endif

namespace {

int64_t round_to_odd(double x, double step) {
  double steps = __builtin_fabs(x) / step;
  int64_t code = (int64_t)steps;
  code |= code != steps || (x != 0 && !code);
  return x < 0 ? -code : code;
}

double element(const void *data, bool single, uint64_t i) { return single ? ((float *)data)[i] : ((double *)data)[i]; }

// A real-valued port that is converted; formats.py says what the limits mean.
struct Port {
  int number;
  uint64_t depth;
  bool single, read, written, floating;
  int width;
  double step, limit;
  double least_input, least_output;
  bool may_be_zero;

  int64_t marker() const { return ~0ull << (width - 1); }
  double get(const void *data, uint64_t i) const { return element(data, single, i); }
  void put(void *data, uint64_t i, double x) const {
    if (single) ((float *)data)[i] = x;
    else ((double *)data)[i] = x;
  }

  // No narrow format has a negative zero.
  bool fits(double x) const {
    if (x == 0) return !__builtin_signbit(x);
    return least_input <= __builtin_fabs(x) && __builtin_fabs(x) < limit;
  }
  bool stands_clear(double x) const { return x == 0 ? may_be_zero : !(__builtin_fabs(x) < least_output); }

  // An element that does not fit may be one that the kernel never reads, so it is only marked.
  int64_t encode(double x) const {
    if (!read || !fits(x)) return marker();
    if (!floating || x == 0) return round_to_odd(x, step);
    int exponent;
    double mantissa = __builtin_frexp(x, &exponent);
    exponent -= __builtin_ilogb(limit);
    if (mantissa == -0.5) mantissa = -1, exponent--;
    return round_to_odd(mantissa, __builtin_ldexp(1, 9 - width)) * 256 + (exponent < -255 ? 0 : exponent + 255);
  }
  double decode(int64_t code) const { return floating ? __builtin_ldexp((code >> 8) * step, code & 255) : code * step; }
};

// A guard on how far a port's results reach from what the host may subtract from them; contrast.py says why.
enum { ONE = -1, EACH_OTHER = -2 };
struct Contrast {
  int number;
  int against;  // ONE, EACH_OTHER, or the number of an input
  bool single;  // the type of that input
  double least, absolute, relative;

  bool is_enough(double distance, double size) const {
    return distance >= least || distance >= absolute + relative * size;
  }
};

// Defines MOST_CALLS, PORT_COUNT, PORTS and CONTRASTS, whose last rows have the number -1.
#include A3D_PORTS

void send(const Port &port, const void *native, int64_t *codes, uint64_t count) {
  for (uint64_t i = 0; i < count; i++) codes[i] = port.encode(port.get(native, i));
}

// Whether every result stands clear of its error. An element whose code is unchanged keeps the bits that it came with.
bool receive(const Port &port, void *native, const int64_t *codes, uint64_t count) {
  for (uint64_t i = 0; i < count; i++) {
    if (codes[i] == port.encode(port.get(native, i))) continue;
    double result = port.decode(codes[i]);
    if (!port.stands_clear(result)) return false;
    port.put(native, i, result);
  }
  return true;
}

// Whether some result is far enough, or there are too few to be held to it. The first few nearly always decide.
bool stands_apart(const Contrast &contrast, const Port &port, void *const *natives, const int64_t *codes,
                  const uint64_t *counts, bool only_changed = true) {
  uint64_t count = counts[port.number], results = 0;
  if (contrast.against >= 0 && counts[contrast.against] != count) return true;
  double smallest = __builtin_inf(), largest = 0;
  for (uint64_t i = 0; i < count; i++) {
    if (codes[i] == port.marker()) continue;
    if (only_changed && codes[i] == port.encode(port.get(natives[port.number], i))) continue;
    double result = port.decode(codes[i]), size = __builtin_fabs(result), distance;
    if (size == 0) continue;
    results++;
    smallest = __builtin_fmin(smallest, size), largest = __builtin_fmax(largest, size);
    if (contrast.against == ONE) distance = __builtin_fabs(size - 1);
    else if (contrast.against == EACH_OTHER) distance = largest - smallest;
    else distance = __builtin_fabs(result - element(natives[contrast.against], contrast.single, i));
    if (contrast.is_enough(distance, size)) return true;
  }
  if (results >= (contrast.against == ONE ? 1 : 2)) return false;
  // An iteration that has converged writes the codes that were there.
  return !only_changed || !port.read || stands_apart(contrast, port, natives, codes, counts, false);
}

decltype(&a3d_run) load() {
#ifdef A3D_LINKED
  return A3D_LINKED;
#else
  void *library = dlopen(A3D_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  void *run = library ? dlsym(library, "a3d_run") : nullptr;
  if (!run) fprintf(stderr, "a3d: %s\n", dlerror()), _Exit(70);
  return (decltype(&a3d_run))run;
#endif
}

}  // namespace

extern "C" __attribute__((visibility("default")))
uint32_t a3d_run(void *const *ports, const uint64_t *counts, uint64_t *cycles) {
  static const auto run = load();
  static uint64_t calls;
  if (__atomic_load_n(&calls, __ATOMIC_RELAXED) >= MOST_CALLS) return a3d::CALLS;

  static thread_local int64_t *buffers[PORT_COUNT + 1];
  void *sent[PORT_COUNT + 1];
  memcpy(sent, ports, PORT_COUNT * sizeof *sent);
  for (const Port *port = PORTS; port->number >= 0; port++) {
    int n = port->number;
    if (!buffers[n] && !(buffers[n] = (int64_t *)calloc(port->depth, 8))) perror("a3d"), _Exit(70);
    send(*port, ports[n], buffers[n], counts[n]);
    sent[n] = buffers[n];
  }
  if (uint32_t status = run(sent, counts, cycles)) return status;
  for (const Port *port = PORTS; port->number >= 0; port++) {
    int n = port->number;
    for (const Contrast *contrast = CONTRASTS; contrast->number >= 0; contrast++)
      if (contrast->number == n && !stands_apart(*contrast, *port, ports, buffers[n], counts)) return a3d::PRECISION;
    if (port->written && !receive(*port, ports[n], buffers[n], counts[n])) return a3d::PRECISION;
  }
  __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED);
  return a3d::OK;
}
