// The host's side of the number formats: calls on the application's own types, around calls on hardware ports.
//
// If A3D_LINKED names an Exchange on hardware ports, this is the Exchange a3d_convert. Otherwise it is a3d_run, around
// that of the library A3D_LIBRARY. Each port has loops of its own without branches, which compilers can vectorise.
#ifndef A3D_LINKED
#include <dlfcn.h>
#endif
#include <math.h>

#include "a3d_buffer.h"
#include "a3d_exchange.h"

using namespace a3d;

namespace {

constexpr uint64_t SIGN = 1ull << 63, LEADING_ONE = 1ull << 52;

// The magnitude of a double, as significand * 2^exponent.
struct Parts {
  explicit Parts(double x) {
    uint64_t bits = __builtin_bit_cast(uint64_t, x) & ~SIGN, field = bits >> 52;
    significand = bits % LEADING_ONE | (field ? LEADING_ONE : 0);
    exponent = (field ? field : 1) - 1075;
  }
  uint64_t significand;
  int64_t exponent;
};

// significand / 2^shift, with its lowest bit set if any is lost.
inline uint64_t round_to_odd(uint64_t significand, int64_t shift) {
  int64_t right = shift < 0 ? 0 : shift > 63 ? 63 : shift, left = shift > 0 ? 0 : shift < -63 ? 63 : -shift;
  uint64_t kept = significand >> right;
  return (kept | (kept << right != significand)) << left;
}

double element(const void *data, bool single, uint64_t i) {
  return single ? load_element<float>(data, i) : load_element<double>(data, i);
}

// A real-valued port that is converted; formats.py says what the limits mean.
struct Port {
  int number;
  uint64_t depth;
  bool single, read, written, floating;
  int width;
  int code_bytes, code_bits;  // A code is sent in this many bytes, with zeros above this many bits.
  int log_step, log_limit;
  double step, limit;
  double least_input, least_output;
  bool may_be_zero;

  uint64_t packed(int64_t code) const { return code & ~0ull >> (64 - code_bits); }
  int64_t unpacked(uint64_t bits) const { return int64_t(bits << (64 - code_bits)) >> (64 - code_bits); }
  int64_t marker() const { return ~0ull << (width - 1); }

  // No narrow format has a negative zero.
  [[gnu::always_inline]] bool fits(double x) const {
    bool is_in_range = (x != 0) & (least_input <= __builtin_fabs(x)) & (__builtin_fabs(x) < limit);
    return is_in_range | !__builtin_bit_cast(uint64_t, x);
  }
  bool stands_clear(double x) const { return x == 0 ? may_be_zero : !(__builtin_fabs(x) < least_output); }

  [[gnu::always_inline]] int64_t encode_fixed(double x) const {
    Parts parts(x);
    int64_t steps = round_to_odd(parts.significand, log_step - parts.exponent);
    return x < 0 ? -steps : steps;
  }

  // A mantissa from 1/2 to 1 or from -1 to -1/2, and below it eight bits of exponent.
  [[gnu::always_inline]] int64_t encode_floating(double x) const {
    bool is_subnormal = __builtin_fabs(x) < 0x1p-1022;
    Parts parts(x * (is_subnormal ? 0x1p64 : 1));
    bool is_minus_half = (x < 0) & (parts.significand == LEADING_ONE);
    int64_t mantissa = round_to_odd(parts.significand << is_minus_half, 62 - width);
    int64_t exponent = parts.exponent + 53 - (is_subnormal ? 64 : 0) - is_minus_half - log_limit;
    int64_t code = (x < 0 ? -mantissa : mantissa) * 256 + (exponent < -255 ? 0 : exponent + 255);
    return x == 0 ? 0 : code;
  }

  // An element that does not fit may be one that the kernel never reads, so it is only marked.
  [[gnu::always_inline]] int64_t encode(double x) const {
    int64_t code = floating ? encode_floating(x) : encode_fixed(x);
    return read & fits(x) ? code : marker();
  }

