// One worker of a simulated card, as an object of the class that Verilator made of its module.
#pragma once
#include <svdpi.h>

#include <cstring>
#include <memory>
#include <vector>

#include "verilated.h"

// They last until their card is released.
inline std::vector<std::shared_ptr<void>> &worker_models() {
  static auto *all = new std::vector<std::shared_ptr<void>>;
  return *all;
}

template <class Model> class Worker {
 public:
  Model &model() {
    if (!only) worker_models().emplace_back(only = new Model(Verilated::threadContextp(), ""));
    return *only;
  }

  // A worker without a job changes no output, so its clock is left out once it has had time to settle.
  bool is_awake(bool in_reset, bool is_addressed) {
    if (is_busy || is_addressed || in_reset != was_in_reset) cycles_left = SETTLING;
    was_in_reset = in_reset;
    return cycles_left && cycles_left--;
  }

  void clock() {
    only->clk = 0;
    only->eval_step();
    only->clk = 1;
    only->eval_step();
  }

  bool is_busy = false;

 private:
  static constexpr int SETTLING = 16;
  Model *only = nullptr;
  bool was_in_reset = false;
  int cycles_left = SETTLING;
};
