// What the driver must know of each kernel besides its plan. The table is generated.
#pragma once
#include "a3d_call.h"
#include "a3d_host.h"

namespace a3d::host {

struct Offloaded {
  const Plan *plan;
  const char *title;       // the function's name in the source
  decltype(&a3d_run) run;  // on the application's own types
  bool alone;              // its calls are offloaded only while the process has one thread
};

extern const Table<Offloaded> KERNELS;

}  // namespace a3d::host
