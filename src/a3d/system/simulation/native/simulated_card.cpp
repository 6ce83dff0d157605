// The Verilated accelerator with the board's memory, as a library that exports a3d_simulator.
#include "memory.h"
#include "simulator.h"
#include "tiles.h"

namespace {

class Card {
 public:
  Card() {
    context.threads(1);
    context.randReset(2);  // Registers and RAMs start with random contents.
    context.randSeed(1);
    top = std::make_unique<Vbench>(&context);
    top->s_axi_control_awvalid = top->s_axi_control_wvalid = top->s_axi_control_arvalid = 0;
    top->s_axi_control_bready = top->s_axi_control_rready = 1;
    top->s_axi_control_wstrb = 15;
    memory.drive(*top);
    top->ap_rst_n = 0;
    clock();
    top->ap_rst_n = 1;
  }

  uint32_t get(uint32_t offset) {
    top->s_axi_control_araddr = offset;
    handshake(top->s_axi_control_arvalid, top->s_axi_control_arready);
    wait_for(top->s_axi_control_rvalid);
    uint32_t value = top->s_axi_control_rdata;
    tick();
    return value;
  }

  void set(uint32_t offset, uint32_t value) {
    top->s_axi_control_awaddr = offset;
    top->s_axi_control_wdata = value;
    handshake(top->s_axi_control_awvalid, top->s_axi_control_awready);
    handshake(top->s_axi_control_wvalid, top->s_axi_control_wready);
    wait_for(top->s_axi_control_bvalid);
    tick();
  }

  bool run(uint64_t cycles) {
    const CData &interrupt = top->__SYM__interrupt;  // Verilator takes the plain name for a C++ word.
    while (!interrupt && cycles--) tick();
    if (interrupt && !memory.is_quiet()) violation("it is done before the last response on the bus");
    return interrupt;
  }

  VerilatedContext context;
  Memory memory;

 private:
  void clock() {
    top->ap_clk = 0;
    top->eval_step();
    top->ap_clk = 1;
    top->eval_step();
  }

  // No output depends on an input within a cycle, so the handshakes are known before the inputs have been evaluated.
  void tick() {
    memory.observe(*top);
    clock();
    memory.drive(*top);
  }

  void wait_for(const CData &signal) {
    for (int cycles = 0; !signal; cycles++) {
      if (cycles == 100) violation("its registers do not answer");
      tick();
    }
  }

  void handshake(CData &valid, const CData &ready) {
    valid = 1;
    wait_for(ready);
    tick();
    valid = 0;
  }

  std::unique_ptr<Vbench> top;
};

Card &card() {
  static Card *only = new Card;  // not destroyed at exit: calls may come from exit handlers
  return *only;
}

}  // namespace

extern "C" __attribute__((visibility("default"))) const a3d::card::Simulator a3d_simulator = {
    [](uint64_t bytes) { return card().memory.grow(bytes); },
    ADDRESS,
    [](uint32_t offset) { return card().get(offset); },
    [](uint32_t offset, uint32_t value) { card().set(offset, value); },
    [](uint64_t cycles) { return card().run(cycles); },
    [] { worker_models().clear(), card().memory.grow(0), delete &card(); },
};