  // Processors convert vectors of 32-bit integers more quickly.
  static double as_real(int64_t whole, int bits) { return bits <= 32 ? double(int32_t(whole)) : double(whole); }

  [[gnu::always_inline]] double decode(int64_t code) const {
    if (!floating) return as_real(code, width) * step;
    return as_real(code >> 8, width - 8) * step * __builtin_bit_cast(double, (1023 + (code & 255)) << 52);
  }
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

// A result of the C library whose bits the hardware follows; c_library.py says why.
struct Sample {
  const char *name;
  double (*function)(double, double);
  double x, y, result;
};
template <class T, T (*function)(T)> double unary(double x, double) { return function(x); }
template <class T, T (*function)(T, T)> double binary(double x, double y) { return function(x, y); }

// Defines MOST_CALLS, PORT_COUNT, and the tables PORTS, CONTRASTS and SAMPLES. A last row has the number -1, or no name.
#include A3D_PORTS

bool has_same_library() {
  for (const Sample *sample = SAMPLES; sample->name; sample++) {
    volatile double x = sample->x;  // Otherwise the compiler could answer in the library's place.
    if (sample->function(x, sample->y) == sample->result) continue;
    fprintf(stderr, "a3d: this machine's %s is not the one that the accelerator was made for, so it is not used\n", sample->name);
    return false;
  }
  return true;
}

// One call, by the number of the port.
struct Call {
  const void *const *natives;
  const uint64_t *counts;
  const void *sent[PORT_COUNT], *received[PORT_COUNT];
};

// The port in one row of PORTS.
template <int ROW> class Converted {
 public:
  static void send(Call &call) {
    uint64_t count = call.counts[N];
    const void *native = call.natives[N];
    char *codes = encoded.room(count * sizeof(Code));
    for (uint64_t i = 0; i < count; i++) store_element<Code>(codes, i, PORT.packed(PORT.encode(element(native, PORT.single, i))));
    if (!count) store_element<Code>(codes, 0, 0);  // A scalar is read even where its object is missing.
    call.sent[N] = codes;
  }

  static bool stands_apart(const Call &call) {
    for (const Contrast *contrast = CONTRASTS; contrast->number >= 0; contrast++)
      if (contrast->number == N && !stands_apart(*contrast, call, true)) return false;
    return true;
  }

  // Whether every result stands clear of its error. An element whose code is unchanged keeps the bits that it came with.
  static bool receive(const Call &call, const void **results) {
    if (!PORT.written) return true;
    uint64_t count = call.counts[N];
    const void *native = call.natives[N], *sent = call.sent[N], *received = call.received[N];
    char *values = decoded.room(count * sizeof(Bits));
    Bits unclear = 0;
    for (uint64_t i = 0; i < count; i++) {
      Code code = load_element<Code>(received, i);
      Bits before = load_element<Bits>(native, i);
      bool is_changed = code != load_element<Code>(sent, i);
      double result = PORT.decode(PORT.unpacked(code));
      unclear |= is_changed & !PORT.stands_clear(result);
      store_element(values, i, is_changed ? bits_of(result) : before);
    }
    results[N] = values;
    return !unclear;
  }

 private:
  static constexpr Port PORT = PORTS[ROW];
  static constexpr int N = PORT.number;
  using Code = Unsigned<PORT.code_bytes>;
  using Bits = Unsigned<PORT.single ? 4 : 8>;

  static Bits bits_of(double x) { return PORT.single ? __builtin_bit_cast(uint32_t, float(x)) : __builtin_bit_cast(uint64_t, x); }

  // Whether some result is far enough, or there are too few to be held to it. The first few nearly always decide.
  static bool stands_apart(const Contrast &contrast, const Call &call, bool only_changed) {
    uint64_t count = call.counts[N], results = 0;
    if (contrast.against >= 0 && call.counts[contrast.against] != count) return true;
    double smallest = __builtin_inf(), largest = 0;
    for (uint64_t i = 0; i < count; i++) {
      Code code = load_element<Code>(call.received[N], i);
      if (PORT.unpacked(code) == PORT.marker()) continue;
      if (only_changed && code == load_element<Code>(call.sent[N], i)) continue;
      double result = PORT.decode(PORT.unpacked(code)), size = __builtin_fabs(result), distance;
      if (size == 0) continue;
      results++;
      smallest = size < smallest ? size : smallest, largest = size > largest ? size : largest;
      if (contrast.against == ONE) distance = __builtin_fabs(size - 1);
      else if (contrast.against == EACH_OTHER) distance = largest - smallest;
      else distance = __builtin_fabs(result - element(call.natives[contrast.against], contrast.single, i));
      if (contrast.is_enough(distance, size)) return true;
    }
    if (results >= (contrast.against == ONE ? 1 : 2)) return false;
    // An iteration that has converged writes the codes that were there.
    return !only_changed || !PORT.read || stands_apart(contrast, call, false);
  }

  static inline Buffer encoded, decoded;
};

// Whether `test` holds for each converted port, up to the first for which it does not.
template <int ROW = 0, class Test> bool each_port(Test test) {
  if constexpr (PORTS[ROW].number < 0) return true;
  else return test(Converted<ROW>()) && each_port<ROW + 1>(test);
}

// As an Exchange, around `run`, which is another. It takes one call at a time.
template <class Run> uint32_t convert(const void *const *given, const uint64_t *counts, const void **results, Run run) {
  static uint64_t calls;
  if (calls >= MOST_CALLS) return CALLS;
  static enum { UNTRIED, SAME, OTHER } library;  // An initialiser that calls would need the C++ runtime.
  if (library == UNTRIED) library = has_same_library() ? SAME : OTHER;
  if (library == OTHER) return PRECISION;

  Call call = {given, counts};
  memcpy(call.sent, given, sizeof call.sent);
  each_port([&](auto port) { return port.send(call), true; });
  memcpy(call.received, call.sent, sizeof call.sent);
  if (uint32_t status = run(call.sent, counts, call.received)) return status;

  memcpy(results, call.received, sizeof call.received);
  for (const Port *port = PORTS; port->number >= 0; port++) results[port->number] = given[port->number];
  if (!each_port([&](auto port) { return port.stands_apart(call) && port.receive(call, results); })) return PRECISION;
  calls++;
  return OK;
}

}  // namespace

#ifdef A3D_LINKED

extern "C" Exchange A3D_LINKED;

extern "C" uint32_t a3d_convert(const void *const *given, const uint64_t *counts, const void **results) {
  return convert(given, counts, results, A3D_LINKED);
}

#else

static decltype(&a3d_run) load() {
  void *library = dlopen(A3D_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  void *run = library ? dlsym(library, "a3d_run") : nullptr;
  if (!run) fprintf(stderr, "a3d: %s\n", dlerror()), _Exit(70);
  return (decltype(&a3d_run))run;
}

extern "C" __attribute__((visibility("default")))
uint32_t a3d_run(void *const *ports, const uint64_t *counts, uint64_t *cycles) {
  static const auto run = load();
  // The library works in place, and needs room for each port's whole depth.
  auto run_on_copies = [&](const void *const *sent, const uint64_t *, const void **received) {
    static void *whole[PORT_COUNT];
    void *all[PORT_COUNT];
    memcpy(all, ports, sizeof all);
    for (const Port *port = PORTS; port->number >= 0; port++) {
      int n = port->number;
      if (!whole[n] && !(whole[n] = calloc(port->depth, port->code_bytes))) perror("a3d"), _Exit(70);
      received[n] = all[n] = memcpy(whole[n], sent[n], counts[n] * port->code_bytes);
    }
    return run(all, counts, cycles);
  };

  const void *results[PORT_COUNT];
  if (uint32_t status = convert(ports, counts, results, run_on_copies)) return status;
  for (const Port *port = PORTS; port->number >= 0; port++)
    if (int n = port->number; port->written) memcpy(ports[n], results[n], counts[n] * (port->single ? 4 : 8));
  return OK;
}

#endif
