// A card in software, as a library that exports a3d_simulator. It reads a call's buffer as the shell does, and runs
// the kernel's C++ in its formats. It counts no cycles, and is far quicker than the Verilog.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include <chrono>
#include <vector>

#include "elements.h"
#include "registers.h"
#include "simulator.h"

using namespace a3d;
using namespace a3d::card;

namespace {

struct SoftKernel {
  const char *library;
  std::vector<uint64_t> port_bytes;  // for each one's whole depth
  void *handle = nullptr;
  std::vector<void *> ports = {};
  std::vector<uint64_t> counts = {};
};

constexpr uint64_t BLOCK = 64, HEADER = BLOCK;
constexpr size_t OTHER_WORK_BYTES = 64 << 20;  // more than one core has of a last-level cache

// It is never destroyed: calls may come from exit handlers.
std::vector<SoftKernel> &kernels = *new std::vector<SoftKernel>{
#include "kernels.inc"
};
char *memory;
std::vector<char> &other_work = *new std::vector<char>;
uint32_t registers[OWN_BUILD / 4 + 2] = {IDLE};

[[noreturn]] void die(const char *problem) { fprintf(stderr, "a3d: %s\n", problem), _Exit(70); }

decltype(&a3d_run) load(SoftKernel &kernel) {
  if (!kernel.handle) {
    if (!(kernel.handle = dlopen(kernel.library, RTLD_NOW | RTLD_LOCAL))) die(dlerror());
    for (uint64_t bytes : kernel.port_bytes)
      if (!kernel.ports.emplace_back(calloc(bytes, 1))) die("out of memory");
  }
  return (decltype(&a3d_run))dlsym(kernel.handle, "a3d_run");
}

// Calls `visit` with each slot that has a port, its place in the buffer and its number of elements.
template <class Visit> void each_port(const Core &core, Visit visit) {
  for (int n = 0; n < core.size; n++) {
    const Slot &slot = core.slots[n];
    char *in_header = memory + HEADER + 8 * n;
    uint64_t block = load_element<uint32_t>(in_header, 0), bytes = load_element<uint32_t>(in_header, 1);
    if (slot.kind == SCALAR) visit(slot, in_header, 1);
    if (slot.kind == ARRAY) visit(slot, memory + BLOCK * block, bytes / slot.card_bytes);
  }
}

// A host that has waited for a card goes on with cold caches: other work has had the processor. This kernel may be
// done too soon for that, so the first calls do such work too. To do so for all would make a run with many calls too long.
void let_caches_cool() {
  static int pauses_left = 25;
  if (!pauses_left) return;
  pauses_left--;
  auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  other_work.resize(OTHER_WORK_BYTES);
  while (std::chrono::steady_clock::now() < end)
    for (size_t byte = 0; byte < other_work.size(); byte += BLOCK) other_work[byte]++;
}

bool run_call(uint64_t) {
  uint32_t number = registers[KERNEL / 4] & ~RELIES_ON_CHIP;
  const Core &core = BUILD.cores[number];
  SoftKernel &kernel = kernels[number];
  auto run_kernel = load(kernel);
  std::vector<uint64_t> &counts = kernel.counts;
  counts.resize(core.ports);
  each_port(core, [&](const Slot &slot, char *place, uint64_t count) {
    if (!count && registers[KERNEL / 4] & RELIES_ON_CHIP) return;
    widen(slot, kernel.ports[slot.port], place, counts[slot.port] = count);
  });
  uint64_t cycles;
  uint32_t status = registers[STATUS / 4] = run_kernel(kernel.ports.data(), counts.data(), &cycles);
  each_port(core, [&](const Slot &slot, char *place, uint64_t count) {
    if (slot.written && !status) narrow(slot, place, kernel.ports[slot.port], count);
  });

  store_element(memory, 0, BUILD.id);
  store_element(memory, 2, status), store_element(memory, 3, registers[SERIAL / 4]);
  registers[CONTROL / 4] = DONE | IDLE;
  let_caches_cool();
  return true;
}

uint32_t get(uint32_t offset) { return offset >= OWN_BUILD ? BUILD.id >> 8 * (offset - OWN_BUILD) : registers[offset / 4]; }

void release() {
  free(memory);
  std::vector<char>().swap(other_work);
  for (SoftKernel &kernel : kernels)
    for (void *port : kernel.ports) free(port);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) const Simulator a3d_simulator = {
    [](uint64_t bytes) { return free(memory), memory = (char *)malloc(bytes); },
    0,
    get,
    [](uint32_t offset, uint32_t value) { registers[offset / 4] = value; },
    run_call,
    release,
};
