// A RAM with two ports, in the form from which Yosys and Vivado infer block RAM and URAM.
// A port's output keeps its word until that port reads again. A word that one port writes is undefined on the other.
module a3d_ram #(
    parameter int BITS = 32,
    parameter int WORDS = 1024,
    parameter int STYLE = 1,  // 0 for flip-flops, 1 for block RAM and 2 for URAM.
    localparam int ADDRESS = WORDS > 1 ? $clog2(WORDS) : 1
) (
    input  wire                clk,
    input  wire                en0,
    input  wire                we0,
    input  wire  [ADDRESS-1:0] addr0,
    input  wire  [   BITS-1:0] d0,
    output logic [   BITS-1:0] q0,
    input  wire                en1,
    input  wire                we1,
    input  wire  [ADDRESS-1:0] addr1,
    input  wire  [   BITS-1:0] d1,
    output logic [   BITS-1:0] q1
);
  // The tools take only a literal as an attribute, so each style has its own copy.
  if (STYLE == 0) begin : flip_flops
    (* no_rw_check, ram_style = "registers" *) logic [BITS-1:0] words[WORDS];
    always @(posedge clk) if (en0) if (we0) words[addr0] <= d0; else q0 <= words[addr0];
    always @(posedge clk) if (en1) if (we1) words[addr1] <= d1; else q1 <= words[addr1];
  end else if (STYLE == 1) begin : block_ram
    (* no_rw_check, ram_style = "block" *) logic [BITS-1:0] words[WORDS];
    always @(posedge clk) if (en0) if (we0) words[addr0] <= d0; else q0 <= words[addr0];
    always @(posedge clk) if (en1) if (we1) words[addr1] <= d1; else q1 <= words[addr1];
  end else begin : ultra_ram
    (* no_rw_check, ram_style = "ultra" *) logic [BITS-1:0] words[WORDS];
    always @(posedge clk) if (en0) if (we0) words[addr0] <= d0; else q0 <= words[addr0];
    always @(posedge clk) if (en1) if (we1) words[addr1] <= d1; else q1 <= words[addr1];
  end
endmodule
