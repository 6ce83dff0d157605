// What happens to each intercepted call. The folder $A3D_SESSION has, for each kernel NAME:
//   NAME.counters  shared by all processes of the run
//   NAME.so        if present, calls are offloaded to its a3d_run, and the reasons for fallbacks go to NAME.fallbacks
//   NAME.calls     otherwise: a limit in bytes, then the numbers of the calls to record as NAME.NUMBER.snap;
//                  the functions that those calls can reach through pointers go to NAME.targets
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <set>

#include "a3d_call.h"
#include "snapshot.h"

namespace a3d::host {

struct Counters {
  uint64_t calls, offloaded, most_work, busiest_call, cycles;
};

struct Session {
  std::string prefix;
  Counters *counters = nullptr;
  decltype(&a3d_run) run = nullptr;
  std::unique_ptr<Ports> ports;
  uint64_t limit = 0;
  std::set<uint64_t> wanted;
  std::set<std::string> noted;
  std::mutex lock;
};

// A call that is running on the original code.
struct Pending {
  uint64_t number, work;
  std::unique_ptr<Walk> walk;
  Objects objects;
  Memory before;
};

[[noreturn]] static void die(const std::string &subject, const char *problem) {
  fprintf(stderr, "a3d: %s: %s\n", subject.c_str(), problem);
  _exit(70);
}

static uint64_t add(uint64_t &counter, uint64_t amount = 1) { return __atomic_fetch_add(&counter, amount, __ATOMIC_RELAXED); }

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
  int file = open((session->prefix + ".counters").c_str(), O_RDWR);
  session->counters = (Counters *)mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (session->counters == MAP_FAILED) die(session->prefix + ".counters", strerror(errno));
  close(file);
  if (std::string path = session->prefix + ".so"; access(path.c_str(), F_OK) == 0) {
    void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library || !(session->run = (decltype(&a3d_run))dlsym(library, "a3d_run"))) die(path, dlerror());
    session->ports = std::make_unique<Ports>(plan);
  } else if (FILE *calls = fopen((session->prefix + ".calls").c_str(), "r")) {
    if (fscanf(calls, "%lu", &session->limit) == 1)
      for (uint64_t number; fscanf(calls, "%lu", &number) == 1;) session->wanted.insert(number);
    fclose(calls);
  }
  return session;
}

static std::unique_ptr<Walk> walk_from(Kernel &kernel, char *frame) {
  const Plan &plan = *kernel.plan;
  memcpy(frame + plan.variables_offset, kernel.symbols, plan.variables * sizeof(void *));
  return std::make_unique<Walk>(plan, frame, kernel.symbols + plan.variables, kernel.find_extent);
}

static std::string offload(Kernel &kernel, Session &session, char *frame) {
  std::unique_ptr<Walk> walk = walk_from(kernel, frame);
  if (std::string problem = walk->pack(*session.ports); !problem.empty()) return problem;
  uint64_t cycles = 0;
  if (uint32_t status = session.run(session.ports->data.data(), session.ports->counts.data(), &cycles))
    return "status " + std::to_string(status);
  add(session.counters->cycles, cycles);
  return walk->unpack(*session.ports);
}

// Each line is a region, a function's address in its file, and that file.
static void note_targets(Session &session, const Walk &walk) {
  for (const Segment &segment : walk.segments)
    for (const Field *field : walk.fields[segment.region])
      if (field->target >= 0 && walk.plan.regions[field->target].form == CODE)
        walk.each(segment, *field, [&](char *slot, int64_t) {
          void *function;
          memcpy(&function, slot, sizeof function);
          Dl_info info;
          link_map *module;
          if (!dladdr1(function, &info, (void **)&module, RTLD_DL_LINKMAP)) return;
          char *path = realpath(*module->l_name ? module->l_name : "/proc/self/exe", nullptr);
          uintptr_t address = (uintptr_t)function - module->l_addr;
          if (path) note(session, ".targets", std::to_string(field->target) + " " + std::to_string(address) + " " + path);
          free(path);
        });
}

static void begin_recording(Kernel &kernel, Session &session, char *frame, Pending &call) {
  call.walk = walk_from(kernel, frame);
  note_targets(session, *call.walk);
  for (const Segment &segment : call.walk->segments) call.objects.add(segment.object, segment.object_size);
  if (call.objects.total_bytes() <= session.limit) {
    call.before = read_memory(*call.walk, call.objects);
  } else {
    note(session, ".large", std::to_string(call.objects.total_bytes()));
    call.walk.reset();
  }
}

// The original code may have freed or moved what the call could reach; such a call is not recorded.
static bool still_there(const Kernel &kernel, const Objects &objects) {
  const char *base;
  size_t size;
  for (size_t n = 1; n < objects.bases.size(); n++)
    if (!kernel.find_extent(objects.bases[n], &base, &size) || base != objects.bases[n] || size != objects.sizes[n]) return false;
  return true;
}

uintptr_t enter(Kernel &kernel, char *frame) {
  static std::mutex opening;
  if (std::lock_guard held(opening); !kernel.session) kernel.session = open_session(*kernel.plan);
  Session &session = *kernel.session;
  uint64_t number = add(session.counters->calls);
  std::lock_guard held(session.lock);
  if (session.run) {
    std::string problem = offload(kernel, session, frame);
    if (problem.empty()) return add(session.counters->offloaded), DONE;
    note(session, ".fallbacks", problem);
    return RUN_ORIGINAL;
  }
  Pending *call = new Pending{number, *kernel.work};
  if (session.wanted.count(number)) begin_recording(kernel, session, frame, *call);
  return (uintptr_t)call;
}

void leave(Kernel &kernel, uintptr_t token) {
  if (token == RUN_ORIGINAL) return;
  std::unique_ptr<Pending> call((Pending *)token);
  Session &session = *kernel.session;
  std::lock_guard held(session.lock);
  if (uint64_t work = *kernel.work - call->work; work > session.counters->most_work)
    session.counters->most_work = work, session.counters->busiest_call = call->number;
  if (!call->walk || !still_there(kernel, call->objects)) return;
  std::string path = session.prefix + "." + std::to_string(call->number) + ".snap";
  if (!write_snapshot(path, call->objects, call->before, read_memory(*call->walk, call->objects))) die(path, strerror(errno));
}

}  // namespace a3d::host
