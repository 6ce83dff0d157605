// Memory that is used again in every call. Its first use is the costly one: a page fault takes longer than copying the page.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

namespace a3d {

// It is empty when it is all zeros. It has no destructor, since calls may come from exit handlers.
class Buffer {
 public:
  static constexpr size_t PAGE = 4096;

  // Room for this many bytes, or null. It is aligned to 64 bytes, and on Linux to a page if it is as large as one.
  // When it has to grow, its contents are lost.
  char *try_room(size_t bytes) {
    if (start && bytes <= size) return start;
    size_t spare = start ? bytes / 4 : 0;  // What has grown once will grow again.
    release();
    if (!allocate(bytes + spare)) allocate(bytes);
    return start;
  }

  char *room(size_t bytes) {
    if (!try_room(bytes)) fputs("a3d: out of memory\n", stderr), abort();
    return start;
  }

  size_t capacity() const { return size; }

  void release() {
#ifdef __linux__
    if (size >= PAGE) munmap(start, size), start = nullptr;
#endif
    free(start);
    start = nullptr, size = 0;
  }

 private:
  static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

  bool allocate(size_t bytes) {
    bytes = round_up(bytes ? bytes : 1, 64);
#ifdef __linux__
    if (bytes >= PAGE) bytes = round_up(bytes, MAPPED_UNIT);
    start = bytes >= PAGE ? map(bytes) : (char *)aligned_alloc(64, bytes);
#else
    start = (char *)aligned_alloc(64, bytes);
#endif
    size = start ? bytes : 0;
    return start;
  }

#ifdef __linux__
#ifdef __x86_64__
  static constexpr size_t MAPPED_UNIT = PAGE;
#else
  static constexpr size_t MAPPED_UNIT = 64 << 10;  // the largest page that Linux has on Arm
#endif

  // Buffers lie one after another, so that they share huge pages. Clearing one of those takes as long as some fifty
  // faults, so the first few buffers, which may be the only ones, lie in ordinary pages before them.
  static char *map(size_t bytes) {
    constexpr size_t HUGE_PAGE = 2 << 20, ORDINARY = 128 << 10, AREA = 32 << 20;
    static thread_local uintptr_t next, end;
    if (bytes > end - next) {
      size_t huge = round_up(bytes > AREA ? bytes : AREA, HUGE_PAGE);
      void *area = mmap(nullptr, ORDINARY + HUGE_PAGE + huge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (area == MAP_FAILED) return nullptr;
      uintptr_t boundary = round_up(uintptr_t(area) + ORDINARY, HUGE_PAGE);
      madvise((void *)boundary, huge, MADV_HUGEPAGE);
      next = bytes <= ORDINARY ? boundary - ORDINARY : boundary;
      end = boundary + huge;
    }
    next += bytes;
    return (char *)(next - bytes);
  }
#endif

  char *start = nullptr;
  size_t size = 0;
};

}  // namespace a3d
