// The transport of a LiteX system's own processor, with no operating system. ../../firmware/Makefile builds it.
// The two share the SDRAM, so nothing is copied.
#include <stdlib.h>

#include "registers.h"
#include "soc.h"

namespace a3d::card {
namespace {

class Litex final : public RegisterTransport {
 public:
  char *buffer(uint64_t bytes) override {
    if (bytes > RAM_END - RAM_START) return nullptr;
    if (bytes > room) {
      free(memory);
      memory = (char *)aligned_alloc(64, bytes);
      room = memory ? bytes : 0;
    }
    return memory;
  }

  // The cache writes through, and the bus keeps the order of writes, so only the compiler could hold one back.
  bool send(uint64_t, uint64_t) override {
    asm volatile("" ::: "memory");
    return true;
  }

  bool fetch(uint64_t, uint64_t) override {
    invalidate_data_cache();
    return true;
  }

 private:
  uint32_t get(uint32_t offset) override { return ACCELERATOR[offset / 4]; }
  void set(uint32_t offset, uint32_t value) override { ACCELERATOR[offset / 4] = value; }
  uint64_t buffer_address() override { return uintptr_t(memory); }

  // A card that misses the limit is given up, so its buffer is never freed and it can write nothing else.
  bool wait_until_done(double seconds) override {
    uint64_t start = cycles_since_reset(), limit = seconds < 1e9 ? uint64_t(seconds * CLOCK_HZ) : UINT64_MAX;
    while (!(get(CONTROL) & DONE))
      if (cycles_since_reset() - start > limit) return false;
    return true;
  }

  char *memory = nullptr;
  uint64_t room = 0;
};

}  // namespace

Transport *open_transport(char *, size_t) { return new Litex; }

}  // namespace a3d::card
