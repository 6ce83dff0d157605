// Moves a significand's highest one to the top, and lowers the exponent to match. The tag travels with it.
// CUT puts registers between counting and shifting.
module a3d_float_normalise #(
    parameter int W = 24,
    parameter int X = 10,
    parameter int T = 1,
    parameter bit CUT = 0
) (
    input  wire         clk,
    input  wire [X-1:0] exponent_in,
    input  wire [W-1:0] significand_in,
    input  wire [T-1:0] tag_in,
    output wire [X-1:0] exponent,
    output wire [W-1:0] significand,
    output wire [T-1:0] tag
);
  localparam int S = $clog2(W + 1);

  wire [S-1:0] zeros, zeros1;
  wire [X-1:0] exponent1;
  wire [W-1:0] significand1;
  a3d_leading_zeros #(W) count (significand_in, zeros);
  a3d_delay #(S + X + W + T, CUT) cut (
      clk, {zeros, exponent_in, significand_in, tag_in}, {zeros1, exponent1, significand1, tag}
  );
  assign exponent = exponent1 - X'(zeros1);

  // The count's high bits are ready first.
  for (genvar n = 0; n <= S; n++) begin : level
    wire [W-1:0] value;
    if (n == 0) assign value = significand1;
    else assign value = zeros1[S-n] ? level[n-1].value << (1 << (S - n)) : level[n-1].value;
  end
  assign significand = level[S].value;
endmodule
