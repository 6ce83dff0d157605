// Rows of three doubles in a few allocations, of which one member is read and another written. Leaving them in pieces
// must change neither the ports nor what is written back. It prints in how many calls each was left so.
#include <cstdio>
#include <random>
#include <vector>

#include "offload.h"

using namespace a3d;
using namespace a3d::host;

constexpr int PAGES = 4, ROWS = 2000, CAPACITY = PAGES * (ROWS + 1);
static const Region REGIONS[] = {
    {"the arguments", WINDOW, 0, 0, 8, 1, 0, false, -1},
    {"pages", WINDOW, 8, 0, 8, PAGES, 0, true, -1},
    {"pages[]", PACKED, 24, 0, 24, CAPACITY, 0, false, -1},
};
static const Field FIELDS[] = {
    {0, 0, 8, READ, 1, 0, -1, 0, 0},
    {1, 0, 8, READ, 2, 0, 0, 0, 0},
    {2, 0, 8, READ, -1, 0, 1, 0, 0, true},
    {2, 16, 8, READ_WRITE, -1, 0, 2, 0, 0, true},
};
static const Port PORTS[] = {{4, PAGES}, {8, CAPACITY}, {8, CAPACITY}};
static const Plan PLAN = {"pieces", {REGIONS, 3}, {FIELDS, 4}, {nullptr, 0}, {PORTS, 3}, 8, 0, 0};

static std::vector<double> memory(PAGES * 3 * (ROWS + 1));
static double *pages[PAGES];
static size_t sizes[PAGES];

static bool find_extent(const void *pointer, const char **base, size_t *size) {
  for (int n = 0; n <= PAGES; n++) {
    *base = n < PAGES ? (const char *)pages[n] : (const char *)pages, *size = n < PAGES ? sizes[n] : sizeof pages;
    if (uintptr_t(pointer) - uintptr_t(*base) < *size) return true;
  }
  return false;
}

// It adds the member that is read to the one that is written.
struct Adder final : Runner {
  uint32_t run(Ports &ports) override {
    for (int n : {1, 2}) {
      Piece whole = {(char *)ports.given[n], ports.counts[n], 8};
      each_block<uint64_t>(ports.pieces[n].size ? ports.pieces[n] : Pieces{&whole, 1}, [&](const char *from, uint64_t at, uint64_t count) {
        if (at == given[n].size()) given[n].insert(given[n].end(), (const double *)from, (const double *)from + count);
      });
    }
    for (size_t i = 0; i < given[2].size(); i++) sums.push_back(given[1][i] + given[2][i]);
    written = ports.pieces[2];
    if (!written.size) ports.results[2] = sums.data();
    return OK;
  }
  void write_back() override {
    size_t position = 0;
    for (Piece piece : written)
      for (uint64_t n = 0; n < piece.count; n++, position++)
        if (piece.elements) store_element(piece.elements + n * piece.step, 0, sums[position]);
  }
  std::vector<double> given[3], sums;
  Pieces written = {};
};

int main() {
  std::minstd_rand random(1);
  int read = 0, written = 0;
  for (int trial = 0; trial < 300; trial++) {
    for (double &value : memory) value = random() % 1000;
    // An allocation may end within a row.
    for (int n = 0; n < PAGES; n++) pages[n] = &memory[n * 3 * (ROWS + 1)], sizes[n] = 8 * (1 + random() % (3 * ROWS));

    const std::vector<double> before = memory;
    std::vector<double> after[2];
    Adder kernels[2];
    for (int takes : {0, 1}) {
      std::copy(before.begin(), before.end(), memory.begin());
      Ports ports(PLAN);
      ports.takes_pieces = takes;
      if (trial % 2) ports.is_converted = [](int port) { return port == 2; };
      void *frame[] = {pages};
      if (offload({&PLAN, nullptr, find_extent}, (char *)frame, ports, kernels[takes])) return puts("refused"), 1;
      after[takes] = memory;
      read += ports.pieces[1].size > 0, written += ports.pieces[2].size > 0;
    }
    bool is_same = after[0] == after[1] && kernels[0].given[1] == kernels[1].given[1] && kernels[0].given[2] == kernels[1].given[2];
    if (!is_same || after[0] == before) return printf("trial %d differs\n", trial), 1;
  }
  printf("%d %d\n", read, written);
}
