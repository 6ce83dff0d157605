// What a stand-alone kernel needs while it still works on the application's own memory layout.
#pragma once
#include <stdint.h>
#include <stdlib.h>

// These are the replay driver's.
extern "C" [[noreturn]] void a3d_guard_failed(uint32_t guard);
extern "C" void a3d_trace_access(uint32_t site, const void *pointer);
extern "C" void a3d_trace_size(uint32_t site, uint64_t bytes);
extern "C" char *a3d_allocate(uint64_t bytes);
extern "C" void a3d_release(char *block);
extern "C" int64_t a3d_block_size(char *block);
// They report how many blocks from a site are live, and whether a block is the application's. Both return it.
extern "C" char *a3d_counted(uint32_t site, char *block);
extern "C" char *a3d_freed(uint32_t site, char *block);

template <class T> T &as(char *address) { return *(T *)address; }

inline uint32_t to_bits(float x) { return __builtin_bit_cast(uint32_t, x); }
inline uint64_t to_bits(double x) { return __builtin_bit_cast(uint64_t, x); }
inline float from_bits32(uint32_t bits) { return __builtin_bit_cast(float, bits); }
inline double from_bits64(uint64_t bits) { return __builtin_bit_cast(double, bits); }

// Leaves the kernel if it is about to take a path that only the original code has.
inline void require(bool ok, uint32_t guard) {
  if (!ok) a3d_guard_failed(guard);
}

inline char *heap(uint64_t bytes) { return a3d_allocate(bytes); }
inline void release(char *memory) { a3d_release(memory); }

// A local array, which lasts until its declaration is reached again.
template <int Declaration> char *stack(uint64_t bytes) {
  static char *memory;
  free(memory);
  return memory = (char *)malloc(bytes);
}

inline char *traced(uint32_t site, char *address) { return a3d_trace_access(site, address), address; }
template <class T> T sized(uint32_t site, T bytes) { return a3d_trace_size(site, bytes), bytes; }
