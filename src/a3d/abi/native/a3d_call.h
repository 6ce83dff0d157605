// The calling convention shared by every form of a kernel: prepared C++, fixed-point C++ and simulated Verilog.
#pragma once
#include <stdint.h>

namespace a3d {
// Why a call must run on the original code instead.
enum Status : uint32_t { OK = 0, INDEX = 1, PATH = 2, OVERFLOW = 4, PRECISION = 8, DIVIDE = 16, TIMEOUT = 32 };
// Raised by the host alone, once the application has made more calls than its formats were chosen for.
constexpr uint32_t CALLS = 1 << 12;
// Raised by hardware alone, if iterations that it runs side by side may touch the same element.
constexpr uint32_t DEPENDENCE = 64;
// Raised by the shell around a core,
constexpr uint32_t BUS_ERROR = 1 << 7, OTHER_BUILD = 1 << 8;
// and by the driver of its card.
constexpr uint32_t NO_CARD = 1 << 9, NO_ANSWER = 1 << 10, NO_MEMORY = 1 << 11;
}  // namespace a3d

// Runs one call in place. ports[i] has room for port i's whole depth, of which counts[i] elements are in use.
// After a status other than OK the ports hold nothing of value. A simulator sets *cycles; others leave it.
extern "C" uint32_t a3d_run(void *const *ports, const uint64_t *counts, uint64_t *cycles);
