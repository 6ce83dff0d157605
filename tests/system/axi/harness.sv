// The accelerator between a host and a memory that may do anything that AXI allows, and a reset that may come at any time.
// Yosys replaces a3d_cores with free signals. A wire with `hierconn` is the accelerator's own of that name.
module harness #(
    parameter int BUS = 64,
    parameter int BURST = 16
) (
    input wire clk,
    input wire rst,

    // The host's side of the registers.
    input wire [11:0] s_awaddr, s_araddr,
    input wire [31:0] s_wdata,
    input wire [ 3:0] s_wstrb,
    input wire        s_awvalid, s_wvalid, s_bready, s_arvalid, s_rready,

    // The memory's side of the master.
    input wire [BUS-1:0] rdata,
    input wire [    1:0] bresp, rresp,
    input wire           awready, wready, bvalid, bid, arready, rvalid, rlast, rid
);
  localparam int BYTES = BUS / 8, IN_BEAT = $clog2(BYTES), IN_BURST = $clog2(BURST), BEATS = 32 - IN_BEAT;

  wire interrupt, s_awready, s_wready, s_bvalid, s_arready, s_rvalid;
  wire [1:0] s_bresp, s_rresp;
  wire [31:0] s_rdata;

  wire awvalid, awid, wvalid, wlast, bready, arvalid, arid, rready;
  wire [63:0] awaddr, araddr;
  wire [7:0] awlen, arlen;
  wire [2:0] awsize, arsize, awprot, arprot;
  wire [1:0] awburst, arburst;
  wire [3:0] awcache, arcache;
  wire [BUS-1:0] wdata;
  wire [BYTES-1:0] wstrb;

  a3d_accelerator dut (
      .ap_clk(clk), .ap_rst_n(!rst), .interrupt(interrupt),

      .s_axi_control_awaddr(s_awaddr), .s_axi_control_awvalid(s_awvalid), .s_axi_control_awready(s_awready),
      .s_axi_control_wdata(s_wdata), .s_axi_control_wstrb(s_wstrb),
      .s_axi_control_wvalid(s_wvalid), .s_axi_control_wready(s_wready),
      .s_axi_control_bresp(s_bresp), .s_axi_control_bvalid(s_bvalid), .s_axi_control_bready(s_bready),
      .s_axi_control_araddr(s_araddr), .s_axi_control_arvalid(s_arvalid), .s_axi_control_arready(s_arready),
      .s_axi_control_rdata(s_rdata), .s_axi_control_rresp(s_rresp),
      .s_axi_control_rvalid(s_rvalid), .s_axi_control_rready(s_rready),

      .m_axi_gmem0_awid(awid), .m_axi_gmem0_awaddr(awaddr), .m_axi_gmem0_awlen(awlen), .m_axi_gmem0_awsize(awsize),
      .m_axi_gmem0_awburst(awburst), .m_axi_gmem0_awcache(awcache), .m_axi_gmem0_awprot(awprot),
      .m_axi_gmem0_awvalid(awvalid), .m_axi_gmem0_awready(awready),
      .m_axi_gmem0_wdata(wdata), .m_axi_gmem0_wstrb(wstrb), .m_axi_gmem0_wlast(wlast),
      .m_axi_gmem0_wvalid(wvalid), .m_axi_gmem0_wready(wready),
      .m_axi_gmem0_bid(bid), .m_axi_gmem0_bresp(bresp), .m_axi_gmem0_bvalid(bvalid), .m_axi_gmem0_bready(bready),
      .m_axi_gmem0_arid(arid), .m_axi_gmem0_araddr(araddr), .m_axi_gmem0_arlen(arlen), .m_axi_gmem0_arsize(arsize),
      .m_axi_gmem0_arburst(arburst), .m_axi_gmem0_arcache(arcache), .m_axi_gmem0_arprot(arprot),
      .m_axi_gmem0_arvalid(arvalid), .m_axi_gmem0_arready(arready),
      .m_axi_gmem0_rid(rid), .m_axi_gmem0_rdata(rdata), .m_axi_gmem0_rresp(rresp), .m_axi_gmem0_rlast(rlast),
      .m_axi_gmem0_rvalid(rvalid), .m_axi_gmem0_rready(rready)
  );

  // The job that the cores offer, the DMA's copy of it, and the end of a call.
  (* hierconn *) wire [31:0] \dut.first , \dut.last , \dut.dma.position , \dut.dma.final_byte ;
  (* hierconn *) wire [6:0] \dut.stride ;
  (* hierconn *) wire [1:0] \dut.dma.state ;
  (* hierconn *) wire \dut.dma.writing , \dut.dma.empty , \dut.ends , \dut.idle , \dut.control.done ;
  localparam logic [1:0] FREE = 0, TAKE = 1, PLAN = 2, MOVE = 3;

  // Registers start with any contents, so nothing is claimed before the first reset.
  logic was_reset = 0;
  always_ff @(posedge clk) if (rst) was_reset <= 1;

  `include "monitor.svh"
  `include "assumptions.svh"
  `include "rules.svh"
  `include "invariants.svh"
endmodule
