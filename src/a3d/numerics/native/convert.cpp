// The host's side of the number formats: calls on the application's own types, around calls on hardware ports.
//
// If A3D_LINKED names an Exchange on hardware ports, this is the Converter a3d_convert. Otherwise it is a3d_run, around
// that of the library A3D_LIBRARY. Each port has loops of its own, which compilers can vectorise.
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

  // AVX2 converts only 32-bit integers. A wider one has two halves that are each exact, so their sum rounds once.
  static double as_real(int64_t whole, int bits) {
    if (bits <= 32) return double(int32_t(whole));
    uint64_t raised = whole ^ SIGN;
    double high = __builtin_bit_cast(double, raised >> 32 | __builtin_bit_cast(uint64_t, 0x1p84)) - (0x1p84 + 0x1p63);
    double low = __builtin_bit_cast(double, uint32_t(raised) | __builtin_bit_cast(uint64_t, 0x1p52)) - 0x1p52;
    return high + low;
  }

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
  const Pieces *native_pieces;
  const uint64_t *counts;
  const void *sent[PORT_COUNT], *received[PORT_COUNT];
  Pieces sent_pieces[PORT_COUNT];

  bool is_in_pieces(int port) const { return native_pieces && native_pieces[port].size; }
} call;

// Reads an input of the call at rising positions.
class Cursor {
 public:
  explicit Cursor(const Contrast &contrast) : port(contrast.against), single(contrast.single) {}

  double at(uint64_t position) {
    if (!call.is_in_pieces(port)) return element(call.natives[port], single, position);
    const Piece *pieces = call.native_pieces[port].first;
    while (position - start >= pieces[number].count) start += pieces[number++].count;
    const Piece &piece = pieces[number];
    return piece.elements ? element(piece.elements + (position - start) * piece.step, single, 0) : 0;
  }

 private:
  int port;
  bool single;
  uint64_t number = 0, start = 0;
};

