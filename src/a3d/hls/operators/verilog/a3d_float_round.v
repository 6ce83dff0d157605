// a3d_float_pack for a result that may be subnormal: the exponent is signed, and a whole bit is set unless it is zero.
// CUTS: 0 after finding how far to shift, 1 after shifting, 2 before the increment.
module a3d_float_round #(
    parameter int E = 8,
    parameter int M = 23,
    parameter int X = E + 2,
    parameter int CUTS = 0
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
  localparam int S = $clog2(M + 4);

  wire tiny = exponent[X-1] || exponent == 0;
  wire [X-1:0] lack = X'(1) - exponent;
  wire [S-1:0] amount = {S{tiny}} & (S'(lack) | {S{lack >> S != 0}}), amount0;
  wire [2:0] flags0, flags1;
  wire [X-1:0] exponent0, exponent1;
  wire [M+2:0] significand0, shifted, significand1;
  wire sticky0, lost, sticky1;
  a3d_delay #(3 + S + X + M + 4, CUTS[0]) cut0 (
      clk, {sign, infinite, nan, amount, tiny ? X'(1) : exponent, significand, sticky},
      {flags0, amount0, exponent0, significand0, sticky0}
  );

  a3d_shift_sticky #(M + 3, S) denormalise (significand0, amount0, shifted, lost);
  a3d_delay #(3 + X + M + 4, CUTS[1]) cut1 (
      clk, {flags0, exponent0, shifted, sticky0 || lost}, {flags1, exponent1, significand1, sticky1}
  );
  a3d_float_pack #(E, M, X, CUTS[2]) pack (clk, flags1[2], exponent1, significand1, sticky1, flags1[1], flags1[0], y);
endmodule
