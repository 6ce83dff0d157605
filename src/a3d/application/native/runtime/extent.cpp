#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../a3d_extent.h"
#include "runtime.h"

void *a3d::reserve(size_t bytes) {
  void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    static const char message[] = "a3d: out of address space for the table of object extents\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    abort();
  }
  return start;
}

bool a3d_extent(const void *p, const char **base, size_t *size) {
  a3d::Extent found;
  if (!p || !(a3d::find_on_stack(p, found) || a3d::find_on_heap(p, found) || a3d::find_global(p, found)))
    return false;
  *base = found.base;
  *size = found.size;
  return true;
}
