// The core whose number the compiler's command line gives, as a3d_run. All such libraries share one driver.
#include "card.h"

extern "C" __attribute__((visibility("default")))
uint32_t a3d_run(void *const *ports, const uint64_t *counts, uint64_t *cycles) {
  return a3d::card::run(A3D_CORE, ports, counts, cycles);
}
