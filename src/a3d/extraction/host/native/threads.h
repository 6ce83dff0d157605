// Whether a Linux process has other threads, which a kernel with OpenMP or atomics must not have.
#pragma once
#include <fcntl.h>
#include <sys/stat.h>

extern "C" [[gnu::weak, gnu::visibility("default")]] int omp_get_max_threads();

namespace a3d::host {

constexpr char SHARED[] = "the kernel uses OpenMP or has atomic or volatile accesses, and there are several threads";

inline bool has_threads() {
  struct stat tasks;
  return fstatat(AT_FDCWD, "/proc/self/task", &tasks, 0) || tasks.st_nlink != 3;  // ".", ".." and one for each thread
}

// OpenMP starts its threads only at the first parallel region, which may be inside the kernel.
inline bool is_alone() { return !has_threads() && !(omp_get_max_threads && omp_get_max_threads() > 1); }

}  // namespace a3d::host
