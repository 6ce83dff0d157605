// The board's memory as an AXI4 slave, with its latency and bandwidth. It checks the rules of the bus as it goes.
//
// To try a driver's or a shell's handling of trouble:
//   A3D_BUS_STALLS=SEED  makes every channel wait at random
//   A3D_BUS_ERROR=N      answers the Nth burst with SLVERR, and every later one too if N is followed by +
#pragma once
#include <cstring>
#include <deque>
#include <random>

#include "Vbench.h"
#include "board.h"  // BEAT, LATENCY and BYTES_PER_CYCLE

namespace {

constexpr uint64_t PAGE = 4096;
// It is above 32 bits and just below a page's end, as a real buffer may be.
constexpr uint64_t ADDRESS = (5ull << 32) + PAGE - 64;

// No fallback should hide a shell that is wrong.
[[noreturn]] void violation(const char *problem) {
  fprintf(stderr, "a3d: the Verilog of the accelerator is faulty: %s\n", problem);
  _Exit(1);
}

class Memory {
 public:
  Memory() {
    if (const char *seed = getenv("A3D_BUS_STALLS")) stalls = true, random.seed(atoi(seed));
    if (const char *burst = getenv("A3D_BUS_ERROR")) first_error = atoll(burst), errors_go_on = strchr(burst, '+');
  }

  char *grow(uint64_t size) {
    free(bytes);
    room = size;
    return bytes = (char *)malloc(size);
  }

  // Before a rising edge: takes part in the handshakes that it will make.
  void observe(const Vbench &top) {
    cycle++;
    if (top.m_axi_gmem0_arvalid && top.m_axi_gmem0_arready) reads.push_back(burst(top.m_axi_gmem0_araddr, top.m_axi_gmem0_arlen));
    if (top.m_axi_gmem0_awvalid && top.m_axi_gmem0_awready) writes.push_back(burst(top.m_axi_gmem0_awaddr, top.m_axi_gmem0_awlen));
    if (top.m_axi_gmem0_wvalid && top.m_axi_gmem0_wready) take_beat(top);
    if (top.m_axi_gmem0_rready) shows_beat = false;
    if (top.m_axi_gmem0_bready) shows_response = false;
    // This follows the beat that was written, so that the next can be in the very next cycle.
    if (credit < BEAT) credit += BYTES_PER_CYCLE;
  }

  // After it: sets its own signals for the next cycle.
  void drive(Vbench &top) {
    top.m_axi_gmem0_arready = reads.size() < MOST_BURSTS && is_willing();
    top.m_axi_gmem0_awready = writes.size() < MOST_BURSTS && is_willing();
    top.m_axi_gmem0_wready = !writes.empty() && credit >= BEAT && is_willing();
    if (!shows_beat && !reads.empty() && reads.front().due <= cycle && credit >= BEAT && is_willing()) show_beat(top);
    if (!shows_response && !responses.empty() && responses.front().due <= cycle && is_willing()) {
      top.m_axi_gmem0_bresp = responses.front().fails ? SLVERR : 0;
      responses.pop_front();
      shows_response = true;
    }
    top.m_axi_gmem0_rvalid = shows_beat;
    top.m_axi_gmem0_bvalid = shows_response;
  }

  bool is_quiet() const { return reads.empty() && writes.empty() && responses.empty() && !shows_beat && !shows_response; }

 private:
  static constexpr size_t MOST_BURSTS = 32;
  static constexpr int SLVERR = 2;

  struct Burst {
    uint64_t offset, beats, due;
    bool fails;
  };

  bool is_willing() { return !stalls || random() % 3; }

  Burst burst(uint64_t address, unsigned length) {
    uint64_t size = (length + 1) * BEAT;
    if (address % BEAT) violation("a burst is not aligned");
    if (address % PAGE + size > PAGE) violation("a burst crosses 4 KB");
    if (address < ADDRESS || address - ADDRESS + size > room) violation("a burst leaves the call's buffer");
    bursts++;
    return {address - ADDRESS, length + 1u, cycle + LATENCY, bursts == first_error || (errors_go_on && bursts > first_error)};
  }

  void show_beat(Vbench &top) {
    Burst &burst = reads.front();
    memcpy(&top.m_axi_gmem0_rdata, bytes + burst.offset, BEAT);
    if (burst.fails) memset(&top.m_axi_gmem0_rdata, 0xa5, BEAT);
    top.m_axi_gmem0_rresp = burst.fails ? SLVERR : 0;
    top.m_axi_gmem0_rlast = burst.beats == 1;
    shows_beat = true;
    if (advance(burst)) reads.pop_front();
  }

  void take_beat(const Vbench &top) {
    Burst &burst = writes.front();
    if (top.m_axi_gmem0_wlast != (burst.beats == 1)) violation("WLAST does not match AWLEN");
    const char *data = (const char *)&top.m_axi_gmem0_wdata;
    for (uint64_t n = 0; n < BEAT && !burst.fails; n++)
      if (uint64_t(top.m_axi_gmem0_wstrb) >> n & 1) bytes[burst.offset + n] = data[n];
    if (!advance(burst)) return;
    burst.due = cycle + LATENCY;
    responses.push_back(burst);
    writes.pop_front();
  }

  // Returns whether that was the burst's last beat.
  bool advance(Burst &burst) {
    credit -= BEAT;
    burst.offset += BEAT;
    return !--burst.beats;
  }

  char *bytes = nullptr;
  uint64_t room = 0, cycle = 0, bursts = 0, first_error = 0;
  double credit = 0;  // the bytes that the bandwidth allows now
  std::deque<Burst> reads, writes, responses;
  bool shows_beat = false, shows_response = false, stalls = false, errors_go_on = false;
  std::minstd_rand random;
};

}  // namespace
