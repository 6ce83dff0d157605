// kernel(work, base) writes `work`, which is left in pieces, and frees the block `base` that holds it. It prints whether
// the port was in pieces, and whether the block was live when those were written and afterwards.
#include <cstdio>

#include "walk.h"

using namespace a3d;
using namespace a3d::host;

constexpr int LENGTH = 4000;
static const Region REGIONS[] = {
    {"the arguments", WINDOW, 0, 0, 16, 1, 0, false, -1},
    {"work", WINDOW, 8, 0, 8, LENGTH, 0, true, -1},
    {"base", PACKED, 0, 0, 0, 1, 0, false, -1, 1},
};
static const Field FIELDS[] = {
    {0, 0, 8, READ, 1, 0, -1, 0, 0}, {0, 8, 8, READ, 2, 0, -1, 0, 0}, {1, 0, 8, READ_WRITE, -1, 0, 0, 0, 0, true}};
static const Port PORTS[] = {{8, LENGTH}, {4, 1}};
static const Plan PLAN = {"freed", {REGIONS, 3}, {FIELDS, 3}, {nullptr, 0}, {PORTS, 2}, 16, 0, 0};

static double block[LENGTH];
static bool is_live = true;

static bool find_extent(const void *, const char **base, size_t *size) {
  return *base = (const char *)block, *size = sizeof block, true;
}

struct Writer final : Runner {
  uint32_t run(Ports &) override { return OK; }
  void write_back() override { printf("%d ", is_live); }
};

int main() {
  void *frame[] = {block, block};
  Ports ports(PLAN);
  ports.takes_pieces = true;
  ports.is_converted = [](int port) { return port == 0; };
  Walk walk(PLAN, (char *)frame, nullptr, find_extent);
  walk.heap.release = [](void *) { is_live = false; };
  if (walk.pack(ports)) return 1;
  printf("%d ", ports.pieces[0].size > 0);

  const int32_t no_blocks = 0;
  ports.results[1] = &no_blocks;
  Writer writer;
  if (walk.unpack(ports, &writer)) return 1;
  printf("%d\n", is_live);
}
