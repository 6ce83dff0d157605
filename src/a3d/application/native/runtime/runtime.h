// What the parts of the runtime share. It needs only the C library, so that C programs stay C programs.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define A3D_EXPORT extern "C" __attribute__((visibility("default")))

namespace a3d {

struct Extent {
  const char *base;
  size_t size;

  bool reaches(const void *p) const { return uintptr_t(p) - uintptr_t(base) <= size; }
};

// What the plugin emits for each translation unit.
struct Unit {
  Unit *next;
  const Extent *globals;
  size_t count;
  void (*list_thread_locals)(void (*visit)(void *context, const char *base, size_t size), void *context);
};

// Set in a run that is sampled. Zeroing and listing objects would be charged to the program, and no kernel is
// intercepted in such a run, so from then on the heap is the C library's own and the stack is left alone.
extern bool profiling __attribute__((visibility("hidden")));

bool find_on_stack(const void *p, Extent &found);
bool find_on_other_stack(const void *p, Extent &found);
bool find_on_heap(const void *p, Extent &found);
bool find_mapping(const void *p, Extent &found);
bool find_global(const void *p, Extent &found);

// Tells the sampler that the executable or library around this address belongs to the application.
void sample_module_of(const void *address);

// Zeroed address space that costs memory only where it is touched. Ends the program if there is none.
void *reserve(size_t bytes);

} // namespace a3d
