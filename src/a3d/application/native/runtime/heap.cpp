// malloc and its relatives on top of glibc's, with zeroed blocks and a constant-time map from address to block.
//
// The map has one byte for every 16 bytes of heap, set where a live block starts, and for every page the block that
// runs into it from an earlier page. Threads write only the entries of their own blocks, so nothing is locked.
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

extern "C" {
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);
}

namespace {

constexpr size_t GRAIN = 16, PAGE = 4096, REGION = size_t(1) << 28, ADDRESS_SPACE = size_t(1) << 48;
constexpr size_t PADDING = 8;
constexpr size_t LARGE = 64 << 10; // From here on calloc is quicker than memset: fresh pages are already zero.
constexpr size_t HUGE_BLOCK = 32 << 20;

struct Header {
  size_t size;
  size_t offset : 63; // From the start of glibc's block to ours.
  size_t is_pinned : 1;
};
static_assert(sizeof(Header) == GRAIN);

struct Region {
  char starts[REGION / GRAIN];
  char *entering[REGION / PAGE]; // May be stale: `starts` and the header decide.
};

Region *regions[ADDRESS_SPACE / REGION];

Header &header(const void *block) { return ((Header *)block)[-1]; }

Region *existing_region(uintptr_t address) {
  return address < ADDRESS_SPACE ? __atomic_load_n(&regions[address / REGION], __ATOMIC_ACQUIRE) : nullptr;
}

Region &region(uintptr_t address) {
  Region *known = existing_region(address);
  if (known)
    return *known;
  auto *fresh = (Region *)a3d::reserve(sizeof(Region));
  if (__atomic_compare_exchange_n(&regions[address / REGION], &known, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return *fresh;
  munmap(fresh, sizeof(Region));
  return *known;
}

char &start_flag(const void *block) { return region(uintptr_t(block)).starts[uintptr_t(block) % REGION / GRAIN]; }

bool is_live(const void *block) { return block && existing_region(uintptr_t(block)) && start_flag(block); }

void *publish(void *raw, size_t offset, size_t size) {
  char *block = (char *)raw + offset;
  header(block) = {size, offset, false};
  for (uintptr_t page = (uintptr_t(block) | (PAGE - 1)) + 1; page <= uintptr_t(block) + size; page += PAGE)
    region(page).entering[page % REGION / PAGE] = block;
  __atomic_store_n(&start_flag(block), 1, __ATOMIC_RELEASE);
  return block;
}

void *fail(int error) {
  errno = error;
  return nullptr;
}

void *allocate(size_t size, size_t alignment = GRAIN) {
  if (a3d::profiling)
    return alignment <= GRAIN ? __libc_malloc(size) : __libc_memalign(alignment, size);
  if (size >= ADDRESS_SPACE || alignment >= ADDRESS_SPACE)
    return fail(ENOMEM);
  size_t offset = GRAIN;
  while (offset < alignment)
    offset *= 2;
  size_t total = offset + size + PADDING;
  bool zeroed = offset == GRAIN && size >= LARGE;
  void *raw = zeroed ? __libc_calloc(1, total) : __libc_memalign(offset, total);
  if (!raw)
    return nullptr;
  if (!zeroed)
    memset((char *)raw + offset, 0, size + PADDING);
  return publish(raw, offset, size);
}

// Once a call is recorded, freed memory waits here before it is used again. A pointer that the program keeps to it
// would otherwise seem to lead into some newer block.
bool quarantines;

template <size_t SLOTS> void *exchange_in_quarantine(void *raw) {
  static void *waiting[SLOTS];
  static size_t next;
  return __atomic_exchange_n(&waiting[__atomic_fetch_add(&next, 1, __ATOMIC_RELAXED) % SLOTS], raw, __ATOMIC_ACQ_REL);
}

void release(void *block) {
  if (!is_live(block))
    return __libc_free(block); // Null, a block of glibc's own, or an error for glibc to report.
  start_flag(block) = 0;
  Header old = header(block);
  void *raw = (char *)block - old.offset;
  if (old.is_pinned)
    return;
  if (quarantines && old.size < HUGE_BLOCK)
    raw = old.size < LARGE ? exchange_in_quarantine<4096>(raw) : exchange_in_quarantine<32>(raw);
  __libc_free(raw);
}

void *resize(void *block, size_t size) {
  if (!block)
    return allocate(size);
  if (!is_live(block))
    return __libc_realloc(block, size);
  if (!size)
    return release(block), nullptr;
  if (size >= ADDRESS_SPACE)
    return fail(ENOMEM);
  Header old = header(block);
  if (old.is_pinned || (quarantines && old.size < LARGE)) {
    void *moved = allocate(size);
    if (moved)
      memcpy(moved, block, size < old.size ? size : old.size), release(block);
    return moved;
  }
  start_flag(block) = 0;
  void *raw = __libc_realloc((char *)block - old.offset, old.offset + size + PADDING);
  if (!raw)
    return start_flag(block) = 1, nullptr;
  size_t kept = size < old.size ? size : old.size;
  memset((char *)raw + old.offset + kept, 0, size - kept + PADDING);
  return publish(raw, old.offset, size);
}

} // namespace

bool a3d::find_on_heap(const void *p, Extent &found) {
  Region *map = existing_region(uintptr_t(p));
  if (!map)
    return false;
  uintptr_t page = uintptr_t(p) & ~(PAGE - 1);
  const char *flags = &map->starts[page % REGION / GRAIN];
  auto *nearest = (const char *)memrchr(flags, 1, uintptr_t(p) % PAGE / GRAIN + 1);
  const char *block = nearest ? (const char *)page + (nearest - flags) * GRAIN : map->entering[page % REGION / PAGE];
  if (!is_live(block))
    return false;
  found = {block, header(block).size};
  return found.reaches(p);
}

A3D_EXPORT bool a3d_pin(const void *block) {
  quarantines = true;
  bool is_block = uintptr_t(block) % GRAIN == 0 && is_live(block);
  if (is_block)
    header(block).is_pinned = true;
  return is_block;
}

A3D_EXPORT void *malloc(size_t size) { return allocate(size); }
A3D_EXPORT void free(void *block) { release(block); }
A3D_EXPORT void *realloc(void *block, size_t size) { return resize(block, size); }
A3D_EXPORT void *memalign(size_t alignment, size_t size) { return allocate(size, alignment); }
A3D_EXPORT void *aligned_alloc(size_t alignment, size_t size) { return allocate(size, alignment); }
A3D_EXPORT void *valloc(size_t size) { return allocate(size, getpagesize()); }

A3D_EXPORT size_t malloc_usable_size(void *block) {
  if (is_live(block))
    return header(block).size;
  static size_t (*original)(void *);
  if (!original)
    original = (decltype(original))dlsym(RTLD_NEXT, "malloc_usable_size");
  return original(block);
}

A3D_EXPORT void *calloc(size_t count, size_t size) {
  if (a3d::profiling)
    return __libc_calloc(count, size);
  size_t total;
  return __builtin_mul_overflow(count, size, &total) ? fail(ENOMEM) : allocate(total);
}

A3D_EXPORT void *pvalloc(size_t size) {
  size_t page = getpagesize();
  return size >= ADDRESS_SPACE ? fail(ENOMEM) : allocate((size + page - 1) / page * page, page);
}

A3D_EXPORT int posix_memalign(void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || alignment & (alignment - 1))
    return EINVAL;
  void *block = allocate(size, alignment);
  if (!block)
    return ENOMEM;
  *result = block;
  return 0;
}
