// Each thread's list of live stack objects, oldest first, kept by the calls that the plugin inserts.
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime.h"

namespace {

constexpr size_t CAPACITY = 1 << 20; // Objects beyond this many are zeroed but cannot be found.

__attribute__((tls_model("initial-exec"))) thread_local struct {
  a3d::Extent *objects;
  size_t depth;
} stack;

pthread_key_t at_thread_exit;

__attribute__((constructor)) void free_lists_with_their_threads() {
  pthread_key_create(&at_thread_exit, [](void *objects) {
    stack = {};
    munmap(objects, CAPACITY * sizeof(a3d::Extent));
  });
}

} // namespace

A3D_EXPORT size_t a3d_stack_enter() { return stack.depth; }

A3D_EXPORT void a3d_stack_add(char *base, size_t size) {
  memset(base, 0, size);
  if (!stack.objects) {
    stack.objects = (a3d::Extent *)a3d::reserve(CAPACITY * sizeof(a3d::Extent));
    pthread_setspecific(at_thread_exit, stack.objects);
  }
  if (stack.depth == CAPACITY)
    return;
  size_t slot = stack.depth++;
  __atomic_signal_fence(__ATOMIC_SEQ_CST); // Claimed first, since a signal handler may add objects too.
  stack.objects[slot] = {base, size};
}

A3D_EXPORT void a3d_stack_leave(size_t depth) {
  if (depth < stack.depth)
    stack.depth = depth;
}

A3D_EXPORT void a3d_stack_unwind(const char *stack_pointer) {
  while (stack.depth && stack.objects[stack.depth - 1].base < stack_pointer)
    stack.depth--;
}

bool a3d::find_on_stack(const void *p, Extent &found) {
  if (p < __builtin_frame_address(0))
    return false;
  for (size_t slot = stack.depth; slot--;)
    if (stack.objects[slot].reaches(p))
      return found = stack.objects[slot], true;
  return false;
}
