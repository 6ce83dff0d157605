// What the driver can learn of an application's memory on Linux when a3d did not build it.
// heap.cpp stands in for malloc and mappings.cpp for mmap, so their blocks are known exactly. Of any other object only
// the surroundings are.
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime.h"

bool a3d::profiling;

void *a3d::reserve(size_t bytes) {
  void *start = (void *)syscall(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) fputs("a3d: out of address space for the table of heap blocks\n", stderr), abort();
  return start;
}

namespace {

bool holds(const a3d::Extent &extent, const void *pointer) { return uintptr_t(pointer) - uintptr_t(extent.base) < extent.size; }

// The live part of this thread's stack.
bool find_in_stack(const void *pointer, a3d::Extent &found) {
  static thread_local a3d::Extent stack;
  if (pthread_attr_t attributes; !stack.size && !pthread_getattr_np(pthread_self(), &attributes)) {
    pthread_attr_getstack(&attributes, (void **)&stack.base, &stack.size);
    pthread_attr_destroy(&attributes);
  }
  const char *here = (const char *)__builtin_frame_address(0);
  if (!holds(stack, here)) return false;  // A coroutine or a signal handler is running.
  found = {here, size_t(stack.base + stack.size - here)};
  return holds(found, pointer);
}

// A segment of a program or a library.
bool find_in_segment(const void *pointer, a3d::Extent &found) {
  struct Search {
    const void *pointer;
    a3d::Extent &found;
  } search = {pointer, found};
  auto look = [](dl_phdr_info *module, size_t, void *context) {
    auto &[pointer, found] = *(Search *)context;
    for (int n = 0; n < module->dlpi_phnum; n++) {
      const auto &segment = module->dlpi_phdr[n];
      found = {(const char *)(module->dlpi_addr + segment.p_vaddr), segment.p_memsz};
      if (segment.p_type == PT_LOAD && segment.p_flags & PF_R && holds(found, pointer)) return 1;
    }
    return 0;
  };
  return dl_iterate_phdr(look, &search);
}

bool give(const a3d::Extent &found, const char **base, size_t *size) {
  *base = found.base;
  *size = found.size;
  return true;
}

}  // namespace

A3D_EXPORT bool a3d_extent(const void *pointer, const char **base, size_t *size) {
  a3d::Extent found;
  return (a3d::find_on_heap(pointer, found) || a3d::find_mapping(pointer, found)) && give(found, base, size);
}

// Other mappings are left out. One may be a device's, or may shrink while it is being read.
extern "C" bool a3d_surroundings(const void *pointer, const char **base, size_t *size) {
  a3d::Extent found;
  return (find_in_stack(pointer, found) || find_in_segment(pointer, found)) && give(found, base, size);
}
