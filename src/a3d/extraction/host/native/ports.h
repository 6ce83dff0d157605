// One call's data on a kernel's ports, and what makes the call.
#pragma once
#include "a3d_buffer.h"
#include "a3d_exchange.h"
#include "a3d_host.h"
#include "containers.h"

namespace a3d::host {

// The first four are the arguments of an Exchange.
struct Ports {
  explicit Ports(const Plan &plan)
      : given(plan.ports.size), pieces(plan.ports.size), counts(plan.ports.size), results(plan.ports.size),
        copies(plan.ports.size), piece_lists(plan.ports.size) {}
  ~Ports() {
    for (Buffer &copy : copies) copy.release();
  }

  Vector<const void *> given;
  Vector<Pieces> pieces;
  Vector<uint64_t> counts;
  Vector<const void *> results;
  Vector<Buffer> copies;  // for those that are not given where they lie in the application
  Vector<Vector<Piece>> piece_lists;  // what `pieces` point to
  // If the runner takes them, a port that it only reads may be left in a few long pieces. So may one that it converts.
  bool takes_pieces = false;
  bool (*is_converted)(int port) = nullptr;
  // See Walk. Each holds until it has made a call fail.
  bool joins_rows = true, cuts_windows = false;
};

class Runner {
 public:
  // As an Exchange.
  virtual uint32_t run(Ports &ports) = 0;
  // As a Converter's, once the call is sure to be taken.
  virtual void write_back() {}

 protected:
  ~Runner() = default;
};

}  // namespace a3d::host
