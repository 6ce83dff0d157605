// What a simulated card offers the transport in simulator_transport.cpp.
#pragma once
#include <stdint.h>

namespace a3d::card {

struct Simulator {
  // The board's memory, grown to at least this size, and the address at which the accelerator finds it.
  char *(*memory)(uint64_t bytes);
  uint64_t address;
  uint32_t (*get)(uint32_t offset);
  void (*set)(uint32_t offset, uint32_t value);
  // Runs until the interrupt, or for this many cycles. Returns whether the interrupt came.
  bool (*run)(uint64_t cycles);
  // Frees all its memory. Nothing may be called afterwards.
  void (*release)();
};

}  // namespace a3d::card
