// An IEEE number with E exponent bits and M fraction bits, rounded towards zero. It must fit in Y bits.
// CUTS: 0 after finding how far to shift, 1 after shifting.
module a3d_float_to_int #(
    parameter int E = 8,
    parameter int M = 23,
    parameter int Y = 32,
    parameter bit SIGNED = 1,
    parameter int CUTS = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [E+M:0] a,
    output wire [Y-1:0] y
);
  localparam int S = $clog2(Y + 1);
  localparam int BIAS = (1 << (E - 1)) - 1;

  wire [M+Y:0] padded = {1'b1, a[M-1:0], Y'(0)};
  wire [S-1:0] amount = a[M+:E] >= E'(BIAS) ? S'(BIAS + Y - 1) - S'(a[M+:E]) : {S{1'b1}}, amount0;
  wire [Y-1:0] top0, size1;
  wire sign0, sign1;
  a3d_delay #(1 + S + Y, CUTS[0]) cut0 (clk, {SIGNED && a[E+M], amount, padded[M+Y-:Y]}, {sign0, amount0, top0});
  a3d_delay #(1 + Y, CUTS[1]) cut1 (clk, {sign0, top0 >> amount0}, {sign1, size1});
  a3d_negate #(Y) sign (sign1, size1, y);
endmodule
