// CYCLES registers in a row. With 0 or 1 it is a place where a pipeline may be cut.
module a3d_delay #(
    parameter int W = 1,
    parameter int CYCLES = 0
) (
    input  wire         clk,
    input  wire [W-1:0] d,
    output wire [W-1:0] q
);
  for (genvar i = 0; i <= CYCLES; i++) begin : tap
    logic [W-1:0] value;
    if (i == 0) assign value = d;
    else always_ff @(posedge clk) value <= tap[i-1].value;
  end
  assign q = tap[CYCLES].value;
endmodule
