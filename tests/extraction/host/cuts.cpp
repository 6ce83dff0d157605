// An array that is allocated far beyond its usual elements, and a kernel that sets one element. For each call it prints
// the lengths that the kernel was given, and whether the element is set afterwards.
#include <cstdio>
#include <vector>

#include "offload.h"

using namespace a3d;
using namespace a3d::host;

constexpr int LENGTH = 9000, USUAL = 1000;
static const Region REGIONS[] = {
    {"the arguments", WINDOW, 0, 0, 8, 1, 0, false, -1},
    {"a", WINDOW, 4, 0, 4, 2 * LENGTH, 0, true, 1, -1, false, USUAL},
};
static const Field FIELDS[] = {{0, 0, 8, READ, 1, 0, -1, 0, 0}, {1, 0, 4, READ_WRITE, -1, 0, 0, 0, 0}};
static const Port PORTS[] = {{4, 2 * LENGTH}, {4, 1}};
static const Plan PLAN = {"cuts", {REGIONS, 2}, {FIELDS, 2}, {nullptr, 0}, {PORTS, 2}, 8, 0, 0};

static int array[LENGTH];

static bool find_extent(const void *, const char **base, size_t *size) {
  return *base = (const char *)array, *size = sizeof array, true;
}

struct Setter final : Runner {
  uint32_t run(Ports &ports) override {
    int count = load_element<int32_t>(ports.given[1]);
    printf("%d ", count);
    if (index >= count) return INDEX;
    results.assign((const int *)ports.given[0], (const int *)ports.given[0] + count);
    results[index] = 1;
    ports.results[0] = results.data();
    return OK;
  }
  int index;
  std::vector<int> results;
};

int main() {
  Ports ports(PLAN);
  ports.cuts_windows = true;
  Setter kernel;
  for (int index : {USUAL - 1, USUAL, 5, LENGTH}) {
    void *frame[] = {array};
    kernel.index = index;
    bool is_taken = !offload({&PLAN, nullptr, find_extent}, (char *)frame, ports, kernel);
    printf("%d\n", is_taken && array[index]);
  }
}
