// One call's data on a kernel's ports, and what makes the call.
#pragma once
#include "a3d_buffer.h"
#include "a3d_exchange.h"
#include "a3d_host.h"
#include "containers.h"

namespace a3d::host {

// The first three are the arguments of an Exchange.
struct Ports {
  explicit Ports(const Plan &plan)
      : given(plan.ports.size), counts(plan.ports.size), results(plan.ports.size), copies(plan.ports.size),
        pieces(plan.ports.size) {}
  ~Ports() {
    for (Buffer &copy : copies) copy.release();
  }

  Vector<const void *> given;
  Vector<uint64_t> counts;
  Vector<const void *> results;
  Vector<Buffer> copies;  // for those that are not given where they lie in the application
  // If the runner takes them, a port of integers that it only reads may be left in a few long pieces, and is not given.
  bool takes_pieces = false;
  Vector<Vector<Piece>> pieces;
  bool joins_rows = true;  // until that has failed; see Walk
};

class Runner {
 public:
  // As an Exchange.
  virtual uint32_t run(Ports &ports) = 0;

 protected:
  ~Runner() = default;
};

}  // namespace a3d::host
