// A sampling profiler that needs no privilege: each thread has a timer whose signal records the call stack.
//
// It is active when A3D_SAMPLES names a file. Every process appends a `Record` to it for each sample, cut off after
// its last frame. Frames outside the application are left out, which charges a library's time to its caller. A single
// frame at address 0 says that a module was loaded.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#include "runtime.h"

namespace {

constexpr size_t MAX_FRAMES = 48, MAX_MODULES = 1024;
constexpr long SECOND = 1000000000;

struct Module {
  uintptr_t start, end, bias;
  uint64_t id; // The build id of a part of the application, or ARITHMETIC.
};
constexpr uint64_t ARITHMETIC = 0; // libm, and the compiler's routines for wide and complex numbers.

struct Record {
  uint32_t count;
  uint32_t foreign; // Whether the innermost frame was in a call to a library other than for arithmetic.
  struct {
    uint64_t id, address;
  } frames[MAX_FRAMES]; // Innermost first.
};

char path[4096];
long period; // Nanoseconds.
bool fine;   // Processor-time clocks fire only at the scheduler's tick, so short runs are sampled on the wall clock.
Module modules[MAX_MODULES];
size_t module_count;
pthread_key_t at_thread_exit;

__attribute__((tls_model("initial-exec"))) thread_local struct {
  timer_t timer;
  long handled_at; // This thread's processor time when the last sample ended.
} thread;

long processor_time() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * SECOND + now.tv_nsec;
}

// The file is opened each time, because programs close and reuse descriptors that they do not know.
void append(const Record &record) {
  int file = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0)
    return;
  syscall(SYS_write, file, &record, offsetof(Record, frames) + record.count * sizeof record.frames[0]);
  syscall(SYS_close, file);
}

const Module *module_at(uintptr_t address) {
  for (size_t i = __atomic_load_n(&module_count, __ATOMIC_ACQUIRE); i--;)
    if (modules[i].start <= address && address < modules[i].end)
      return &modules[i];
  return nullptr;
}

_Unwind_Reason_Code add_frame(_Unwind_Context *context, void *argument) {
  Record &record = *(Record *)argument;
  int interrupted;
  uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (!interrupted)
    address--; // A return address belongs to whatever follows the call.
  const Module *module = module_at(address);
  if (module && module->id != ARITHMETIC)
    record.frames[record.count++] = {module->id, address - module->bias};
  else if (!record.count)
    record.foreign = !module;
  if (interrupted && module && record.count <= 1) // What came before was this handler.
    record.foreign = false;
  return record.count < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void arm() {
  timespec wait = {period / SECOND, period % SECOND};
  // The fine timer is set anew after each sample, so that a slow handler cannot starve the program.
  itimerspec setting = {fine ? timespec{} : wait, wait};
  thread.handled_at = processor_time();
  timer_settime(thread.timer, 0, &setting, nullptr);
}

void take_sample(int) {
  int saved = errno;
  if (!fine || processor_time() - thread.handled_at >= period / 2) { // Otherwise the thread was waiting.
    Record record;
    record.count = record.foreign = 0;
    _Unwind_Backtrace(add_frame, &record);
    append(record);
  }
  if (fine)
    arm();
  errno = saved;
}

void start_timer() {
  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event._sigev_un._tid = syscall(SYS_gettid);
  if (timer_create(fine ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer))
    return;
  pthread_setspecific(at_thread_exit, &thread);
  arm();
}

__attribute__((constructor)) void start_sampling() {
  const char *file = getenv("A3D_SAMPLES"), *microseconds = getenv("A3D_SAMPLE_PERIOD");
  if (!file || !microseconds || strlen(file) >= sizeof path)
    return;
  strcpy(path, file);
  period = atol(microseconds) * 1000;
  fine = period < SECOND / 1000;
  Record first = {};
  _Unwind_Backtrace(add_frame, &first); // The unwinder sets itself up on first use, which a handler must not do.
  struct sigaction action = {};
  action.sa_handler = take_sample;
  action.sa_flags = SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  pthread_key_create(&at_thread_exit, [](void *) { timer_delete(thread.timer); });
  pthread_atfork(nullptr, nullptr, start_timer);
  start_timer();
}

uint64_t build_id(const char *notes, size_t size) {
  auto padded = [](size_t bytes) { return (bytes + 3) & ~size_t(3); };
  for (const char *at = notes; at + sizeof(ElfW(Nhdr)) <= notes + size;) {
    auto *note = (const ElfW(Nhdr) *)at;
    const char *value = at + sizeof *note + padded(note->n_namesz);
    uint64_t id;
    if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz == sizeof id)
      return memcpy(&id, value, sizeof id), id;
    at = value + padded(note->n_descsz);
  }
  return 0;
}

bool is_arithmetic(const char *file) {
  return strstr(file, "/libm.so") || strstr(file, "/libmvec.so") || strstr(file, "/libgcc_s.so");
}

// Adds the module around an address, and the libraries for arithmetic.
int add_module(dl_phdr_info *info, size_t, void *address) {
  Module module = {UINTPTR_MAX, 0, info->dlpi_addr, 0};
  for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
    uintptr_t start = info->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
    if (segment->p_type == PT_LOAD) {
      module.start = start < module.start ? start : module.start;
      module.end = end > module.end ? end : module.end;
    } else if (segment->p_type == PT_NOTE && !module.id) {
      module.id = build_id((const char *)start, segment->p_memsz);
    }
  }
  if (is_arithmetic(info->dlpi_name))
    module.id = ARITHMETIC;
  else if (uintptr_t(address) < module.start || module.end <= uintptr_t(address))
    return 0;
  const Module *known = module_at(module.start);
  if ((!known || known->id != module.id) && module_count < MAX_MODULES) {
    modules[module_count] = module;
    __atomic_fetch_add(&module_count, 1, __ATOMIC_RELEASE);
    append({1, false, {{module.id, 0}}});
  }
  return 0;
}

struct Start {
  void *(*routine)(void *);
  void *argument;
};

void *run_sampled(void *argument) {
  Start start = *(Start *)argument;
  free(argument);
  start_timer();
  return start.routine(start.argument);
}

} // namespace

void a3d::sample_module_of(const void *address) {
  if (period)
    dl_iterate_phdr(add_module, const_cast<void *>(address));
}

A3D_EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                              void *argument) noexcept {
  auto create = (decltype(&pthread_create))dlsym(RTLD_NEXT, "pthread_create");
  auto *start = period ? (Start *)malloc(sizeof(Start)) : nullptr;
  if (!start)
    return create(handle, attributes, routine, argument);
  *start = {routine, argument};
  int error = create(handle, attributes, run_sampled, start);
  if (error)
    free(start);
  return error;
}
