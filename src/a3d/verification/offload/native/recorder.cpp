// Compiled together with a kernel whose a3d_run the command line renames, this adds up the elements on its ports, and
// writes some calls as port images to the folder $A3D_RECORDING. Like stopwatch.cpp, it gives its own time as cycles.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "a3d_call.h"

static const auto run_kernel = a3d_run;
#undef a3d_run

namespace {

constexpr uint64_t ELEMENT_BYTES[] = {A3D_ELEMENT_BYTES};
constexpr int64_t WANTED[] = {A3D_WANTED};
constexpr size_t PORTS = std::size(ELEMENT_BYTES);

// Shared by all processes of the run.
struct Totals {
  uint64_t calls, elements[PORTS];
};

std::string path_of(const std::string &name) { return std::string(getenv("A3D_RECORDING")) + "/" + name; }

[[noreturn]] void die(const std::string &path) { perror(("a3d: " + path).c_str()), _exit(70); }

Totals *map_totals() {
  int file = openat(AT_FDCWD, path_of("totals").c_str(), O_RDWR);
  void *totals = mmap(nullptr, sizeof(Totals), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (totals == MAP_FAILED) die(path_of("totals"));
  syscall(SYS_close, file);
  return (Totals *)totals;
}

void write_image(int64_t number, const char *suffix, void *const *ports, const uint64_t *counts) {
  char name[64];
  snprintf(name, sizeof name, A3D_PREFIX "%06ld%s", number, suffix);
  FILE *file = fopen(path_of(name).c_str(), "wb");
  if (!file) die(path_of(name));
  fputs("A3DPORT1", file);
  for (size_t n = 0; n < PORTS; n++) {
    fwrite(&counts[n], sizeof *counts, 1, file);
    fwrite(ports[n], ELEMENT_BYTES[n], counts[n], file);
  }
  if (ferror(file) | fclose(file)) die(path_of(name));
}

uint64_t processor_time() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
}

}  // namespace

extern "C" __attribute__((visibility("default")))
uint32_t a3d_run(void *const *ports, const uint64_t *counts, uint64_t *cycles) {
  uint64_t start = processor_time(), bytes = 0;
  static Totals *totals = map_totals();
  int64_t number = __atomic_fetch_add(&totals->calls, 1, __ATOMIC_RELAXED);
  for (size_t n = 0; n < PORTS; n++) {
    __atomic_fetch_add(&totals->elements[n], counts[n], __ATOMIC_RELAXED);
    bytes += counts[n] * ELEMENT_BYTES[n];
  }
  bool is_kept = bytes <= A3D_MOST_BYTES && std::ranges::count(WANTED, number);
  if (is_kept) write_image(number, ".in", ports, counts);
  uint32_t status = run_kernel(ports, counts, cycles);
  if (is_kept && !status) write_image(number, ".out", ports, counts);
  *cycles = processor_time() - start;
  return status;
}
