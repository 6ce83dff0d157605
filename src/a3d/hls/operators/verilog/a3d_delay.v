// CYCLES registers in a row. With 0 or 1 it is a place where a pipeline may be cut.
module a3d_delay #(
    parameter int W = 1,
    parameter CYCLES = 0  // a number, or one bit of a mask of cuts
) (
    input  wire         clk,
    input  wire [W-1:0] d,
    output wire [W-1:0] q
);
  localparam int N = 32'(CYCLES);

  for (genvar i = 0; i <= N; i++) begin : tap
    logic [W-1:0] value;
    if (i == 0) assign value = d;
    else always_ff @(posedge clk) value <= tap[i-1].value;
  end
  assign q = tap[N].value;
endmodule
