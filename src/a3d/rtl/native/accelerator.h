// Runs calls on the Verilated bench (bench.sv.j2). One model serves all calls, as one accelerator would.
#pragma once
#include <array>
#include <cstdarg>
#include <optional>
#include <random>
#include <vector>

#include "Vbench.h"
#include "Vbench__Dpi.h"
#include "a3d_call.h"

namespace {

// A scalar or an array that the design reads or writes.
struct Store {
  const char *name;
  int port;  // its place among the parameters, or -1 for a local array
  uint64_t depth;
  int bytes, bits;
  bool is_signed;
};

#include "design.h"

std::array<char *, STORES.size()> contents;
uint64_t cycle;

// The first clash of two ports, or write past an array. A call that fails a check may compute any address until it
// stops, and is excused.
struct Mishap {
  uint64_t cycle;
  const char *format;  // of the bank, the array and the word
  int store, bank;
  long long word;
};
std::optional<Mishap> mishap;
constexpr char PAST_THE_END[] = "it writes past the end of bank %d of %s, at %lld";

// How the last call first broke the rules of the interface, if it did. It then has no result to trust.
char fault[512];

void violation(const char *format, ...) {
  if (*fault) return;
  va_list arguments;
  va_start(arguments, format);
  int length = snprintf(fault, sizeof fault, "in cycle %lu, ", cycle);
  vsnprintf(fault + length, sizeof fault - length, format, arguments);
  va_end(arguments);
}

class Accelerator {
 public:
  explicit Accelerator(const char *plusarg = "") {
    context.commandArgs(1, &plusarg);
    context.threads(1);
    context.randReset(2);
    context.randSeed(1);
    bench = std::make_unique<Vbench>(&context);
    std::mt19937_64 random(1);
    for (size_t i = 0; i < STORES.size(); i++) {
      if (STORES[i].port >= 0) continue;
      locals[i].resize(STORES[i].depth);
      for (uint64_t &word : locals[i]) word = random();
    }
  }

  uint32_t run(void *const *ports, uint64_t limit) {
    for (size_t i = 0; i < STORES.size(); i++)
      contents[i] = (char *)(STORES[i].port < 0 ? locals[i].data() : ports[STORES[i].port]);
    cycle = 0;
    *fault = 0;
    mishap.reset();
    if (needs_reset) tick(true, false);
    tick(false, true);
    needs_reset = true;
    while (!bench->done) {
      if (*fault || cycle++ == limit) return a3d::TIMEOUT;
      tick(false, false);
    }
    needs_reset = false;

    uint32_t status = bench->status;
    if (mishap && !status) {
      cycle = mishap->cycle;
      violation(mishap->format, mishap->bank, STORES[mishap->store].name, mishap->word);
    }
    for (int idle = 0; idle < 2; idle++) {  // the bench collects scalar results in these cycles
      tick(false, false);
      if (bench->done) violation("done stays high for more than one cycle");
      if (bench->status != status) violation("status is not held after done");
    }
    return status;
  }

  VerilatedContext context;

 private:
  // Ends a cycle, and gives rst and start their values for the next.
  void tick(bool rst, bool start) {
    bench->next_rst = rst;
    bench->next_start = start;
    bench->clk = 0;
    bench->eval_step();
    bench->clk = 1;
    bench->eval_step();
  }

  std::unique_ptr<Vbench> bench;
  std::array<std::vector<uint64_t>, STORES.size()> locals;
  bool needs_reset = true;
};

}  // namespace

// The bench names each store by a constant, so inlining leaves a single load or store.
#define A3D_INLINE __attribute__((always_inline))

A3D_INLINE long long a3d_read(int store, long long index) {
  const Store &s = STORES[store];
  long long value = 0;
  if ((uint64_t)index >= s.depth) return -1;  // the unused end of a bank
  memcpy(&value, contents[store] + index * s.bytes, s.bytes);
  return value;
}

A3D_INLINE void a3d_write(int store, long long index, long long value) {
  const Store &s = STORES[store];
  if ((uint64_t)index >= s.depth) {
    if (CONFINES_ADDRESSES) violation("it writes %s[%lld], of %lu elements", s.name, index, s.depth);
    else if (!mishap) mishap = {cycle, PAST_THE_END, store, 0, index};
    return;
  }
  if (s.is_signed) value = value << (64 - s.bits) >> (64 - s.bits);
  memcpy(contents[store] + index * s.bytes, &value, s.bytes);
}

void a3d_past_bank(int store, int bank, long long word, svBit writes) {
  if (CONFINES_ADDRESSES) violation("it addresses word %lld, past the end of bank %d of %s", word, bank, STORES[store].name);
  else if (writes && !mishap) mishap = {cycle, PAST_THE_END, store, bank, word};
}

void a3d_request_when_idle(int store) { violation("it uses the RAM of %s after done", STORES[store].name); }

void a3d_collision(int store, int bank, long long word) {
  if (!mishap) mishap = {cycle, "both ports of bank %d of %s touch word %lld, and one writes", store, bank, word};
}
