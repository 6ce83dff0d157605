// The counters of `census.py`. They are mapped onto a file, so that every process of the run adds to the same ones
// and none is lost however a process ends.
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// A3D_PAGE is a multiple of any page size, and A3D_BYTES of that.
extern "C" {
__attribute__((visibility("default"), aligned(A3D_PAGE))) uint64_t a3d_census[A3D_BYTES / sizeof(uint64_t)];
}

__attribute__((constructor)) static void share_counters() {
  const char *path = getenv("A3D_CENSUS");
  int file = path ? open(path, O_RDWR) : -1;
  if (file < 0)
    return;
  mmap(a3d_census, A3D_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
  close(file);
}
