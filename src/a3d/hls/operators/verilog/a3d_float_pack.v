// Rounds to the nearest even IEEE number. The significand is two whole bits, M fraction bits and a guard bit.
// The biased exponent is at least 1, and exactly 1 if a significand that is not zero has neither whole bit set.
// CUT puts registers before the increment.
module a3d_float_pack #(
    parameter int E = 8,
    parameter int M = 23,
    parameter int X = E + 2,
    parameter bit CUT = 0
) (
    input  wire         clk,
    input  wire         sign,
    input  wire [X-1:0] exponent,
    input  wire [M+2:0] significand,
    input  wire         sticky,
    input  wire         infinite,
    input  wire         nan,
    output wire [E+M:0] y
);
  localparam [X-1:0] TOP = X'({E{1'b1}});

  wire two = significand[M+2], one = significand[M+1];
  wire [E-1:0] field = two ? E'(exponent + 1'b1) : {E{one}} & E'(exponent);
  wire [M-1:0] fraction = two ? significand[M+1:2] : significand[M:1];
  wire up = two ? significand[1] && (significand[2] || significand[0] || sticky)
                : significand[0] && (significand[1] || sticky);
  wire special = infinite || nan || (two ? exponent >= TOP - 1'b1 : one && exponent >= TOP);

  wire sign1, special1, nan1, up1;
  wire [E+M-1:0] size1;
  a3d_delay #(4 + E + M, CUT) cut (clk, {sign, special, nan, up, field, fraction}, {sign1, special1, nan1, up1, size1});

  // A carry out of the fraction raises the exponent, as far as infinity.
  wire [E+M-1:0] rounded = size1 + (E + M)'(up1);
  assign y = {sign1, special1 ? {{E{1'b1}}, M'(nan1) << (M - 1)} : rounded};
endmodule
