// Runs calls on a card. It needs only the C library, so a board's own processor can use it too.
#pragma once
#include <stdint.h>

#include "a3d_call.h"
#include "a3d_exchange.h"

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
  bool is_on_chip = false;  // an array that is loaded whole, and stays there until it is loaded again
};

struct Core {
  const Slot *slots;
  int size, ports;
  uint64_t patience;  // the cycles after which the watchdog ends a call
};

struct Build {
  uint64_t id;
  int clock_mhz;
  uint64_t memory_bytes, header_bytes;
  uint64_t gap_bytes;  // sending this many takes as long as starting a transfer
  const Core *cores;
  int size;
};

// Generated for each accelerator.
extern const Build BUILD;

// As an Exchange, for the core with this number. The caller keeps other threads off until it has used the results.
uint32_t exchange(int core, const void *const *given, const Pieces *pieces, const uint64_t *counts, const void **results);

// As a3d_run, for a program that uses the card by itself.
__attribute__((visibility("default"))) uint32_t run(int core, void *const *ports, const uint64_t *counts, uint64_t *cycles);

// Whether the card was missing or has failed. It has then said so, and every later call fails at once.
bool is_given_up();

// Prints a line on standard error, unless A3D_QUIET is set.
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

}  // namespace a3d::card
