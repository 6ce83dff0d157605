// What happens to each call of a kernel in an application that has this driver.
// A call that the card does not take runs on the original code, and each reason for that is printed once.
// With A3D_COUNTS set, the numbers of calls are printed when the application ends.
#include "intercept.h"

#include <errno.h>

#include "card.h"
#include "lock.h"
#include "observer.h"
#include "offload.h"
#ifdef __linux__
#include "threads.h"
#endif

namespace a3d::host {

struct Session final : Runner {
  explicit Session(const Offloaded &entry) : entry(entry), ports(*entry.plan) {
    ports.takes_pieces = true;
    ports.is_converted = entry.formats->converts;
    ports.cuts_windows = !entry.formats->pairs_arrays;
  }
  static void *operator new(size_t size) { return or_abort(malloc(size)); }
  static void operator delete(void *memory) { free(memory); }

  uint32_t run(Ports &call) override {
    return entry.formats->exchange(call.given.data(), call.pieces.data(), call.counts.data(), call.results.data());
  }
  void write_back() override { entry.formats->write_back(); }
  int number() const { return &entry - KERNELS.rows; }

  const Offloaded &entry;
  Ports ports;
  Vector<Problem> reported;
  uint64_t calls = 0, offloaded = 0;
  Session *next = nullptr;
};

// A card runs one call at a time anyway.
static Mutex one_call_at_a_time;
static Session *sessions;
static bool has_finished;  // The observer has been told so.

static Session &session_of(Kernel &kernel) {
  for (const Offloaded &entry : KERNELS)
    if (!kernel.session && entry.plan == kernel.plan) {
      kernel.session = new Session(entry);
      kernel.find_surroundings = entry.needs_extents ? nullptr : a3d_surroundings;
      kernel.session->next = sessions;
      sessions = kernel.session;
    }
  return *kernel.session;
}

static void report_once(Session &session, const Problem &problem) {
  for (const Problem &earlier : session.reported)
    if (!strcmp(earlier.text, problem.text)) return;
  session.reported.push_back(problem);
  card::say("a call of %s runs on the processor: %s", session.entry.title, problem.text);
}

static Problem attempt(Kernel &kernel, Session &session, char *frame) {
  if (!kernel.find_extent) return Problem().add("a program with the source hook must be linked with liba3d_hook.so");
  if (const char *file = a3d_surroundings && a3d_changed_source ? a3d_changed_source(kernel.plan->name) : nullptr)
    return Problem().add("%s has changed since the package was made, and the card may hold other code", file);
#ifdef __linux__
  if (session.entry.alone && !is_alone()) return Problem().add(SHARED);
#endif
  return offload(kernel, frame, session.ports, session);
}

static bool take(Kernel &kernel, char *frame) {
  Lock held(one_call_at_a_time);
  Session &session = session_of(kernel);
  session.calls++;
  if (&OBSERVER) OBSERVER.begin(session.number());
  bool has_card = !card::is_given_up() && !has_finished;
  Problem problem = has_card ? attempt(kernel, session, frame) : Problem().add("the card is no longer used");
  if (&OBSERVER) OBSERVER.end(session.number(), problem ? problem.text : nullptr);
  if (problem && has_card && !card::is_given_up()) report_once(session, problem);
  session.offloaded += !problem;
  return !problem;
}

uintptr_t enter(Kernel &kernel, Thread &thread, char *frame) {
  if (is_nested(kernel, thread, frame)) return NESTED;
  int error = errno;
  bool is_done = take(kernel, frame);
  errno = error;
  thread.frame = is_done ? nullptr : frame;
  return is_done ? DONE : OUTERMOST;
}

void leave(Kernel &kernel, Thread &thread, uintptr_t token) {
  if (token == NESTED) return;
  thread.frame = nullptr;
  if (&OBSERVER) OBSERVER.fell_back(kernel.session->number());
}

// Another thread may be in the middle of a call when the process ends.
__attribute__((destructor)) static void finish_observing() {
  if (!&OBSERVER || !one_call_at_a_time.try_lock()) return;
  has_finished = true;
  OBSERVER.finish();
  one_call_at_a_time.unlock();
}

__attribute__((destructor)) static void print_counts() {
  for (const Session *session = getenv("A3D_COUNTS") ? sessions : nullptr; session; session = session->next)
    card::say("%s: %lu of %lu calls offloaded", session->entry.title, (unsigned long)session->offloaded,
              (unsigned long)session->calls);
}

}  // namespace a3d::host
