#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../a3d_extent.h"
#include "runtime.h"

// Not through our own mmap, for which this would be the application's memory.
void *a3d::reserve(size_t bytes) {
  void *start = (void *)syscall(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    static const char message[] = "a3d: out of address space for the table of object extents\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    abort();
  }
  return start;
}

// A variable that a library exports although the build did not compile it, such as the C library's.
static bool find_exported(const void *p, a3d::Extent &found) {
  Dl_info info;
  ElfW(Sym) *symbol;
  if (!dladdr1(p, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol) return false;
  found.base = (const char *)info.dli_saddr, found.size = symbol->st_size;
  return ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && size_t((const char *)p - found.base) < found.size;
}

bool a3d_extent(const void *p, const char **base, size_t *size) {
  a3d::Extent found;
  if (!p) return false;
  if (!(a3d::find_on_stack(p, found) || a3d::find_on_heap(p, found) || a3d::find_global(p, found) ||
        a3d::find_on_other_stack(p, found) || find_exported(p, found) || a3d::find_mapping(p, found)))
    return false;
  *base = found.base;
  *size = found.size;
  return true;
}
