// The transport to a simulated card: the library that A3D_SIMULATOR names.
// If A3D_TRAFFIC names a file of zeros, all processes of a run add their traffic to it.
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "a3d_buffer.h"
#include "registers.h"
#include "simulator.h"
#include "traffic.h"

namespace a3d::card {

static Traffic unshared;
Traffic *traffic = &unshared;

namespace {

constexpr uint64_t GRACE_CYCLES = 10'000'000;  // for the bus to drain after the watchdog

void *library;
const Simulator *simulator;

void add(uint64_t &counter, uint64_t amount) { __atomic_fetch_add(&counter, amount, __ATOMIC_RELAXED); }

class SimulatorTime {
 public:
  ~SimulatorTime() { add(traffic->simulator_ns, processor_time() - start); }

 private:
  uint64_t start = processor_time();
};

class Simulated final : public RegisterTransport {
 public:
  explicit Simulated(const Simulator &card) : card(card) {
    set(INTERRUPT_CAUSES, 1);
    set(ALLOW_INTERRUPT, 1);
  }

  char *buffer(uint64_t bytes) override {
    host_view = pinned.try_reserve(bytes);
    SimulatorTime spent;
    board_memory = card.memory(bytes);
    return board_memory ? host_view : nullptr;
  }
  bool send(uint64_t offset, uint64_t bytes) override {
    return transfer(board_memory + offset, host_view + offset, bytes, traffic->bytes_to_device);
  }
  bool fetch(uint64_t offset, uint64_t bytes) override {
    return transfer(host_view + offset, board_memory + offset, bytes, traffic->bytes_from_device);
  }
  uint32_t launch(const Launch &launch, double seconds) override {
    SimulatorTime spent;
    patience = launch.patience;
    add(traffic->kept_bytes, launch.kept_bytes);
    return RegisterTransport::launch(launch, seconds);
  }

 private:
  uint32_t get(uint32_t offset) override { return card.get(offset); }
  void set(uint32_t offset, uint32_t value) override { card.set(offset, value); }
  uint64_t buffer_address() override { return card.address; }

  // A simulation is too slow for a limit in seconds.
  bool wait_until_done(double) override {
    bool interrupted = card.run(patience + GRACE_CYCLES);
    add(traffic->launches, 1);
    add(traffic->cycles, get_wide(CYCLES));
    if (interrupted) set(INTERRUPT_STATUS, 1);
    return interrupted && get(CONTROL) & DONE;
  }

  bool transfer(char *to, const char *from, uint64_t bytes, uint64_t &total) {
    SimulatorTime spent;
    memcpy(to, from, bytes);
    add(traffic->transfers, 1);
    add(total, bytes);
    return true;
  }

  const Simulator &card;
  char *host_view = nullptr, *board_memory = nullptr;
  Buffer pinned;
  uint64_t patience = 0;
};

}  // namespace

// An application's global may take the place of `open` or `close`, so they are not called.
void *map_shared(const char *path, size_t bytes) {
  int file = openat(AT_FDCWD, path, O_RDWR);
  void *shared = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (shared == MAP_FAILED) perror(path), _exit(70);
  syscall(SYS_close, file);
  return shared;
}

uint64_t processor_time() {
  timespec moment;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &moment);
  return moment.tv_sec * 1000000000ull + moment.tv_nsec;
}

void close_simulator() {
  if (!simulator) return;
  simulator->release();
  dlclose(library);
  malloc_trim(0);
}

Transport *open_transport(char *why, size_t room) {
  if (const char *path = getenv("A3D_TRAFFIC")) traffic = (Traffic *)map_shared(path, sizeof(Traffic));
  SimulatorTime spent;
  const char *path = getenv("A3D_SIMULATOR");
  library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : nullptr;
  simulator = library ? (const Simulator *)dlsym(library, "a3d_simulator") : nullptr;
  if (!simulator) snprintf(why, room, "%s", path ? dlerror() : "A3D_SIMULATOR is not set");
  return simulator ? new Simulated(*simulator) : nullptr;
}

}  // namespace a3d::card
