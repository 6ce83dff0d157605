// Compiled together with a traced stand-alone kernel, this runs one call inside a copy of the application.
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

extern "C" void a3d_frame(char *frame);

namespace a3d::tracer {

struct Range {
  uint64_t low = UINT64_MAX, high = 0;
} touched[A3D_SITES + 1];  // by site: the addresses accessed, or the sizes allocated

jmp_buf leave_kernel;

}  // namespace a3d::tracer

extern "C" [[noreturn]] void a3d_guard_failed(uint32_t) { longjmp(a3d::tracer::leave_kernel, 1); }

extern "C" void a3d_trace_size(uint32_t site, uint64_t value) {
  using a3d::tracer::touched;
  if (value < touched[site].low) touched[site].low = value;
  if (value > touched[site].high) touched[site].high = value;
}

extern "C" void a3d_trace_access(uint32_t site, const void *pointer) { a3d_trace_size(site, uint64_t(pointer)); }

// Prints `[site, greatest],` for each site that the call reached. Returns whether the call came to its end.
extern "C" __attribute__((visibility("default"))) bool a3d_trace_call(char *frame, FILE *out) {
  using namespace a3d::tracer;
  if (setjmp(leave_kernel)) return false;
  a3d_frame(frame);
  for (int site = 0; site < A3D_SITES; site++)
    if (touched[site].low <= touched[site].high) fprintf(out, "[%d, %lu], ", site, touched[site].high);
  return true;
}
