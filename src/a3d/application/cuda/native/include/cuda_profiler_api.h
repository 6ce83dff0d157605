/* There is no profiler to start or stop, so these are among the runtime's calls that have nothing to do. */
#include "cuda_runtime_api.h"
