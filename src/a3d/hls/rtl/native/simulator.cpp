// Runs calls on the Verilated bench (bench.sv.j2). One model serves all calls, as one accelerator would.
#include <array>
#include <cstdarg>
#include <mutex>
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

// A call is given up after this many times the estimate. Unseen inputs can be far larger than the recorded ones.
constexpr uint64_t PATIENCE = 2000, LEAST_ESTIMATE = 10000;

std::array<char *, STORES.size()> contents;
uint64_t cycle;

// The first clash of two ports. A call that fails a check may compute any address until it stops, and is excused.
struct Collision {
  uint64_t cycle;
  int store, bank;
  long long word;
};
std::optional<Collision> collision;

// A design that breaks the rules of its interface has no result to trust, and no fallback should hide that.
[[noreturn]] void violation(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "a3d: the Verilog of %s is faulty: in cycle %lu, ", TOP, cycle);
  vfprintf(stderr, format, arguments);
  fputs("\n", stderr);
  _Exit(1);
}

class Accelerator {
 public:
  Accelerator() {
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

  uint32_t run(void *const *ports) {
    for (size_t i = 0; i < STORES.size(); i++)
      contents[i] = (char *)(STORES[i].port < 0 ? locals[i].data() : ports[STORES[i].port]);
    const char *patience = getenv("A3D_PATIENCE");
    uint64_t limit = (patience ? strtoull(patience, nullptr, 10) : PATIENCE) * std::max(ESTIMATED_CYCLES, LEAST_ESTIMATE);

    cycle = 0;
    collision.reset();
    if (needs_reset) tick(true, false);
    tick(false, true);
    needs_reset = true;
    while (!bench->done) {
      if (cycle++ == limit) return a3d::TIMEOUT;
      tick(false, false);
    }
    needs_reset = false;

    uint32_t status = bench->status;
    if (collision && !status) {
      auto [when, store, bank, word] = *collision;
      cycle = when;
      violation("both ports of bank %d of %s touch word %lld, and one writes", bank, STORES[store].name, word);
    }
    for (int idle = 0; idle < 2; idle++) {  // the bench collects scalar results in these cycles
      tick(false, false);
      if (bench->done) violation("done stays high for more than one cycle");
      if (bench->status != status) violation("status is not held after done");
    }
    return status;
  }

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

  VerilatedContext context;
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
  if ((uint64_t)index >= s.depth) violation("it writes %s[%lld], of %lu elements", s.name, index, s.depth);
  if (s.is_signed) value = value << (64 - s.bits) >> (64 - s.bits);
  memcpy(contents[store] + index * s.bytes, &value, s.bytes);
}

void a3d_past_bank(int store, int bank, long long word) {
  violation("it addresses word %lld, past the end of bank %d of %s", word, bank, STORES[store].name);
}

void a3d_collision(int store, int bank, long long word) {
  if (!collision) collision = {cycle, store, bank, word};
}

extern "C" __attribute__((visibility("default"))) uint32_t a3d_run(void *const *ports, const uint64_t *, uint64_t *cycles) {
  static std::mutex one_call_at_a_time;
  std::lock_guard<std::mutex> lock(one_call_at_a_time);
  static Accelerator *accelerator = new Accelerator;  // never destroyed: calls may come from exit handlers
  uint32_t status = accelerator->run(ports);
  if (cycles) *cycles = cycle;
  return status;
}
