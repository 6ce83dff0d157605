// The transport for Linux to an accelerator whose registers and buffer can be mapped into memory.
//
//   A3D_REGISTERS          a UIO device, or any file that maps the registers
//   A3D_REGISTERS_OFFSET   where they are in that file (default: 0)
//   A3D_BUFFER             a device that maps contiguous memory, such as u-dma-buf's /dev/udmabuf0
//   A3D_BUFFER_INFO        the folder of its files `phys_addr` and `size` (default: /sys/class/u-dma-buf/NAME)
//
// An application's global may take the place of `open`, `read` or `close`, so they are not called.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "a3d_buffer.h"
#include "card.h"
#include "registers.h"

namespace a3d::card {
namespace {

constexpr uint64_t REGISTER_BYTES = 4096, BLOCK = 64;
constexpr double BUSY_SECONDS = 200e-6, LONGEST_NAP_SECONDS = 1e-3;

// Orders accesses to the buffer against those to the registers, which a barrier between processors need not do.
void barrier() {
#if defined(__aarch64__)
  asm volatile("dsb sy" ::: "memory");
#elif defined(__riscv)
  asm volatile("fence iorw, iorw" ::: "memory");
#else
  __sync_synchronize();
#endif
}

double seconds_now() {
  timespec moment;
  clock_gettime(CLOCK_MONOTONIC, &moment);
  return moment.tv_sec + moment.tv_nsec / 1e9;
}

bool parse_number(const char *text, uint64_t &value) {
  char *end;
  errno = 0;
  value = strtoull(text, &end, 0);
  return *text >= '0' && *text <= '9' && !errno && (!*end || *end == '\n');
}

struct File {
  bool open_as(const char *path, int flags) { return (number = openat(AT_FDCWD, path, flags | O_CLOEXEC)) >= 0; }
  ~File() {
    if (number >= 0) syscall(SYS_close, number);
  }
  int number = -1;
};

// The reason for which there is no card.
struct Failure {
  __attribute__((format(printf, 2, 3))) bool is(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(text, room, format, values);
    va_end(values);
    return false;
  }
  char *text;
  size_t room;
};

// A part of a file that this process alone uses.
struct Mapping {
  bool map(const char *path, uint64_t offset, uint64_t size, Failure failure) {
    struct stat status;
    // O_SYNC turns the processor's cache off.
    if (!file.open_as(path, O_RDWR | O_SYNC) || fstat(file.number, &status))
      return failure.is("cannot open %s (%s)", path, strerror(errno));
    if (S_ISREG(status.st_mode) && (uint64_t(status.st_size) < offset || status.st_size - offset < size))
      return failure.is("%s is too short", path);
    // Unlike flock's, this lock does not live on in a child.
    if (lockf(file.number, F_TLOCK, 0)) {
      bool is_taken = errno == EAGAIN || errno == EACCES;
      return failure.is("cannot lock %s (%s)", path, is_taken ? "another process is using it" : strerror(errno));
    }
    void *mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.number, offset);
    if (mapped == MAP_FAILED) return failure.is("cannot map %s (%s)", path, strerror(errno));
    words = (volatile uint32_t *)mapped;
    bytes = size;
    return true;
  }
  ~Mapping() {
    if (words) munmap((void *)words, bytes);
  }
  File file;
  volatile uint32_t *words = nullptr;
  uint64_t bytes = 0;
};

bool read_number(const char *folder, const char *name, uint64_t &value, Failure failure) {
  char path[PATH_MAX + 16], text[64] = "";
  snprintf(path, sizeof path, "%s/%s", folder, name);
  File file;
  if (!file.open_as(path, O_RDONLY) || pread(file.number, text, sizeof text - 1, 0) < 0)
    return failure.is("cannot read %s (%s)", path, strerror(errno));
  return parse_number(text, value) || failure.is("%s holds no number", path);
}

class Mapped final : public RegisterTransport {
 public:
  bool connect(Failure failure) {
    if (!map_registers(failure) || !map_buffer(failure)) return false;
    // The call of a process that was killed may still be running, and would write into ours.
    bool is_busy = get_wide(OWN_BUILD) == BUILD.id && !(get(CONTROL) & IDLE);
    return !is_busy || failure.is("the accelerator is still busy with another process's call");
  }

  const char *obstacle() override { return getpid() == owner ? nullptr : "the parent of this process holds it"; }

  // Uncached memory takes only aligned accesses on Arm, so a call is packed in ordinary memory.
  char *buffer(uint64_t bytes) override {
    return host_view = bytes > memory.bytes ? nullptr : ordinary.try_reserve(bytes);
  }

  bool send(uint64_t offset, uint64_t bytes) override {
    copy((volatile char *)memory.words + offset, host_view + offset, bytes);
    barrier();
    return true;
  }

  bool fetch(uint64_t offset, uint64_t bytes) override {
    barrier();
    copy(host_view + offset, (volatile char *)memory.words + offset, bytes);
    return true;
  }

 private:
  bool map_registers(Failure failure) {
    const char *path = getenv("A3D_REGISTERS"), *place = getenv("A3D_REGISTERS_OFFSET");
    uint64_t offset = 0;
    if (!path) return failure.is("A3D_REGISTERS is not set");
    if (place && !parse_number(place, offset)) return failure.is("A3D_REGISTERS_OFFSET is not a number");
    return registers.map(path, offset, REGISTER_BYTES, failure);
  }

  bool map_buffer(Failure failure) {
    const char *path = getenv("A3D_BUFFER"), *folder = getenv("A3D_BUFFER_INFO");
    if (!path) return failure.is("A3D_BUFFER is not set");
    char usual[PATH_MAX];
    const char *slash = strrchr(path, '/');
    snprintf(usual, sizeof usual, "/sys/class/u-dma-buf/%s", slash ? slash + 1 : path);
    if (!folder) folder = usual;

    uint64_t bytes;
    if (!read_number(folder, "phys_addr", address, failure) || !read_number(folder, "size", bytes, failure)) return false;
    if (address % BLOCK) return failure.is("the physical address of %s is no multiple of 64", path);
    return memory.map(path, 0, bytes, failure);
  }

  // Transfers are of whole blocks.
  static void copy(volatile void *to, const volatile void *from, uint64_t bytes) {
    for (uint64_t n = 0; n < bytes / 8; n++) ((volatile uint64_t *)to)[n] = ((const volatile uint64_t *)from)[n];
  }

  uint32_t get(uint32_t offset) override { return registers.words[offset / 4]; }
  void set(uint32_t offset, uint32_t value) override { registers.words[offset / 4] = value; }
  uint64_t buffer_address() override { return address; }

  // Polls without a pause at first, and then with naps of a tenth of the time so far.
  bool wait_until_done(double seconds) override {
    for (double start = seconds_now();;) {
      double waited = seconds_now() - start;  // before the read, in case the process is stopped in between
      if (get(CONTROL) & DONE) return true;
      if (waited > seconds) return false;
      timespec nap = {0, long(1e9 * (waited / 10 < LONGEST_NAP_SECONDS ? waited / 10 : LONGEST_NAP_SECONDS))};
      if (waited > BUSY_SECONDS) nanosleep(&nap, nullptr);
    }
  }

  const pid_t owner = getpid();
  Mapping registers, memory;
  uint64_t address = 0;
  Buffer ordinary;
  char *host_view = nullptr;
};

}  // namespace

Transport *open_transport(char *why, size_t room) {
  Mapped *mapped = new Mapped;
  if (mapped && mapped->connect({why, room})) return mapped;
  delete mapped;
  return nullptr;
}

}  // namespace a3d::card
