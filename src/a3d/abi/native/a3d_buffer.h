// Memory that is used again in every call. Its first use is the costly one: a page fault takes several times as long as
// copying the page. Huge pages are no remedy, since on a virtual machine they can take longer still.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

namespace a3d {

constexpr size_t PAGE = 4096, FEW_PAGES = 4 * PAGE;

// Linux's MADV_POPULATE_READ and MADV_POPULATE_WRITE. Older headers lack the names, and older kernels refuse the advice.
enum Use { TO_READ = 22, TO_WRITE = 23 };

// Takes the page faults of some memory all at once, which is quicker. It changes no byte.
inline void prefault([[maybe_unused]] const void *start, [[maybe_unused]] size_t bytes, [[maybe_unused]] Use use) {
#ifdef __linux__
  size_t before = uintptr_t(start) % PAGE;
  if (bytes >= FEW_PAGES) madvise((char *)start - before, before + bytes, use);
#endif
}

// Its room is aligned to 64 bytes, and loses its contents when it has to grow.
// It is empty when it is all zeros. It has no destructor, since calls may come from exit handlers.
class Buffer {
 public:
  // Room for this many bytes, or null. New room is all zeros, and costs nothing until it is touched.
  char *try_reserve(size_t bytes) {
    if (has_room(bytes)) return start;
    size_t spare = start ? bytes / 4 : 0;  // What has grown once will grow again.
    release();
    if (!allocate(bytes + spare)) allocate(bytes);
    return start;
  }

  char *reserve(size_t bytes) {
    if (!try_reserve(bytes)) fputs("a3d: out of memory\n", stderr), abort();
    return start;
  }

  // The same, for a caller that is going to write all of it.
  char *room(size_t bytes) {
    reserve(bytes);
    if (bytes > written) prefault(start + written, bytes - written, TO_WRITE), written = bytes;
    return start;
  }

  bool has_room(size_t bytes) const { return start && bytes <= size; }

  void release() {
#ifdef __linux__
    if (size >= FEW_PAGES) munmap(start, size), start = nullptr;
#endif
    free(start);
    start = nullptr, size = written = 0;
  }

 private:
  bool allocate(size_t bytes) {
    bytes = bytes / 64 * 64 + 64;
    start = (char *)zeros(bytes);
    size = start ? bytes : 0;
    return start;
  }

  static void *zeros(size_t bytes) {
#ifdef __linux__
    if (bytes >= FEW_PAGES) {
      void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      return pages == MAP_FAILED ? nullptr : pages;
    }
#endif
    void *block = aligned_alloc(64, bytes);
    return block ? memset(block, 0, bytes) : nullptr;
  }

  char *start = nullptr;
  size_t size = 0, written = 0;
};

}  // namespace a3d
