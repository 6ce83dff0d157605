// Makes calls with an a3d_run, which may change any port, and needs room for each one's whole depth.
#pragma once
#include "ports.h"

namespace a3d::host {

class InPlace final : public Runner {
 public:
  InPlace(const Plan &plan, decltype(&a3d_run) kernel) : plan(plan), kernel(kernel) {
    for (const Port &port : plan.ports) whole.push_back(or_abort(calloc(port.depth, port.bytes)));
  }
  ~InPlace() {
    for (void *buffer : whole) free(buffer);
  }

  uint32_t run(Ports &ports) override {
    for (int n = 0; n < plan.ports.size; n++)
      ports.results[n] = memcpy(whole[n], ports.given[n], ports.counts[n] * plan.ports[n].bytes);
    return kernel(whole.data(), ports.counts.data(), &cycles);
  }

  uint64_t cycles = 0;  // as a simulator has set them

 private:
  const Plan &plan;
  decltype(&a3d_run) kernel;
  Vector<void *> whole;
};

}  // namespace a3d::host
