// What the driver needs on a processor with no operating system and no C++ library.
#include <stdlib.h>

#include "containers.h"
#include "soc.h"

// No object's extent is known,
extern "C" bool a3d_extent(const void *, const char **, size_t *) { return false; }

// but all of them lie in the SDRAM, and all of that can be read.
extern "C" bool a3d_surroundings(const void *pointer, const char **base, size_t *size) {
  *base = (const char *)RAM_START;
  *size = RAM_END - RAM_START;
  return uintptr_t(pointer) - RAM_START < *size;
}

[[gnu::weak]] void *operator new(size_t size) { return a3d::host::or_abort(malloc(size ? size : 1)); }
[[gnu::weak]] void *operator new[](size_t size) { return operator new(size); }
[[gnu::weak]] void operator delete(void *block) noexcept { free(block); }
[[gnu::weak]] void operator delete[](void *block) noexcept { free(block); }
[[gnu::weak]] void operator delete(void *block, size_t) noexcept { free(block); }
[[gnu::weak]] void operator delete[](void *block, size_t) noexcept { free(block); }

extern "C" {
[[gnu::weak]] void *__dso_handle;
[[gnu::weak]] void __cxa_pure_virtual() { abort(); }

// The processor has no atomic instructions, and with one thread it needs none.
unsigned long long __atomic_load_8(const volatile void *counter, int) { return *(const volatile uint64_t *)counter; }
unsigned long long __atomic_fetch_add_8(volatile void *counter, unsigned long long amount, int) {
  uint64_t before = *(volatile uint64_t *)counter;
  *(volatile uint64_t *)counter = before + amount;
  return before;
}
}
