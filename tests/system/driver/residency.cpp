// The driver against a card in software, whose memory is apart from the host's view and starts as rubbish.
// Both its kernels do `sums[i] += table[i % n] + codes[i % m]`, where a code has 12 bits. The second loads
// its table onto the chip.
//
//   residency random SEED   makes calls whose data, sizes and endings change at random, and checks each result
//   residency traffic       prints the transfers and the bytes that each of some calls sends
//   residency               prints the bytes that stay on the chip in each of some calls
//   LARGE=1 residency       prints the transfers that overlap with the host's work, and the bytes, of two large calls
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <utility>
#include <vector>

#include "card.h"
#include "transport.h"

using namespace a3d;
using namespace a3d::card;

static const Slot SLOTS[] = {
    {SCALAR, 0, 4, 4, 32, false, false, 0},  // whether the call fails
    {ARRAY, 1, 4, 4, 32, false, true, 0},
    {ARRAY, 2, 4, 4, 32, false, false, 0},
    {ARRAY, 3, 8, 2, 12, true, false, 0},
    {SCRATCH, -1, 0, 1, 8, false, true, 5000},
};
static const Slot ON_CHIP[] = {SLOTS[0], SLOTS[1], {ARRAY, 2, 4, 4, 32, false, false, 0, true}, SLOTS[3], SLOTS[4]};
static const Core CORES[] = {{SLOTS, 5, 4, 1}, {ON_CHIP, 5, 4, 1}};
const Build a3d::card::BUILD = {7, 200, getenv("LARGE") ? 1u << 25 : 450'000, 64, 9000, CORES, 2};

struct SoftCard final : Transport {
  char *buffer(uint64_t bytes) override {
    view.assign(bytes, 0x11), memory.assign(bytes, 0x22);
    return view.data();
  }
  // It copies at once, and later checks that the host has left those bytes alone meanwhile.
  bool begin_send(uint64_t offset, uint64_t bytes) override {
    send(offset, bytes);
    uint64_t header = offset ? 0 : 128;  // That may be mended, and is then sent again.
    begun++, in_flight = offset + header, in_flight_bytes = bytes - header;
    return true;
  }
  bool send(uint64_t offset, uint64_t bytes) override {
    if (!std::equal(&view[in_flight], &view[in_flight] + std::exchange(in_flight_bytes, 0), &memory[in_flight])) exit(1);
    transfers++, sent += bytes, in_flight = 0;
    return std::copy_n(&view[offset], bytes, &memory[offset]), true;
  }
  bool fetch(uint64_t offset, uint64_t bytes) override { return std::copy_n(&memory[offset], bytes, &view[offset]), true; }

  uint32_t launch(const Launch &launch, double) override {
    if (in_flight_bytes) exit(1);
    auto *words = (uint32_t *)memory.data(), *header = words + 16;
    auto array = [&](int slot) { return &memory[64 * header[2 * slot]]; };
    auto bytes = [&](int slot) { return header[2 * slot + 1]; };
    if (launch.kernel & RELIES_ON_CHIP && std::exchange(was_lent, false)) return OTHER_BUILD;
    auto *sums = (uint32_t *)array(1), *given = (uint32_t *)array(2);
    std::vector<uint32_t> &table = tables[launch.kernel & ~RELIES_ON_CHIP];
    if (bytes(2)) table.assign(given, given + bytes(2) / 4);
    else if (launch.kernel != (1 | RELIES_ON_CHIP)) exit(1);
    kept += launch.kept_bytes;
    auto *codes = (uint16_t *)array(3);
    std::fill_n(array(4), bytes(4), 0x33);
    // As with a cache, a call that fails has already written some results.
    for (uint32_t i = 0; i < bytes(1) / 4; i++) sums[i] += table[i % table.size()] + codes[i % (bytes(3) / 2)];
    words[0] = BUILD.id, words[1] = words[2] = 0, words[3] = launch.serial;
    return header[0] ? INDEX : OK;
  }

  std::vector<char> view, memory;
  std::vector<uint32_t> tables[2];
  bool was_lent = false;
  uint64_t transfers = 0, sent = 0, kept = 0, begun = 0, in_flight = 0, in_flight_bytes = 0;
} soft;

Transport *a3d::card::open_transport(char *, size_t) { return &soft; }

struct Data {
  std::vector<uint32_t> sums = std::vector<uint32_t>(100), table = std::vector<uint32_t>(50'000);
  std::vector<int64_t> codes = std::vector<int64_t>(5000);
} data[2];

static uint32_t call(int kernel, uint32_t fails = 0) {
  auto &[sums, table, codes] = data[kernel];
  std::vector<uint32_t> expected = sums;
  void *ports[] = {&fails, sums.data(), table.data(), codes.data()};
  uint64_t counts[] = {1, sums.size(), table.size(), codes.size()};
  uint32_t status = run(kernel, ports, counts, nullptr);
  for (size_t i = 0; i < sums.size() && !status; i++) expected[i] += table[i % table.size()] + (codes[i % codes.size()] & 0xfff);
  if (sums != expected) puts("wrong"), exit(1);
  return status;
}

static void at_random(unsigned seed) {
  std::minstd_rand random(seed);
  // Few values, so that an array often equals what another has left in its place.
  auto disturb = [&](auto &array) {
    if (random() % 12 == 0) array.resize(1 + random() % (random() % 2 ? 300 : 70'000));
    for (int changes = random() % 3; changes--;) array[random() % std::min<size_t>(array.size(), 1 << random() % 17)] = random() % 3;
    if (random() % 8 == 0) array.back() ^= 1;
  };
  int clean = 0, too_large = 0;
  for (int n = 0; n < 900; n++) {
    int kernel = random() % 2, ending;
    disturb(data[kernel].sums), disturb(data[kernel].table), disturb(data[kernel].codes);
    if (n % 300 == 299) {
      if (!fork()) data[kernel].table[0]++, call(kernel), _exit(0);
      if (wait(&ending), ending) exit(1);
    }
    uint32_t status = call(kernel, random() % 10 == 0);
    clean += !status, too_large += status == NO_MEMORY;
  }
  printf("%d %d %lu\n", clean, too_large, soft.kept);
}

static void show(const char *name, int kernel, uint32_t fails = 0) {
  soft.transfers = soft.sent = 0;
  call(kernel, fails);
  printf("%s %lu %lu\n", name, soft.transfers, soft.sent);
}

static void show_kept() {
  for (int n = 0; n < 11; n++) {
    if (n == 4) data[1].table[7]++;
    if (n == 8) soft.tables[1].assign(9, 9), soft.was_lent = true;
    soft.kept = 0;
    if (call(1)) exit(1);
    printf("%lu ", soft.kept);
  }
}

static void show_large() {
  data[0].table.assign(1'500'001, 5), data[0].codes.assign(1'200'001, 3);
  for (int n = 0; n < 2; n++) {
    soft.begun = soft.sent = 0;
    if (call(0)) exit(1);
    printf("%lu %lu ", soft.begun, soft.sent);
    for (uint32_t &each : data[0].table) each++;
  }
}

int main(int count, char **words) {
  if (getenv("LARGE")) return show_large(), 0;
  if (count == 1) return show_kept(), 0;
  if (count == 3) return at_random(atoi(words[2])), 0;
  show("first", 0), show("again", 0);
  data[0].table[30'000]++, show("one_change", 0);
  data[0].table[30'000]++, data[0].table[32'000]++, show("near_changes", 0);
  data[0].table[10'000]++, data[0].table[40'000]++, show("far_changes", 0);
  call(1), call(0), call(1), show("in_turns", 0);
  call(0, 1), show("after_failure", 0);
}
