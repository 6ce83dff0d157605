// For a preloaded library that takes the place of a function, and passes the call on.
#pragma once

#include <dlfcn.h>

// The C library's own function, which is looked up at its first use.
#define REAL(name) ({ static void *found; (decltype(&name))(found ?: (found = dlsym(RTLD_NEXT, #name))); })
