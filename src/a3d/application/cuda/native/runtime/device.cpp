#include "device.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

namespace a3d {
namespace {

constexpr size_t ALIGNMENT = 256;

struct Allocations {
  std::mutex lock;
  std::map<uintptr_t, size_t> sizes;
};

// Never destroyed, since programs free device memory in their own destructors.
Allocations &allocations() {
  static auto *all = new Allocations;
  return *all;
}

unsigned limit(int number) {
  int value = 0;
  attribute(&value, number);
  return value;
}

} // namespace

cudaError_t attribute(int *value, int number) {
  switch (number) {
#define ROW(runtime, driver, number, answer)                                                                           \
  case number:                                                                                                         \
    *value = answer;                                                                                                   \
    return cudaSuccess;
    A3D_ATTRIBUTES(ROW)
  }
  return cudaErrorInvalidValue;
}

// Zeroed, so that two runs record the same calls.
cudaError_t allocate(void **pointer, size_t bytes) {
  *pointer = nullptr;
  if (!bytes)
    return cudaSuccess;
  if (bytes > MEMORY_BYTES || posix_memalign(pointer, ALIGNMENT, bytes))
    return cudaErrorMemoryAllocation;
  std::memset(*pointer, 0, bytes);
  std::lock_guard held(allocations().lock);
  allocations().sizes[uintptr_t(*pointer)] = bytes;
  return cudaSuccess;
}

cudaError_t allocateRows(void **pointer, size_t *pitch, size_t width, size_t height) {
  *pitch = (width + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  return height && width > MEMORY_BYTES / height ? cudaErrorMemoryAllocation : allocate(pointer, *pitch * height);
}

cudaError_t release(void *pointer) {
  std::lock_guard held(allocations().lock);
  if (pointer && !allocations().sizes.erase(uintptr_t(pointer)))
    return cudaErrorInvalidValue;
  std::free(pointer);
  return cudaSuccess;
}

bool isValid(const void *start, size_t bytes) {
  std::lock_guard held(allocations().lock);
  auto next = allocations().sizes.upper_bound(uintptr_t(start));
  if (!start || next == allocations().sizes.begin())
    return start || !bytes;
  auto [first, size] = *--next;
  size_t offset = uintptr_t(start) - first;
  return offset >= size || bytes <= size - offset;
}

cudaError_t copy(void *to, const void *from, size_t bytes) {
  if (!isValid(to, bytes) || !isValid(from, bytes))
    return cudaErrorInvalidValue;
  if (bytes)
    std::memmove(to, from, bytes);
  return cudaSuccess;
}

cudaError_t copyRows(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height) {
  if (!width || !height)
    return cudaSuccess;
  if (width > toPitch || width > fromPitch || !isValid(to, (height - 1) * toPitch + width) ||
      !isValid(from, (height - 1) * fromPitch + width))
    return cudaErrorInvalidValue;
  for (size_t row = 0; row < height; row++)
    std::memmove(static_cast<char *>(to) + row * toPitch, static_cast<const char *>(from) + row * fromPitch, width);
  return cudaSuccess;
}

cudaError_t launch(Entry entry, void **arguments, dim3 grid, dim3 block, size_t sharedBytes) {
  Launch sizes{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, unsigned(sharedBytes)};
  for (int axis = 0; axis < 3; axis++)
    if (!sizes.grid[axis] || sizes.grid[axis] > limit(cudaDevAttrMaxGridDimX + axis) || !sizes.block[axis] ||
        sizes.block[axis] > limit(cudaDevAttrMaxBlockDimX + axis))
      return cudaErrorInvalidConfiguration;
  if (block.x * block.y * block.z > limit(cudaDevAttrMaxThreadsPerBlock) ||
      sharedBytes > limit(cudaDevAttrMaxSharedMemoryPerBlockOptin))
    return cudaErrorInvalidConfiguration;
  // Launches from several host threads take turns, because atomic functions are plain reads and writes.
  static std::mutex running;
  std::lock_guard held(running);
  entry(arguments, &sizes);
  return cudaSuccess;
}

} // namespace a3d

void a3d_cuda_fail(const char *message) {
  std::fflush(nullptr);
  std::fprintf(stderr, "a3d: %s\n", message);
  std::_Exit(70); // Not 1, with which a workload may be expected to end.
}
