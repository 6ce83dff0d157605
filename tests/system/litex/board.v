// A ULX3S around the Verilog that is routed: its SDRAM chip at the pins, and the ECP5 primitives that LiteX names.
module board (
    input  wire clk,
    input  wire rst,
    input  wire serial_rx,
    output wire serial_tx
);
  wire [12:0] a;
  wire [15:0] dq;
  wire [1:0] ba, dm;
  wire cs_n, ras_n, cas_n, we_n, cke;
  soc soc (
      .clk25(clk), .rst, .serial_rx, .serial_tx,
      .sdram_a(a), .sdram_ba(ba), .sdram_dq(dq), .sdram_dm(dm),
      .sdram_cs_n(cs_n), .sdram_ras_n(ras_n), .sdram_cas_n(cas_n), .sdram_we_n(we_n), .sdram_cke(cke)
  );

  // By row, bank and column, which is the order of LiteDRAM's addresses.
  logic [15:0] words[1<<24];
  initial $readmemh("sdram.hex", words);

  localparam [2:0] SET_MODE = 0, REFRESH = 1, PRECHARGE = 2, ACTIVATE = 3, WRITE = 4, READ = 5;
  logic [12:0] mode = 0, rows[4];
  logic [3:0] is_open = 0;
  logic [15:0] answer;
  logic answers = 0;
  wire [2:0] command = {ras_n, cas_n, we_n};
  wire [23:0] address = {rows[ba], ba, a[8:0]};
  assign dq = answers ? answer : 'z;

  // The chip's clock lags by a quarter of a cycle. So with a CAS latency of 2, a word comes in the cycle after its read.
  always @(posedge clk) begin
    answers <= 0;
    if (cke && !cs_n && !rst) begin
      case (command)
        SET_MODE: mode <= a;
        PRECHARGE: is_open <= a[10] ? 4'd0 : is_open & ~(4'd1 << ba);
        REFRESH: if (is_open != 0) $fatal(1, "a refresh with an open row");
        ACTIVATE: begin
          if (is_open[ba]) $fatal(1, "a second open row in a bank");
          rows[ba] <= a;
          is_open[ba] <= 1;
        end
        WRITE, READ: begin
          if (mode != 13'h20) $fatal(1, "the mode is not single words at a CAS latency of 2");
          if (!is_open[ba]) $fatal(1, "an access to a closed bank");
          if (command == WRITE && !dm[0]) words[address][7:0] <= dq[7:0];
          if (command == WRITE && !dm[1]) words[address][15:8] <= dq[15:8];
          {answers, answer} <= {command == READ, words[address]};
          if (a[10]) is_open[ba] <= 0;
        end
        default: ;
      endcase
    end
  end
endmodule

// The bench's clock is the system's.
module EHXPLLL #(
    parameter CLKFB_DIV = 0, CLKI_DIV = 0, FEEDBK_PATH = "",
    parameter CLKOP_CPHASE = 0, CLKOP_DIV = 0, CLKOP_ENABLE = "", CLKOP_FPHASE = 0,
    parameter CLKOS_CPHASE = 0, CLKOS_DIV = 0, CLKOS_ENABLE = "", CLKOS_FPHASE = 0,
    parameter CLKOS2_CPHASE = 0, CLKOS2_DIV = 0, CLKOS2_ENABLE = "", CLKOS2_FPHASE = 0
) (input CLKI, RST, STDBY, output CLKOP, CLKOS, CLKOS2, LOCK);
  assign CLKOP = CLKI;
  assign {CLKOS, CLKOS2, LOCK} = 3'b001;
endmodule

module FD1S3BX (input D, PD, CK, output logic Q);
  always @(posedge CK) Q <= PD || D;
endmodule

module OFS1P3BX (input D, PD, SP, SCLK, output logic Q);
  always @(posedge SCLK) Q <= D;
endmodule

module IFS1P3BX (input D, PD, SP, SCLK, output logic Q);
  always @(posedge SCLK) Q <= D;
endmodule

module ODDRX1F (input D0, D1, SCLK, output Q);
  assign Q = 0;  // It makes the chip's clock, which the model does without.
endmodule

module TRELLIS_IO #(parameter DIR = "") (inout B, input I, T, output O);
  assign B = T ? 'z : I;
  assign O = B;
endmodule
