// Measuring a call without recording it, in a copy of the process that ends afterwards.
#pragma once
#include <cstdio>

#include "walk.h"

namespace a3d::host {

using TraceCall = bool (*)(char *frame, FILE *out);

// Appends lines of JSON to the file at `path`: at once {"regions": [[objects, elements, first pointer], ...]} for what
// the call can reach, and if the traced kernel comes to its end, the same with "sites" for what it did.
void survey(const Walk &walk, char *frame, TraceCall trace_call, const char *path);

}  // namespace a3d::host
