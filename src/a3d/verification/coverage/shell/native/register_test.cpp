// register_test SIMULATOR BUILD
// Works the registers of a simulated card in ways that the driver never does, and checks them against a3d_control.v's list.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <initializer_list>

#include "registers.h"
#include "simulator.h"

using namespace a3d;
using namespace a3d::card;

namespace {

constexpr uint32_t READY = 8, RESTART = 0x80, ALL = 0xffffffff;
constexpr uint64_t PLENTY = 1'000'000;  // cycles for a call that only writes its receipt
const Simulator *simulator;
uint64_t build;

void expect(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "it is not so that %s\n", what);
  exit(1);
}

uint32_t get(uint32_t offset) { return simulator->get(offset); }
void set(uint32_t offset, uint32_t value) { simulator->set(offset, value); }
uint64_t get_wide(uint32_t offset) { return get(offset) | uint64_t(get(offset + 4)) << 32; }
void set_wide(uint32_t offset, uint64_t value) {
  set(offset, value);
  set(offset + 4, value >> 32);
}

void test_reset_values() {
  expect(get(CONTROL) == IDLE, "it is idle after a reset");
  for (uint32_t offset = ALLOW_INTERRUPT; offset < OWN_BUILD; offset += 4) expect(!get(offset), "a reset clears the registers");
}

void test_arguments() {
  for (uint32_t pattern : {ALL, 0x5a5a5a5au, 0u}) {
    for (uint32_t offset = BUFFER; offset < STATUS; offset += 4) set(offset, pattern ^ offset);
    for (uint32_t offset = BUFFER; offset < STATUS; offset += 4) expect(get(offset) == (pattern ^ offset), "each argument keeps its value");
  }
}

void test_other_offsets() {
  for (uint32_t offset = STATUS; offset < 0x1000; offset += 4) {
    uint32_t before = get(offset);
    set(offset, ALL);
    expect(get(offset) == before, "writes past the arguments are ignored");
    expect(offset < OWN_BUILD + 8 || !before, "unused offsets read as zero");
  }
  for (uint32_t offset = BUFFER; offset < STATUS; offset += 4) expect(get(offset) == offset, "no other offset reaches an argument");
  expect(get(CONTROL) == IDLE, "no other offset starts a call");
  expect(get_wide(OWN_BUILD) == build, "it knows its build");
}

// Starts a call that must be refused with a receipt and nothing else.
void start_foreign_call(uint64_t expected_build, uint32_t kernel, uint32_t serial, uint32_t control = START) {
  set_wide(BUFFER, simulator->address);
  set(KERNEL, kernel);
  set(SERIAL, serial);
  set_wide(PATIENCE, 0);
  set_wide(EXPECTED_BUILD, expected_build);
  set(CONTROL, control);
}

void test_refusal(uint64_t expected_build, uint32_t kernel, uint32_t serial) {
  char *memory = simulator->memory(64), expected[64];
  struct {
    uint64_t build;
    uint32_t status, serial;
  } receipt = {build, OTHER_BUILD, serial};
  memset(memory, 0x77, sizeof expected);
  memset(expected, 0x77, sizeof expected);
  memcpy(expected, &receipt, sizeof receipt);

  start_foreign_call(expected_build, kernel, serial);
  expect(simulator->run(PLENTY), "a refused call ends with an interrupt");
  expect(get(CONTROL) == (DONE | IDLE | READY) && get(CONTROL) == IDLE, "a read clears done and ready");
  expect(get(STATUS) == OTHER_BUILD && get_wide(CYCLES), "a call for another build or kernel is refused");
  expect(!memcmp(memory, expected, sizeof expected), "a refused call writes its receipt and no more");
  expect(get(INTERRUPT_STATUS) == 3, "done and ready have both interrupted");
  set(INTERRUPT_STATUS, 3);
  expect(!get(INTERRUPT_STATUS) && !simulator->run(4), "writing ones ends the interrupt");
}

bool becomes_done() {
  for (uint64_t polls = 0; polls < PLENTY; polls++)
    if (get(CONTROL) & DONE) return true;
  return false;
}

void test_restart_without_interrupts() {
  set(ALLOW_INTERRUPT, 0);
  start_foreign_call(~build, 0, 1, START | RESTART);
  expect(becomes_done() && becomes_done() && get(CONTROL) & RESTART, "it restarts by itself");
  expect(!simulator->run(4) && get(INTERRUPT_STATUS), "an interrupt that is not allowed is only noted");
  set(CONTROL, 0);
  for (uint64_t polls = 0; !(get(CONTROL) & IDLE); polls++) expect(polls < PLENTY, "it stops restarting");
}

}  // namespace

int main(int, char **words) {
  void *library = dlopen(words[1], RTLD_NOW);
  simulator = library ? (const Simulator *)dlsym(library, "a3d_simulator") : nullptr;
  expect(simulator, "the simulator can be loaded");
  build = strtoull(words[2], nullptr, 16);

  test_reset_values();
  test_arguments();
  test_other_offsets();
  set(INTERRUPT_CAUSES, 3);
  set(ALLOW_INTERRUPT, 1);
  expect(get(INTERRUPT_CAUSES) == 3 && get(ALLOW_INTERRUPT) == 1, "the interrupt's settings keep their values");
  test_refusal(build ^ 1, 0, ALL);
  test_refusal(build ^ 1ull << 63, 0, 0);
  test_refusal(build, ALL, 7);
  set(BUFFER, ALL);  // as another process would
  test_refusal(build, RELIES_ON_CHIP, 8);
  test_restart_without_interrupts();
}
