// Asks the runtime, which is part of every program that a3d builds, which object a pointer belongs to.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Finds the live heap block, mapping, global, stack object, or thread-local object of this thread that `p` points into or one
// past the end of. All but mappings are padded, so the end of one is never the start of another. Returns false for
// anything else, such as null, freed memory and the globals of libraries that were not built with the application.
__attribute__((visibility("default"))) bool a3d_extent(const void *p, const char **base, size_t *size);

// From now on a heap block's memory is not used again once it is freed or resized. So a recorded call's new blocks
// cannot be taken for its old ones. Other blocks are used again only after a while.
// Returns false if no live block begins here.
__attribute__((visibility("default"))) bool a3d_pin(const void *block);

#ifdef __cplusplus
}
#endif
