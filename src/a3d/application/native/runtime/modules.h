// What the sampler knows of the loaded executable and libraries.
#pragma once

#include <unwind.h>

#include "runtime.h"

namespace a3d {

struct Module {
  // ARITHMETIC is libm, and the compiler's routines for wide and complex numbers.
  enum Kind { APPLICATION, ARITHMETIC, FOREIGN };

  uintptr_t start, end, bias;
  uint64_t id; // The build id, in a part of the application.
  Kind kind;

  bool holds(uintptr_t address) const { return start <= address && address < end; }
};

// Takes note of what is loaded now, and that the module around this address is part of the application.
void list_modules(const void *in_application);

// These two take no lock, and know only the modules that have been listed.
const Module *module_at(uintptr_t address);
void unwind_in_handler(_Unwind_Trace_Fn visit, void *argument);

} // namespace a3d
