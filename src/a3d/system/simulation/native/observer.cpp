// Part of a driver that is built for a simulated card: it counts what becomes of each kernel's calls.
// $A3D_TALLY names a file with a Tally of zeros for each kernel. The reasons for fallbacks go to $A3D_TALLY.NUMBER.
#include "observer.h"

#include <limits.h>

#include "containers.h"
#include "intercept.h"
#include "traffic.h"

namespace a3d::host {
namespace {

using card::processor_time;

struct Tally {
  card::Traffic traffic;
  uint64_t calls, offloaded;
  uint64_t attempt_ns, fallback_ns;  // The first includes the simulator's.
};

Tally *tallies;
const char *path;
thread_local uint64_t began;

void add(uint64_t &counter, uint64_t amount) { __atomic_fetch_add(&counter, amount, __ATOMIC_RELAXED); }

// Appends a line to a kernel's file, unless this process already has.
void note(int kernel, const char *problem) {
  static Vector<Problem> *noted;
  if (!noted) noted = (Vector<Problem> *)or_abort(calloc(KERNELS.size, sizeof *noted));
  for (const Problem &earlier : noted[kernel])
    if (!strcmp(earlier.text, problem)) return;
  noted[kernel].push_back(Problem().add("%s", problem));
  char name[PATH_MAX];
  snprintf(name, sizeof name, "%s.%d", path, kernel);
  FILE *file = fopen(name, "a");
  if (!file || fprintf(file, "%s\n", problem) < 0 || fclose(file)) perror(name), _Exit(70);
}

void begin(int kernel) {
  if (!tallies && (path = getenv("A3D_TALLY"))) tallies = (Tally *)card::map_shared(path, KERNELS.size * sizeof(Tally));
  if (!tallies) return;
  card::traffic = &tallies[kernel].traffic;
  began = processor_time();
}

void end(int kernel, const char *problem) {
  if (!tallies) return;
  Tally &tally = tallies[kernel];
  add(tally.attempt_ns, processor_time() - began);
  add(tally.calls, 1), add(tally.offloaded, !problem);
  if (problem) note(kernel, problem), began = processor_time();
}

// If the original code has called another kernel, that one's attempt has restarted the clock.
void fell_back(int kernel) {
  if (tallies) add(tallies[kernel].fallback_ns, processor_time() - began), began = processor_time();
}

// The simulator's memory would otherwise be given back as the process ends, in the application's time.
void finish() {
  if (!tallies) return;
  uint64_t start = processor_time();
  card::close_simulator();
  uint64_t spent = processor_time() - start;
  add(tallies->traffic.simulator_ns, spent), add(tallies->attempt_ns, spent);
}

}  // namespace

const Observer OBSERVER = {begin, end, fell_back, finish};

}  // namespace a3d::host
