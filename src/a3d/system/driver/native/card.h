// Runs calls on a card. It needs only the C library, so a board's own processor can use it too.
#pragma once
#include <stdint.h>

#include "a3d_call.h"

namespace a3d::card {

enum Kind {
  SCALAR,
  ARRAY,
  SCRATCH,  // an array of the kernel's own that is too large for the chip
};

// One slot of a call's header.
struct Slot {
  Kind kind;
  int port;
  int host_bytes, card_bytes;  // of an element
  int bits;                    // those that the hardware carries
  bool is_signed, written;
  uint64_t scratch_bytes;
};

struct Core {
  const Slot *slots;
  int size;
  uint64_t patience;  // the cycles after which the watchdog ends a call
};

struct Build {
  uint64_t id;
  int clock_mhz;
  uint64_t memory_bytes, header_bytes;
  const Core *cores;
};

// Generated for each accelerator.
extern const Build BUILD;

// As a3d_run, for the core with this number.
__attribute__((visibility("default"))) uint32_t run(int core, void *const *ports, const uint64_t *counts, uint64_t *cycles);

// Whether the card was missing or has failed. It has then said so, and every later call fails at once.
bool is_given_up();

// Prints a line on standard error, unless A3D_QUIET is set.
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

}  // namespace a3d::card
