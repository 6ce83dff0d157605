// Preloaded into a run of the original application, this makes it seem slower and larger than it is, so that every
// timing and every figure of memory use in its output changes. $A3D_DISTURBANCE names a file that holds a `Shared`.
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "real_function.h"

namespace {

constexpr int64_t SECOND = 1000000000;

// All processes of the run share this, so their clocks agree. Times are in nanoseconds.
struct Shared {
  int64_t start;    // on the monotonic clock
  int64_t stretch;  // what is added for each nanosecond since then
  int64_t jump;     // the nth reading of a clock adds this over n, so that even the shortest interval shows
  int64_t ballast;  // bytes that each of the application's processes takes up
  int64_t readings, jumped;
  int64_t spike;    // what a reading adds if its number is a power of two, so that shares of the time change too
};
Shared *shared;

// How far ahead the wall clock is, for one more reading.
int64_t lead() {
  if (!shared) return 0;
  timespec now;
  REAL(clock_gettime)(CLOCK_MONOTONIC, &now);
  int64_t elapsed = now.tv_sec * SECOND + now.tv_nsec - shared->start;
  int64_t reading = __atomic_add_fetch(&shared->readings, 1, __ATOMIC_RELAXED);
  bool spikes = (reading & (reading - 1)) == 0;
  int64_t jump = shared->jump / reading + (spikes ? shared->spike : 0);
  return elapsed * shared->stretch + __atomic_add_fetch(&shared->jumped, jump, __ATOMIC_RELAXED);
}

// Processor time gains less than the wall clock, which changes their ratio too.
int64_t processor_lead() { return lead() / 2; }

void advance(timespec &time, int64_t nanoseconds) {
  nanoseconds += time.tv_nsec;
  time.tv_sec += nanoseconds / SECOND;
  time.tv_nsec = nanoseconds % SECOND;
}

void advance(timeval &time, int64_t nanoseconds) {
  int64_t microseconds = time.tv_usec + nanoseconds / 1000;
  time.tv_sec += microseconds / 1000000;
  time.tv_usec = microseconds % 1000000;
}

__attribute__((constructor)) void start() {
  const char *path = getenv("A3D_DISTURBANCE");
  int file = path ? open(path, O_RDWR) : -1;
  if (file < 0) return;
  void *mapped = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (mapped == MAP_FAILED) return;
  shared = (Shared *)mapped;

  bool is_application = dlsym(RTLD_DEFAULT, "a3d_extent");
  if (is_application && shared->ballast)
    mmap(nullptr, shared->ballast, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
}

}  // namespace

extern "C" {

int clock_gettime(clockid_t clock, timespec *time) noexcept {
  if (int failed = REAL(clock_gettime)(clock, time)) return failed;
  bool is_processor = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID || clock < 0;
  advance(*time, is_processor ? processor_lead() : lead());
  return 0;
}

int timespec_get(timespec *time, int base) noexcept {
  int result = REAL(timespec_get)(time, base);
  if (result) advance(*time, lead());
  return result;
}

// It has another name here, because the type of its second parameter differs between releases of the C library.
int disturbed_time_of_day(timeval *time, struct timezone *zone) __asm__("gettimeofday");
int disturbed_time_of_day(timeval *time, struct timezone *zone) {
  if (int failed = REAL(gettimeofday)(time, zone)) return failed;
  if (time) advance(*time, lead());
  return 0;
}

time_t time(time_t *result) noexcept {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (result) *result = now.tv_sec;
  return now.tv_sec;
}

clock_t clock() noexcept { return REAL(clock)() + processor_lead() / (SECOND / CLOCKS_PER_SEC); }

clock_t times(tms *usage) noexcept {
  clock_t ticks = lead() / (SECOND / sysconf(_SC_CLK_TCK));
  clock_t now = REAL(times)(usage);
  if (usage) {
    usage->tms_utime += ticks / 2;
    usage->tms_stime += ticks / 8;
  }
  return now + ticks;
}

int getrusage(int who, rusage *usage) noexcept {
  if (int failed = REAL(getrusage)(who, usage)) return failed;
  int64_t nanoseconds = processor_lead();
  advance(usage->ru_utime, nanoseconds);
  advance(usage->ru_stime, nanoseconds / 4);
  // The peak is inherited from the process that started the run, which may have been larger than the ballast.
  if (shared) usage->ru_maxrss += shared->ballast >> 10;
  return 0;
}
}
