// Two tables of pointers to rows of doubles, one read and one written, in many arrangements. Joining the rows must
// change neither the ports nor what is written back. It prints how many calls were packed, joined and refused.
#include <cstdio>
#include <random>
#include <vector>

#include "offload.h"

using namespace a3d;
using namespace a3d::host;

constexpr int ROWS = 200, CAPACITY = 150;
static const Region REGIONS[] = {
    {"the arguments", WINDOW, 0, 0, 16, 1, 0, false, -1}, {"x", WINDOW, 8, 0, 8, ROWS, 0, true, -1},
    {"f", WINDOW, 8, 0, 8, ROWS, 0, true, -1},            {"x[]", PACKED, 0, 0, 16, CAPACITY, 0, false, -1},
    {"f[]", PACKED, 0, 0, 24, CAPACITY, 0, false, -1},
};
static const Field FIELDS[] = {
    {0, 0, 8, READ, 1, 0, -1, 0, 0},      {0, 8, 8, READ, 2, 0, -1, 0, 0}, {1, 0, 8, READ_WRITE, 3, 0, 0, 0, 0},
    {2, 0, 8, READ, 4, 0, 1, 0, 0},       {3, 0, 8, READ, -1, 0, 2, 0, 1}, {4, 0, 8, READ_WRITE, -1, 0, 3, 0, 0},
    {4, 16, 8, READ_WRITE, -1, 0, 4, 0, 0},
};
static const Member MEMBERS[] = {{8, 2}};
static const Port PORTS[] = {{4, ROWS}, {4, ROWS}, {8, 2 * CAPACITY}, {8, CAPACITY}, {8, CAPACITY}};
static const Plan PLAN = {"rows", {REGIONS, 5}, {FIELDS, 7}, {MEMBERS, 1}, {PORTS, 5}, 16, 0, 0};

struct Memory {
  double first[1000], gap, second[500], padding;
  double *x[ROWS], *between, *f[ROWS];
  bool operator==(const Memory &) const = default;
} memory;

static bool find_extent(const void *pointer, const char **base, size_t *size) {
  auto is_in = [&](auto &array) {
    *base = (const char *)array, *size = sizeof array;
    return uintptr_t(pointer) - uintptr_t(array) <= sizeof array;
  };
  return is_in(memory.first) || is_in(memory.second) || is_in(memory.x) || is_in(memory.f);
}

// Keeps what it is given. It adds 1 to some of f, and swaps the first two pointers of x.
struct Recorder final : Runner {
  uint32_t run(Ports &ports) override {
    for (int n = 0; n < 5; n++) {
      auto *bytes = (const char *)ports.given[n];
      given[n] = results[n] = {bytes, bytes + ports.counts[n] * PORTS[n].bytes};
      ports.results[n] = results[n].data();
    }
    for (uint64_t i = 0; i < ports.counts[3]; i += 1 + i % 2) ((double *)results[3 + i % 2].data())[i]++;
    std::swap(((int32_t *)results[0].data())[0], ((int32_t *)results[0].data())[1]);
    return OK;
  }
  std::vector<char> given[5], results[5];
};

int main() {
  std::minstd_rand random(1);
  int packed = 0, joined = 0, refused = 0;
  for (int trial = 0; trial < 3000; trial++) {
    for (int n = 0; n < 1000; n++) memory.first[n] = n, memory.second[n / 2] = -n;
    // Stretches of evenly spaced rows, which may repeat, run backwards, overlap or leave their object.
    bool is_interleaved = trial % 5 == 0;
    for (double **table : {memory.x, memory.f})
      for (int n = 0; n < ROWS;) {
        double *home = table == memory.x || is_interleaved ? memory.first : memory.second;
        int at = 6 * (random() % 80), step = random() % 8 ? 6 : int(random() % 13) - 6;
        if (is_interleaved && table == memory.f) at += 2;
        for (int left = 1 + random() % (trial % 3 ? 300 : 12); left-- && n < ROWS; at += step)
          table[n++] = at < 0 || at > (home == memory.first ? 1000 : 500) ? nullptr : home + at;
      }

    void *frame[] = {memory.x, memory.f};
    const Memory before = memory;
    Memory after[2];
    Recorder kernels[2];
    bool failed[2];
    for (int joins : {0, 1}) {
      memory = before;
      Ports ports(PLAN);
      ports.joins_rows = joins;
      failed[joins] = bool(offload({&PLAN, nullptr, find_extent}, (char *)frame, ports, kernels[joins]));
      after[joins] = memory;
      joined += ports.joins_rows && !failed[joins];
    }
    bool is_same = failed[0] == failed[1] && after[0] == after[1];
    for (int n = 0; n < 5; n++) is_same &= kernels[0].given[n] == kernels[1].given[n];
    if (!is_same || failed[0] != (after[0] == before)) return printf("trial %d differs\n", trial), 1;
    packed += !failed[0], refused += failed[0];
  }

  for (int n = 0; n < ROWS; n++) memory.x[n] = memory.first + 3 * (n % 140), memory.f[n] = memory.second + 3 * (n % 140);
  void *frame[] = {memory.x, memory.f};
  size_t segments = Walk(PLAN, (char *)frame, nullptr, find_extent, nullptr, true).segments.size();
  printf("%d %d %d %zu\n", packed, joined, refused, segments);
}
