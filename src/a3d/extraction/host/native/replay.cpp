// Replays snapshots, and prints for each "same", "differs ADDRESS", "status N", "outside SITE" or "refused REASON".
//   replay frames  KERNEL      FOLDER SNAPSHOT...  runs a3d_frame on the memory itself; leaves NAME.trace
//   replay ports   HOST KERNEL FOLDER SNAPSHOT...  runs a3d_run through the host code; leaves NAME.in and NAME.out
//   replay measure HOST        FOLDER SNAPSHOT...  only follows pointers; leaves NAME.segments
#include <dlfcn.h>
#include <setjmp.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "a3d_call.h"
#include "in_place.h"
#include "snapshot.h"

using namespace a3d::host;

static Revived *current;
static jmp_buf leave_kernel;
static std::string why_left;

struct Range {
  uint64_t low = UINT64_MAX, high = 0;
};
static std::vector<Range> touched;  // by site: the addresses accessed, or the sizes allocated

[[noreturn]] static void leave(const char *kind, uint32_t number) {
  why_left = kind + std::to_string(number);
  longjmp(leave_kernel, 1);
}

extern "C" __attribute__((visibility("default"))) void a3d_guard_failed(uint32_t guard) { leave("status ", guard); }

extern "C" __attribute__((visibility("default"))) void a3d_trace_size(uint32_t site, uint64_t value) {
  if (site >= touched.size()) touched.resize(site + 1);
  touched[site] = {std::min(touched[site].low, value), std::max(touched[site].high, value)};
}

extern "C" __attribute__((visibility("default"))) void a3d_trace_access(uint32_t site, const void *pointer) {
  uint64_t address = current->objects.address(pointer);
  if (!address && current->made.holds((const char *)pointer)) return;
  if (!address || address + 1 != current->objects.address((const char *)pointer + 1)) leave("outside ", site);
  a3d_trace_size(site, address);
}

extern "C" {
#pragma GCC visibility push(default)
char *a3d_allocate(uint64_t bytes) { return current->made.allocate(bytes); }
void a3d_release(char *block) { current->release(block); }
char *a3d_counted(uint32_t site, char *block) { return a3d_trace_size(site, current->made.count(site, block)), block; }
char *a3d_freed(uint32_t site, char *block) { return a3d_trace_size(site, block && current->made.size_of(block) < 0), block; }

int64_t a3d_block_size(char *block) {
  const char *base;
  size_t size;
  return current->objects.find(block, &base, &size) ? size : current->made.size_of(block);
}
#pragma GCC visibility pop
}

template <class T> static T *symbol(const char *path, const char *name) {
  void *library = dlopen(path, RTLD_NOW), *found = library ? dlsym(library, name) : nullptr;
  if (!found) fprintf(stderr, "%s\n", dlerror()), exit(1);
  return (T *)found;
}

struct Output : std::ofstream {
  Output(std::filesystem::path stem, const char *suffix) : std::ofstream(stem += suffix, std::ios::binary) {
    exceptions(failbit | badbit);
  }
  void words(std::initializer_list<uint64_t> values) { write((const char *)values.begin(), 8 * values.size()); }
};

static void write_ports(Output file, const Plan &plan, const Ports &ports, const Vector<const void *> &data) {
  file << "A3DPORT1";
  for (int n = 0; n < plan.ports.size; n++) {
    file.words({ports.counts[n]});
    file.write((const char *)data[n], ports.counts[n] * plan.ports[n].bytes);
  }
  file.close();
}

static std::string compare() {
  uint64_t address = current->first_difference();
  return address ? "differs " + std::to_string(address) : "same";
}

static std::string on_frame(const char *kernel, const std::filesystem::path &stem) {
  touched.clear();
  if (setjmp(leave_kernel)) return why_left;
  symbol<void(const void *)>(kernel, "a3d_frame")(current->objects.bases[0]);
  Output file(stem, ".trace");
  for (uint64_t site = 0; site < touched.size(); site++)
    if (auto [low, high] = touched[site]; low <= high) file.words({site, low, high});
  return compare();
}

static std::string on_ports(const char *host, const char *kernel, const std::filesystem::path &stem) {
  const Plan &plan = *symbol<const Plan>(host, "a3d_plan");
  std::vector<const void *> targets;
  for (uintptr_t number = 1; number <= plan.targets; number++) targets.push_back((const void *)number);
  Walk walk(plan, (char *)current->objects.bases[0], targets.data(),
            [](const void *pointer, const char **base, size_t *size) { return current->objects.find(pointer, base, size); });
  if (!kernel) {
    Output file(stem, ".segments");
    for (const Segment &s : walk.segments)
      file.words({uint64_t(s.region), current->objects.address(s.pointer), uint64_t(s.pointer - s.start), uint64_t(s.count)});
    return "same";
  }
  Ports ports(plan);
  if (Problem problem = walk.pack(ports)) return std::string("refused ") + problem.text;
  write_ports(Output(stem, ".in"), plan, ports, ports.given);
  InPlace runner(plan, symbol<decltype(a3d_run)>(kernel, "a3d_run"));
  if (uint32_t status = runner.run(ports)) return "status " + std::to_string(status);
  write_ports(Output(stem, ".out"), plan, ports, ports.results);
  walk.heap = {[](size_t bytes) -> void * { return a3d_allocate(bytes); }, [](void *block) { a3d_release((char *)block); }};
  Problem problem = walk.make_blocks(ports);
  if (!problem) problem = walk.unpack(ports);
  return problem ? std::string("refused ") + problem.text : compare();
}

int main(int argc, char **argv) {
  std::string mode = argv[1];
  int folder = mode == "ports" ? 4 : 3;
  for (int n = folder + 1; n < argc; n++) {
    Revived snapshot(argv[n]);
    current = &snapshot;
    std::filesystem::path stem = argv[folder] / std::filesystem::path(argv[n]).stem();
    puts((mode == "frames" ? on_frame(argv[2], stem) : on_ports(argv[2], mode == "ports" ? argv[3] : nullptr, stem)).c_str());
  }
}
