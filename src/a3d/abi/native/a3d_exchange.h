// The calling convention inside a driver. Unlike a3d_run, it leaves its inputs alone, so that they need not be copies.
#pragma once
#include <stdint.h>
#include <string.h>

#include "a3d_call.h"

namespace a3d {

// Consecutive elements of a port that is not in one place. Where they are null, they are zeros.
struct Piece {
  char *elements;
  uint64_t count;
  int64_t step;  // the bytes from one to the next
};

// All of such a port, or none if it is in one place.
struct Pieces {
  const Piece *first;
  uint64_t size;

  const Piece *begin() const { return first; }
  const Piece *end() const { return first + size; }
};

// given[i] has counts[i] elements and no more, and need not be aligned; or else pieces[i] has them, if there are `pieces`.
// results[i] starts as given[i]. After a status of OK, that of a written port points to its new elements, which last
// until the next call.
using Exchange = uint32_t(const void *const *given, const Pieces *pieces, const uint64_t *counts, const void **results);

// An Exchange that changes the form of some ports. One of those may be in pieces even if it is written. It then has no
// `results`, and `write_back` puts the elements that the last call has changed into its pieces.
struct Converter {
  Exchange *exchange;
  bool (*converts)(int port);
  void (*write_back)();
  bool pairs_arrays;  // A guard compares two ports if they are equally long, so neither may be cut short.
};

template <int BYTES> struct UnsignedOf;
template <> struct UnsignedOf<1> { using Type = uint8_t; };
template <> struct UnsignedOf<2> { using Type = uint16_t; };
template <> struct UnsignedOf<4> { using Type = uint32_t; };
template <> struct UnsignedOf<8> { using Type = uint64_t; };
template <int BYTES> using Unsigned = typename UnsignedOf<BYTES>::Type;

// Calls `use` with a value of the unsigned type of this size, so that its copies need no call.
template <class Use> void with_size(int bytes, Use use) {
  switch (bytes) {
    case 1: return use(uint8_t());
    case 2: return use(uint16_t());
    case 4: return use(uint32_t());
    default: return use(uint64_t());
  }
}

// An element of an array at any address.
template <class T> T load_element(const void *array, int64_t index = 0) {
  T value;
  memcpy(&value, (const char *)array + index * sizeof value, sizeof value);
  return value;
}

template <class T> void store_element(void *array, int64_t index, T value) {
  memcpy((char *)array + index * sizeof value, &value, sizeof value);
}

// Shows a port to `visit` in blocks: visit(elements, position, count). Only the last has fewer than BLOCK_ELEMENTS.
// What is not consecutive in memory is gathered into a block that stays in the processor's first cache.
constexpr uint64_t BLOCK_ELEMENTS = 512;
template <class T, class Visit> void each_block(Pieces pieces, Visit visit) {
  T block[BLOCK_ELEMENTS];
  uint64_t position = 0, filled = 0;
  for (const Piece piece : pieces) {
    for (uint64_t done = 0, now; done < piece.count; done += now) {
      now = piece.count - done < BLOCK_ELEMENTS - filled ? piece.count - done : BLOCK_ELEMENTS - filled;
      const char *from = piece.elements ? piece.elements + done * piece.step : nullptr;
      bool is_plain = from && piece.step == sizeof(T);
      if (is_plain && now == BLOCK_ELEMENTS) {
        visit(from, position, now), position += now;
        continue;
      }

      if (!from) memset(block + filled, 0, now * sizeof(T));
      else if (is_plain) memcpy(block + filled, from, now * sizeof(T));
      else for (uint64_t n = 0; n < now; n++) block[filled + n] = load_element<T>(from + n * piece.step);
      filled += now;
      if (filled == BLOCK_ELEMENTS) visit((const char *)block, position, filled), position += filled, filled = 0;
    }
  }
  if (filled) visit((const char *)block, position, filled);
}

}  // namespace a3d