// The port in one row of PORTS.
template <int ROW> class Converted {
 public:
  // The codes are sent as a piece for each block. An array of totals often starts as zeros, which all share one block.
  static void send() {
    uint64_t count = call.counts[N], size = (count + BLOCK_ELEMENTS - 1) / BLOCK_ELEMENTS;
    char *codes = encoded.reserve(count * sizeof(Code));
    auto *blocks = (Piece *)block_list.room(size * sizeof(Piece));
    auto encode_block = [&](const char *values, uint64_t position, uint64_t now) {
      static Code zeros[BLOCK_ELEMENTS];
      bool is_zeros = size > 1 && PORT.read && are_zeros(values, now);
      char *block = is_zeros ? (char *)zeros : codes + position * sizeof(Code);
      blocks[position / BLOCK_ELEMENTS] = {block, now, sizeof(Code)};
      if (is_zeros) return;
      encoded.room(count * sizeof(Code));
      for (uint64_t i = 0; i < now; i++) store_element<Code>(block, i, PORT.packed(PORT.encode(element(values, PORT.single, i))));
    };
    Piece whole = {(char *)call.natives[N], count, sizeof(Bits)};
    each_block<Bits>(call.is_in_pieces(N) ? call.native_pieces[N] : Pieces{&whole, 1}, encode_block);

    if (!count) store_element<Code>(codes, 0, 0);  // A scalar is read even where its object is missing.
    sent_blocks = blocks;
    call.sent[N] = codes;
    call.sent_pieces[N] = {blocks, size > 1 ? size : 0};
  }

  // A core that has no store to the port returns nothing for it.
  static bool has_results() { return PORT.written && call.received[N] != call.sent[N]; }

  static bool stands_apart() {
    if (!has_results()) return true;
    for (const Contrast *contrast = CONTRASTS; contrast->number >= 0; contrast++)
      if (contrast->number == N && !stands_apart(*contrast, true)) return false;
    return true;
  }

  // Whether every result stands clear of its error.
  static bool stands_clear() {
    if (!has_results() || (PORT.may_be_zero && PORT.least_output == 0)) return true;
    Code unclear = 0;
    each_stretch(0, call.counts[N], [&](const char *sent, const char *received, uint64_t, uint64_t now) {
      for (uint64_t i = 0; i < now; i++) {
        Code code = load_element<Code>(received, i);
        unclear |= (code != load_element<Code>(sent, i)) & !PORT.stands_clear(PORT.decode(PORT.unpacked(code)));
      }
    });
    return !unclear;
  }

  // For a port in one place. An element whose code is unchanged keeps the bits that it came with.
  static void receive(const void **results) {
    results[N] = call.natives[N];
    if (!has_results() || call.is_in_pieces(N)) return;
    uint64_t count = call.counts[N];
    char *values = (char *)memcpy(decoded.room(count * sizeof(Bits)), call.natives[N], count * sizeof(Bits));
    write_changes({values, count, sizeof(Bits)}, 0);
    results[N] = values;
  }

  // For a port in pieces.
  static void write_back() {
    if (!has_results() || !call.is_in_pieces(N)) return;
    uint64_t position = 0;
    for (const Piece &piece : call.native_pieces[N]) {
      if (piece.elements) write_changes(piece, position);
      position += piece.count;
    }
  }

 private:
  static constexpr Port PORT = PORTS[ROW];
  static constexpr int N = PORT.number;
  using Code = Unsigned<PORT.code_bytes>;
  using Bits = Unsigned<PORT.single ? 4 : 8>;

  static Bits bits_of(double x) { return PORT.single ? __builtin_bit_cast(uint32_t, float(x)) : __builtin_bit_cast(uint64_t, x); }

  static bool are_zeros(const char *values, uint64_t count) {
    Bits any = load_element<Bits>(values);
    if (any) return false;
    for (uint64_t i = 0; i < count; i++) any |= load_element<Bits>(values, i);
    return !any;
  }

  // Visits some elements block by block: visit(sent codes, received codes, how many came before, count).
  template <class Visit> static void each_stretch(uint64_t first, uint64_t count, Visit visit) {
    for (uint64_t done = 0, now; done < count; done += now) {
      uint64_t at = first + done, in_block = at % BLOCK_ELEMENTS;
      now = count - done < BLOCK_ELEMENTS - in_block ? count - done : BLOCK_ELEMENTS - in_block;
      const char *sent = sent_blocks[at / BLOCK_ELEMENTS].elements + in_block * sizeof(Code);
      visit(sent, (const char *)call.received[N] + at * sizeof(Code), done, now);
    }
  }

  // No other element is written: a thread or a message may since have changed what the kernel left alone.
  static void write_changes(Piece piece, uint64_t position) {
    each_stretch(position, piece.count, [&](const char *sent, const char *received, uint64_t done, uint64_t now) {
      char *to = piece.elements + done * piece.step;
      Bits values[BLOCK_ELEMENTS];
      Code unchanged = 0;
      for (uint64_t i = 0; i < now; i++) {
        Code code = load_element<Code>(received, i);
        values[i] = bits_of(PORT.decode(PORT.unpacked(code)));
        unchanged |= code == load_element<Code>(sent, i);
      }
      if (!unchanged && piece.step == sizeof(Bits)) return (void)memcpy(to, values, now * sizeof(Bits));
      for (uint64_t i = 0, step = piece.step; i < now; i++)
        if (load_element<Code>(received, i) != load_element<Code>(sent, i)) store_element(to + i * step, 0, values[i]);
    });
  }

  static Code sent_code(uint64_t i) { return load_element<Code>(sent_blocks[i / BLOCK_ELEMENTS].elements, i % BLOCK_ELEMENTS); }

  // Whether some result is far enough, or there are too few to be held to it. The first few nearly always decide.
  static bool stands_apart(const Contrast &contrast, bool only_changed) {
    uint64_t count = call.counts[N], results = 0;
    if (contrast.against >= 0 && call.counts[contrast.against] != count) return true;
    double smallest = __builtin_inf(), largest = 0;
    Cursor input(contrast);
    for (uint64_t i = 0; i < count; i++) {
      Code code = load_element<Code>(call.received[N], i);
      if (PORT.unpacked(code) == PORT.marker()) continue;
      if (only_changed && code == sent_code(i)) continue;
      double result = PORT.decode(PORT.unpacked(code)), size = __builtin_fabs(result), distance;
      if (size == 0) continue;
      results++;
      smallest = size < smallest ? size : smallest, largest = size > largest ? size : largest;
      if (contrast.against == ONE) distance = __builtin_fabs(size - 1);
      else if (contrast.against == EACH_OTHER) distance = largest - smallest;
      else distance = __builtin_fabs(result - input.at(i));
      if (contrast.is_enough(distance, size)) return true;
    }
    if (results >= (contrast.against == ONE ? 1 : 2)) return false;
    // An iteration that has converged writes the codes that were there.
    return !only_changed || !PORT.read || stands_apart(contrast, false);
  }

  static inline Buffer encoded, decoded, block_list;
  static inline const Piece *sent_blocks;
};

