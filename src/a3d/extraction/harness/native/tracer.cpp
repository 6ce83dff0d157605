// Compiled together with a traced stand-alone kernel, this runs one call inside a copy of the application.
#include <malloc.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

#include "heap_blocks.h"

extern "C" void a3d_frame(char *frame);

namespace a3d::tracer {

struct Range {
  uint64_t low = UINT64_MAX, high = 0;
} touched[A3D_SITES + 1];  // by site: the addresses accessed, or the sizes allocated

jmp_buf leave_kernel;
a3d::host::HeapBlocks blocks;

}  // namespace a3d::tracer

extern "C" [[noreturn]] void a3d_guard_failed(uint32_t) { longjmp(a3d::tracer::leave_kernel, 1); }

extern "C" void a3d_trace_size(uint32_t site, uint64_t value) {
  using a3d::tracer::touched;
  if (value < touched[site].low) touched[site].low = value;
  if (value > touched[site].high) touched[site].high = value;
}

extern "C" void a3d_trace_access(uint32_t site, const void *pointer) { a3d_trace_size(site, uint64_t(pointer)); }

extern "C" char *a3d_allocate(uint64_t bytes) { return a3d::tracer::blocks.allocate(bytes); }

// The copy is about to end, so it can keep the application's blocks.
extern "C" void a3d_release(char *block) { a3d::tracer::blocks.release(block); }

// Under a3d's runtime that is the size which was asked for.
extern "C" int64_t a3d_block_size(char *block) { return malloc_usable_size(block); }

extern "C" char *a3d_counted(uint32_t site, char *block) { return a3d_trace_size(site, a3d::tracer::blocks.count(site, block)), block; }

extern "C" char *a3d_freed(uint32_t site, char *block) {
  return a3d_trace_size(site, block && a3d::tracer::blocks.size_of(block) < 0), block;
}

// Prints `[site, greatest],` for each site that the call reached. Returns whether the call came to its end.
extern "C" __attribute__((visibility("default"))) bool a3d_trace_call(char *frame, FILE *out) {
  using namespace a3d::tracer;
  if (setjmp(leave_kernel)) return false;
  a3d_frame(frame);
  for (int site = 0; site < A3D_SITES; site++)
    if (touched[site].low <= touched[site].high) fprintf(out, "[%d, %lu], ", site, touched[site].high);
  return true;
}
