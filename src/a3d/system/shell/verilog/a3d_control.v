// The AXI4-Lite registers. The first four are those of a Vitis kernel with the ap_ctrl_hs protocol.
//
//   0x00  control: 0 start, 1 done, 2 idle, 3 ready, 7 restart. A read clears done and ready.
//   0x04  bit 0 allows the interrupt
//   0x08  what interrupts: 0 done, 1 ready
//   0x0c  what has interrupted. Writing a one toggles a bit.
//   0x10  the address of the call's buffer, a multiple of 64 (64 bits)
//   0x18  the kernel's number. Bit 31 says that the call relies on arrays which earlier ones have left on the chip
//   0x1c  a serial number for the call, which its receipt repeats
//   0x20  the cycles after which the watchdog ends the call, or 0 for no limit (64 bits)
//   0x28  the build that the driver was made for (64 bits)
//   0x30  the last call's status, read only
//   0x38  its cycles, read only (64 bits)
//   0x40  this build, read only (64 bits)
module a3d_control #(
    parameter logic [63:0] BUILD = 0
) (
    input wire clk,
    input wire rst,

    input  wire  [11:0] awaddr,
    input  wire         awvalid,
    output wire         awready,
    input  wire  [31:0] wdata,
    input  wire  [ 3:0] wstrb,
    input  wire         wvalid,
    output logic        wready,
    output logic        bvalid,
    input  wire         bready,
    input  wire  [11:0] araddr,
    input  wire         arvalid,
    output wire         arready,
    output logic [31:0] rdata,
    output logic        rvalid,
    input  wire         rready,
    output logic        interrupt,

    output logic        start,
    output wire  [63:0] buffer,
    output wire  [31:0] kernel,
    output wire  [31:0] serial,
    output wire  [63:0] patience,
    output wire  [63:0] expected_build,
    output logic        follows,  // Since the last call, there has been no reset and no other buffer.
    input  wire         idle,
    input  wire         ends,
    input  wire  [15:0] status,
    input  wire  [63:0] cycles
);
  localparam int FIRST_ARGUMENT = 4, ARGUMENTS = 8;

  // A write goes through address, data and response in turn.
  logic [9:0] word;
  assign awready = !wready && !bvalid;
  wire writes = wvalid && wready;
  always_ff @(posedge clk) begin
    if (awready) word <= awaddr[11:2];
    wready <= !rst && (wready ? !wvalid : awvalid && awready);
    bvalid <= !rst && (bvalid ? !bready : writes);
  end

  logic [32*ARGUMENTS-1:0] arguments;
  assign {expected_build, patience, serial, kernel, buffer} = arguments;
  always_ff @(posedge clk) begin
    if (ends) follows <= 1;
    if (writes) begin
      for (int i = 0; i < 4 * ARGUMENTS; i++) begin
        if (word == 10'(FIRST_ARGUMENT + i / 4) && wstrb[i%4]) arguments[8*i+:8] <= wdata[8*(i%4)+:8];
      end
      if (word[9:1] == 9'(FIRST_ARGUMENT / 2) && wdata != buffer[32*word[0]+:32]) follows <= 0;
    end
    if (rst) {arguments, follows} <= '0;
  end

  assign arready = !rvalid;
  wire reads = arvalid && arready;
  wire writes_flags = writes && wstrb[0];

  logic done, restart, interrupts_allowed;
  logic [1:0] enabled, raised;
  always_ff @(posedge clk) begin
    if (reads && araddr[11:2] == 0) done <= 0;
    if (writes_flags && word == 1) interrupts_allowed <= wdata[0];
    if (writes_flags && word == 2) enabled <= wdata[1:0];
    if (writes_flags && word == 3) raised <= raised ^ wdata[1:0];
    // Calls do not overlap, so the accelerator is ready for the next just when it is done.
    if (ends) begin
      start  <= restart;
      done   <= 1;
      raised <= raised | enabled;
    end
    if (writes_flags && word == 0) begin
      restart <= wdata[7];
      if (wdata[0]) start <= 1;
    end
    interrupt <= interrupts_allowed && raised != 0;
    if (rst) {start, done, restart, interrupts_allowed, enabled, raised, interrupt} <= '0;
  end

  always_ff @(posedge clk) begin
    rvalid <= !rst && (rvalid ? !rready : arvalid);
    if (reads) begin
      case (araddr[11:2])
        0: rdata <= 32'({restart, 3'b0, done, idle && !start, done, start});
        1: rdata <= 32'(interrupts_allowed);
        2: rdata <= 32'(enabled);
        3: rdata <= 32'(raised);
        4: rdata <= buffer[31:0];
        5: rdata <= buffer[63:32];
        6: rdata <= kernel;
        7: rdata <= serial;
        8: rdata <= patience[31:0];
        9: rdata <= patience[63:32];
        10: rdata <= expected_build[31:0];
        11: rdata <= expected_build[63:32];
        12: rdata <= 32'(status);
        14: rdata <= cycles[31:0];
        15: rdata <= cycles[63:32];
        16: rdata <= BUILD[31:0];
        17: rdata <= BUILD[63:32];
        default: rdata <= 0;
      endcase
    end
  end
endmodule
