// mmap and its relatives on top of the system calls, with a table of what the application has mapped.
//
// glibc's malloc and loader do not come through here. The table is small, and is searched from end to end.
#include <pthread.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime.h"

namespace {

constexpr size_t PAGE = 4096, MOST = 4096;

struct Mapping {
  char *start, *end;
  char *readable_end;  // A reserved range may be opened bit by bit, and a file may end early.
  char *limit;         // where that file ends
  bool is_shared;
} mappings[MOST];
size_t count;
int lock;

struct Locked {
  Locked() {
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) syscall(SYS_sched_yield);
  }
  ~Locked() { __atomic_store_n(&lock, 0, __ATOMIC_RELEASE); }
};

// Another thread may have held it.
[[gnu::constructor]] void unlock_in_children() {
  pthread_atfork(nullptr, nullptr, [] { lock = 0; });
}

char *least(char *a, char *b) { return a < b ? a : b; }
char *page_end(void *start, size_t size) { return (char *)start + (size + PAGE - 1) / PAGE * PAGE; }

void add(const Mapping &mapping) {
  if (mapping.start < mapping.end && count < MOST) mappings[count++] = mapping;
}

// Takes a range out of the table, and returns a mapping that it was in.
Mapping forget(char *start, char *end) {
  Mapping found = {};
  for (size_t n = count; n--;) {
    Mapping old = mappings[n];
    if (old.end <= start || end <= old.start) continue;
    found = old;
    mappings[n] = mappings[--count];
    add({old.start, start, least(old.readable_end, start), old.limit, old.is_shared});
    add({end, old.end, old.readable_end, old.limit, old.is_shared});
  }
  return found;
}

void *map(void *wanted, size_t size, int rights, int flags, int file, off_t offset) {
  char *start = (char *)syscall(SYS_mmap, wanted, size, rights, flags, file, offset);
  if (start == MAP_FAILED) return start;
  Locked held;
  forget(start, page_end(start, size));
  char *limit = (char *)UINTPTR_MAX;
  if (struct stat status; !(flags & MAP_ANONYMOUS)) {
    if (syscall(SYS_fstat, file, &status) || !S_ISREG(status.st_mode) || status.st_size < offset) return start;
    limit = start + (status.st_size - offset);
  }
  // A kernel works on a copy, so it would miss what another process writes meanwhile, and might undo that.
  if (flags & MAP_SHARED && rights & PROT_WRITE) return start;
  add({start, start + size, rights & PROT_READ ? least(start + size, limit) : start, limit, bool(flags & MAP_SHARED)});
  return start;
}

}  // namespace

bool a3d::find_mapping(const void *p, Extent &found) {
  Locked held;
  bool is_at_end = false;
  for (size_t n = 0; n < count; n++) {
    const Mapping &mapping = mappings[n];
    if (p < mapping.start || p > mapping.readable_end || mapping.readable_end <= mapping.start) continue;
    found = {mapping.start, size_t(mapping.readable_end - mapping.start)};
    if (p < mapping.readable_end) return true;
    is_at_end = true;  // unless another begins here
  }
  return is_at_end;
}

A3D_EXPORT void *mmap(void *wanted, size_t size, int rights, int flags, int file, off_t offset) {
  return map(wanted, size, rights, flags, file, offset);
}

A3D_EXPORT void *mmap64(void *wanted, size_t size, int rights, int flags, int file, off_t offset) {
  return map(wanted, size, rights, flags, file, offset);
}

A3D_EXPORT int munmap(void *start, size_t size) {
  Locked held;
  int result = syscall(SYS_munmap, start, size);
  if (!result) forget((char *)start, page_end(start, size));
  return result;
}

A3D_EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  void *wanted = flags & MREMAP_FIXED ? va_arg(rest, void *) : nullptr;
  va_end(rest);
  Locked held;
  char *start = (char *)syscall(SYS_mremap, old, old_size, size, flags, wanted);
  if (start == MAP_FAILED) return start;
  Mapping was = forget((char *)old, page_end(old, old_size));
  forget(start, page_end(start, size));
  bool is_plain_memory = was.limit == (char *)UINTPTR_MAX && was.readable_end == was.end;
  if (is_plain_memory) add({start, start + size, start + size, was.limit, was.is_shared});
  return start;
}

A3D_EXPORT int mprotect(void *first, size_t size, int rights) {
  char *start = (char *)first, *end = page_end(start, size);
  if (int result = syscall(SYS_mprotect, start, size, rights)) return result;
  Locked held;
  for (size_t n = count; n--;) {
    Mapping &mapping = mappings[n];
    if (mapping.end <= start || end <= mapping.start) continue;
    if (mapping.is_shared && rights & PROT_WRITE) mapping = mappings[--count];  // as in map()
    else if (start <= mapping.start && end < mapping.readable_end && !(rights & PROT_READ)) mapping.start = end;  // a guard page
    else if (!(rights & PROT_READ)) mapping.readable_end = least(mapping.readable_end, start);
    else if (start <= mapping.readable_end && end > mapping.readable_end) mapping.readable_end = least(least(end, mapping.end), mapping.limit);
  }
  return 0;
}
