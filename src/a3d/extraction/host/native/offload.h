// One call on something other than the original code. A3d's own runs and a package's driver both go through this.
#pragma once
#include "a3d_call.h"
#include "walk.h"

namespace a3d::host {

// Puts the addresses of the globals into a frame, after which it can be walked.
void complete_frame(const Kernel &kernel, char *frame);

// Makes the call with `runner`, and writes its results to the application. After a problem, nothing has been written.
Problem offload(const Kernel &kernel, char *frame, Ports &ports, Runner &runner);

// Whether the thread is already inside a call of this kernel that runs on the original code.
bool is_nested(const Kernel &kernel, const Thread &thread, const char *frame);

}  // namespace a3d::host
