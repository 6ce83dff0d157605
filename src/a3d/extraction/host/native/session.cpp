// What happens to each intercepted call. The folder $A3D_SESSION has, for each kernel NAME:
//   NAME.counters  shared by all processes of the run
//   NAME.so        if present, calls are offloaded to its a3d_run, and the reasons for fallbacks go to NAME.fallbacks
//   NAME.calls     otherwise: a limit in bytes, then the numbers of the calls to record as NAME.NUMBER.snap;
//                  the functions that those calls can reach through pointers go to NAME.targets,
//                  and NAME.threads is written if their process has several
//   NAME.tracer    if present, some calls are measured with its a3d_trace_call, into NAME.survey
//   NAME.alone     if present, calls are offloaded or recorded only while the process has one thread
// A call from within a call of the same kernel is part of that one.
//
// An application's global takes the place of a C library function of the same name, and `open`, `close`, `signal` and
// `time` are likely names for its data. So this library calls no function whose name is an ordinary word.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "in_place.h"
#include "offload.h"
#include "snapshot.h"
#include "survey.h"
#include "threads.h"

extern "C" pid_t __fork();  // glibc's other name for fork
extern "C" [[gnu::weak]] bool a3d_pin(const void *block);  // the runtime's; a replay has none, and records nothing

namespace a3d::host {

constexpr std::chrono::seconds COPY_LIMIT{60};
constexpr std::chrono::seconds FREE_SURVEY{2};  // Beyond this, surveys take at most as long as the run itself.
using Clock = std::chrono::steady_clock;

struct Counters {
  uint64_t calls, offloaded, most_work, busiest_call, cycles, operations, callers, busiest_operations;
  uint64_t attempt_ns, fallback_ns, call_limit;
};

struct Session {
  std::string prefix;
  Counters *counters = nullptr;
  std::unique_ptr<InPlace> runner;
  std::unique_ptr<Ports> ports;
  TraceCall trace_call = nullptr;
  Clock::time_point began = Clock::now();
  Clock::duration surveying{};
  bool alone = false;
  uint64_t limit = 0;
  std::set<uint64_t> wanted;
  std::set<std::string> noted;
  std::mutex lock;
};

// A call that is being recorded as it runs on the original code.
struct Recording {
  bool in_copy;
  std::unique_ptr<Walk> walk;
  Objects objects;
  std::vector<bool> is_pinned;  // by object
  Memory before;
};

[[noreturn]] static void die(const std::string &subject, const char *problem) {
  fprintf(stderr, "a3d: %s: %s\n", subject.c_str(), problem);
  _exit(70);
}

static uint64_t add(uint64_t &counter, uint64_t amount = 1) { return __atomic_fetch_add(&counter, amount, __ATOMIC_RELAXED); }

static uint64_t processor_time() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static bool exists(const std::string &path) { return faccessat(AT_FDCWD, path.c_str(), F_OK, 0) == 0; }

// Appends a line to one of the session's files, unless this process already has.
static void note(Session &session, const char *suffix, const std::string &line) {
  if (!session.noted.insert(line).second) return;
  FILE *file = fopen((session.prefix + suffix).c_str(), "a");
  if (!file || fprintf(file, "%s\n", line.c_str()) < 0 || fclose(file)) die(session.prefix + suffix, strerror(errno));
}

static Session *open_session(const Plan &plan) {
  const char *folder = getenv("A3D_SESSION");
  if (!folder) die(plan.name, "A3D_SESSION is not set; the run command must pass its environment on");
  Session *session = new Session{std::string(folder) + "/" + plan.name};
  int file = openat(AT_FDCWD, (session->prefix + ".counters").c_str(), O_RDWR);
  session->counters = (Counters *)mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (session->counters == MAP_FAILED) die(session->prefix + ".counters", strerror(errno));
  syscall(SYS_close, file);
  session->alone = exists(session->prefix + ".alone");
  if (std::string path = session->prefix + ".so"; exists(path)) {
    void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void *run = library ? dlsym(library, "a3d_run") : nullptr;
    if (!run) die(path, dlerror());
    session->runner = std::make_unique<InPlace>(plan, (decltype(&a3d_run))run);
    session->ports = std::make_unique<Ports>(plan);
  } else if (std::string tracer = session->prefix + ".tracer"; exists(tracer)) {
    void *library = dlopen(tracer.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library || !(session->trace_call = (TraceCall)dlsym(library, "a3d_trace_call"))) die(tracer, dlerror());
  } else if (FILE *calls = fopen((session->prefix + ".calls").c_str(), "r")) {
    if (fscanf(calls, "%lu", &session->limit) == 1)
      for (uint64_t number; fscanf(calls, "%lu", &number) == 1;) session->wanted.insert(number);
    fclose(calls);
  }
  return session;
}

static std::unique_ptr<Walk> walk_from(Kernel &kernel, char *frame) {
  const Plan &plan = *kernel.plan;
  complete_frame(kernel, frame);
  return std::make_unique<Walk>(plan, frame, kernel.symbols + plan.variables, kernel.find_extent);
}

// Each line is a region, a function's address in its file, and that file.
static void note_targets(Session &session, const Walk &walk) {
  for (const Segment &segment : walk.segments)
    for (const Field &field : walk.fields(segment.region))
      if (field.target >= 0 && walk.plan.regions[field.target].form == CODE)
        walk.each(segment, field, [&](char *slot, int64_t) {
          void *function;
          memcpy(&function, slot, sizeof function);
          Dl_info info;
          link_map *module;
          if (!dladdr1(function, &info, (void **)&module, RTLD_DL_LINKMAP)) return;
          char *path = realpath(*module->l_name ? module->l_name : "/proc/self/exe", nullptr);
          uintptr_t address = (uintptr_t)function - module->l_addr;
          if (path) note(session, ".targets", std::to_string(field.target) + " " + std::to_string(address) + " " + path);
          free(path);
        });
}

static void begin_recording(Kernel &kernel, Session &session, char *frame, Recording &call) {
  call.walk = walk_from(kernel, frame);
  note_targets(session, *call.walk);
  for (const Segment &segment : call.walk->segments)
    call.objects.add(segment.object, segment.object_size, kernel.plan->regions[segment.region].is_opaque ? UNCHECKED : KEPT);
  if (call.objects.total_bytes() <= session.limit) {
    for (const char *base : call.objects.bases) call.is_pinned.push_back(a3d_pin(base));
    call.before = read_memory(*call.walk, call.objects);
  } else {
    note(session, ".large", std::to_string(call.objects.total_bytes()));
    call.walk.reset();
  }
}

// A call is not recorded if it has unmapped something that it could reach, or has made too much.
static void end_recording(const Kernel &kernel, Session &session, Recording &call, uint64_t number) {
  Objects &objects = call.objects;
  for (size_t n = 1; n < objects.bases.size(); n++) {
    const char *base;
    size_t size;
    if (kernel.find_extent(objects.bases[n], &base, &size) && base == objects.bases[n] && size == objects.sizes[n]) continue;
    if (!call.is_pinned[n]) return;
    objects.fates[n] = FREED;
  }
  add_made_objects(*call.walk, objects, call.before);
  if (objects.total_bytes() > session.limit) {
    std::lock_guard held(session.lock);
    return note(session, ".large", std::to_string(objects.total_bytes()));
  }
  std::string path = session.prefix + "." + std::to_string(number) + ".snap";
  if (!write_snapshot(path, objects, call.before, read_memory(*call.walk, objects, &call.before))) die(path, strerror(errno));
}

static Session &session_of(Kernel &kernel) {
  static std::mutex opening;
  if (Session *session = __atomic_load_n(&kernel.session, __ATOMIC_ACQUIRE)) return *session;
  std::lock_guard held(opening);
  if (!kernel.session) __atomic_store_n(&kernel.session, open_session(*kernel.plan), __ATOMIC_RELEASE);
  return *kernel.session;
}

// A copy must not repeat a write that other processes see, such as a message between ranks. It ends there instead.
static void protect_shared_memory() {
  struct sigaction end_quietly = {};
  end_quietly.sa_handler = [](int) { _exit(0); };
  sigaction(SIGSEGV, &end_quietly, nullptr);
  FILE *maps = fopen("/proc/self/maps", "r");
  if (!maps) _exit(0);
  char rights[5];
  for (uintptr_t start, end; fscanf(maps, "%lx-%lx %4s%*[^\n]", &start, &end, rights) == 3;)
    if (rights[1] == 'w' && rights[3] == 's') mprotect((void *)start, end - start, PROT_READ);
  fclose(maps);
}

// Other threads would change memory while a call is recorded. A copy of the process, which has this thread alone,
// therefore makes the call and ends. Returns whether this is the copy.
static bool continue_in_copy() {
  auto deadline = Clock::now() + COPY_LIMIT;
  pid_t child = __fork();
  if (!child) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int file = std::min(sysconf(_SC_OPEN_MAX), 4096L); file--;) syscall(SYS_close, file);
    protect_shared_memory();
    return true;
  }
  // The copy may wait for a lock that another thread held.
  while (child > 0 && !waitpid(child, nullptr, WNOHANG)) {
    if (Clock::now() > deadline) syscall(SYS_kill, child, SIGKILL);
    usleep(1000);
  }
  return false;
}

