// The calling convention inside a driver. Unlike a3d_run, it leaves its inputs alone, so that they need not be copies.
#pragma once
#include <stdint.h>
#include <string.h>

#include "a3d_call.h"

namespace a3d {

// given[i] has counts[i] elements and no more, and need not be aligned. results[i] starts as given[i]. After a status of
// OK, that of a written port points to its new elements, which last until the next call.
using Exchange = uint32_t(const void *const *given, const uint64_t *counts, const void **results);

// Consecutive elements of a port that is not in one place. Where they are null, they are zeros.
struct Piece {
  const char *elements;
  uint64_t count;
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

}  // namespace a3d
