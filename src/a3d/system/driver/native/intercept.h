// What the driver must know of each kernel besides its plan. The table is generated.
#pragma once
#include "a3d_exchange.h"
#include "a3d_host.h"

// A build with the source hook has this. See `Kernel::find_surroundings`.
extern "C" [[gnu::weak]] bool a3d_surroundings(const void *pointer, const char **base, size_t *size);
// In such a build, a file that is no longer what the kernel with this slug was made from, or null.
extern "C" [[gnu::weak]] const char *a3d_changed_source(const char *kernel);

namespace a3d::host {

struct Offloaded {
  const Plan *plan;
  const char *title;         // the function's name in the source
  const Converter *formats;  // between the application's own types and the card
  bool alone;                // its calls are offloaded only while the process has one thread
  bool needs_extents;        // a guard of its formats looks at whole arrays, so a window may not overreach
};

extern const Table<Offloaded> KERNELS;

}  // namespace a3d::host