static void record(Kernel &kernel, Session &session, Thread &thread, char *frame) {
  std::lock_guard held(session.lock);
  if (session.alone && !is_alone()) return note(session, ".threads", "several");
  bool threaded = has_threads();
  if (threaded) note(session, ".threads", "several");
  if (threaded && !continue_in_copy()) return;
  thread.recording = new Recording{threaded};
  begin_recording(kernel, session, frame, *thread.recording);
  if (threaded && !thread.recording->walk) _exit(0);
}

static void survey_if_due(Kernel &kernel, Session &session, char *frame) {
  std::lock_guard held(session.lock);
  Clock::time_point start = Clock::now();
  if (2 * (session.surveying - FREE_SURVEY) > start - session.began) return;
  if (continue_in_copy()) {
    survey(*walk_from(kernel, frame), frame, session.trace_call, (session.prefix + ".survey").c_str());
    _exit(0);
  }
  session.surveying += Clock::now() - start;
}

// A call that is neither recorded nor offloaded takes no lock and allocates nothing.
uintptr_t enter(Kernel &kernel, Thread &thread, char *frame) {
  if (is_nested(kernel, thread, frame)) return NESTED;
  if (Recording *abandoned = std::exchange(thread.recording, nullptr)) {
    if (abandoned->in_copy) _exit(0);
    delete abandoned;
  }
  int error = errno;
  Session &session = session_of(kernel);
  thread.frame = nullptr;
  thread.number = add(session.counters->calls);
  if (!std::exchange(thread.has_called, true)) add(session.counters->callers);
  if (session.runner) {
    uint64_t limit = session.counters->call_limit;
    if (limit && thread.number >= limit) die(kernel.plan->name, "the run has passed its limit of calls");
    std::lock_guard held(session.lock);
    uint64_t start = processor_time();
    bool is_shared = session.alone && !is_alone();
    Problem problem = is_shared ? Problem().add(SHARED) : offload(kernel, frame, *session.ports, *session.runner);
    add(session.counters->cycles, std::exchange(session.runner->cycles, 0));
    add(session.counters->attempt_ns, processor_time() - start);
    if (!problem) return add(session.counters->offloaded), errno = error, DONE;
    note(session, ".fallbacks", problem.text);
    thread.fell_back_at = processor_time();
  } else if (session.trace_call) {
    survey_if_due(kernel, session, frame);
  } else if (session.wanted.count(thread.number)) {
    record(kernel, session, thread, frame);
  }
  errno = error;
  thread.frame = frame, thread.iterations = thread.operations = 0;
  return OUTERMOST;
}

void leave(Kernel &kernel, Thread &thread, uintptr_t token) {
  if (token == NESTED) return;
  thread.frame = nullptr;
  Session &session = *kernel.session;
  if (session.runner) add(session.counters->fallback_ns, processor_time() - thread.fell_back_at);
  if (std::unique_ptr<Recording> call{std::exchange(thread.recording, nullptr)}) {
    int error = errno;
    if (call->walk) end_recording(kernel, session, *call, thread.number);
    if (call->in_copy) _exit(0);
    errno = error;
  }
  add(session.counters->operations, thread.operations);
  if (thread.iterations > session.counters->most_work) {
    session.counters->most_work = thread.iterations, session.counters->busiest_call = thread.number;
    session.counters->busiest_operations = thread.operations;
  }
}

}  // namespace a3d::host