// Whether `test` holds for each converted port, up to the first for which it does not.
template <int ROW = 0, class Test> bool each_port(Test test) {
  if constexpr (PORTS[ROW].number < 0) return true;
  else return test(Converted<ROW>()) && each_port<ROW + 1>(test);
}

// As an Exchange, around `run`, which is another. It takes one call at a time.
template <class Run>
uint32_t convert(const void *const *given, const Pieces *pieces, const uint64_t *counts, const void **results, Run run) {
  static uint64_t calls;
  if (calls >= MOST_CALLS) return CALLS;
  static enum { UNTRIED, SAME, OTHER } library;  // An initialiser that calls would need the C++ runtime.
  if (library == UNTRIED) library = has_same_library() ? SAME : OTHER;
  if (library == OTHER) return PRECISION;

  call = {given, pieces, counts};
  memcpy(call.sent, given, sizeof call.sent);
  if (pieces) memcpy(call.sent_pieces, pieces, sizeof call.sent_pieces);
  each_port([&](auto port) { return port.send(), true; });
  memcpy(call.received, call.sent, sizeof call.sent);
  if (uint32_t status = run(call.sent, call.sent_pieces, counts, call.received)) return status;

  if (!each_port([&](auto port) { return port.stands_apart() && port.stands_clear(); })) return PRECISION;
  memcpy(results, call.received, sizeof call.received);
  each_port([&](auto port) { return port.receive(results), true; });
  calls++;
  return OK;
}

}  // namespace

#ifdef A3D_LINKED

extern "C" Exchange A3D_LINKED;

static uint32_t exchange(const void *const *given, const Pieces *pieces, const uint64_t *counts, const void **results) {
  return convert(given, pieces, counts, results, A3D_LINKED);
}

static bool converts(int number) {
  for (const Port *port = PORTS; port->number >= 0; port++)
    if (port->number == number) return true;
  return false;
}

static void write_back() {
  each_port([](auto port) { return port.write_back(), true; });
}

static constexpr bool pairs_arrays() {
  for (const Contrast *contrast = CONTRASTS; contrast->number >= 0; contrast++)
    if (contrast->against >= 0) return true;
  return false;
}

extern "C" const Converter a3d_convert = {exchange, converts, write_back, pairs_arrays()};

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
  auto run_on_copies = [&](const void *const *sent, const Pieces *blocks, const uint64_t *, const void **received) {
    static void *whole[PORT_COUNT];
    void *all[PORT_COUNT];
    memcpy(all, ports, sizeof all);
    for (const Port *port = PORTS; port->number >= 0; port++) {
      int n = port->number;
      if (!whole[n] && !(whole[n] = calloc(port->depth, port->code_bytes))) perror("a3d"), _Exit(70);
      received[n] = all[n] = whole[n];
      if (!blocks[n].size) memcpy(whole[n], sent[n], counts[n] * port->code_bytes);
      char *end = (char *)whole[n];
      for (const Piece &block : blocks[n]) memcpy(end, block.elements, block.count * block.step), end += block.count * block.step;
    }
    return run(all, counts, cycles);
  };

  const void *results[PORT_COUNT];
  if (uint32_t status = convert(ports, nullptr, counts, results, run_on_copies)) return status;
  for (const Port *port = PORTS; port->number >= 0; port++)
    if (int n = port->number; port->written) memcpy(ports[n], results[n], counts[n] * (port->single ? 4 : 8));
  return OK;
}

#endif
