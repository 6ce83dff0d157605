// Which of a kernel's arrays need not be loaded onto the chip, because its last call has left them there.
//
// The header says so by a length of 0, and is sent before the arrays have been compared. So it is a guess: an array that
// did not change last time is taken not to change now. If one has, the header is mended and sent again.
#pragma once
#include <stdlib.h>

#include "card.h"

namespace a3d::card {

class Chip {
 public:
  // What is known of one array.
  class Array {
   public:
    bool is_likely_kept(uint64_t at, uint64_t size) const { return is_steady && at == offset && size == bytes; }

    // After the array has been compared with the board's memory, which is what was last loaded.
    void note(const Slot &slot, uint64_t at, uint64_t size, bool has_changed) {
      is_steady = slot.is_on_chip && !slot.written && size >= LEAST_BYTES && !has_changed && at == offset && size == bytes;
      offset = at, bytes = size;
    }

   private:
    static constexpr uint64_t LEAST_BYTES = 16384;  // A smaller one would not pay for a wrong guess.
    uint64_t offset, bytes;
    bool is_steady;
  };

  // By slot; or null, if all arrays are to be loaded.
  Array *arrays_of(int kernel) {
    uint64_t slots = BUILD.header_bytes / 8;
    if (!arrays && !is_shared) arrays = (Array *)calloc(BUILD.size * slots, sizeof(Array));
    return arrays && !is_shared ? arrays + kernel * slots : nullptr;
  }

  bool is_shared = false;  // Another process has used the card.

 private:
  Array *arrays = nullptr;
};

}  // namespace a3d::card
