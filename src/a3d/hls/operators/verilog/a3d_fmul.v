// IEEE a * b, with E exponent bits and M fraction bits. ROUNDS, TREE_CUTS and the tiles are those of a3d_mul.
// One shift of the product serves both a subnormal operand and a subnormal result.
// CUTS: 0 after multiplying, 1 after shifting, 2 before the rounding increment.
module a3d_fmul #(
    parameter int E = 8,
    parameter int M = 23,
    parameter int ROUNDS = 1,
    parameter bit FAST = 0,
    parameter int TREE_CUTS = 0,
    parameter int CUTS = 0,
    parameter int TILE_A = 0,
    parameter int TILE_B = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [E+M:0] a,
    input  wire [E+M:0] b,
    output wire [E+M:0] y
);
  localparam int P = 2 * M + 2, S = $clog2(P + 2), Z = $clog2(M + 2), X = (E > S ? E : S) + 2;
  localparam [X-1:0] BIAS = X'({(E - 1){1'b1}});

  wire [E-1:0] a_exponent, b_exponent;
  wire [M:0] a_significand, b_significand;
  wire a_zero, b_zero, a_infinite, b_infinite, a_nan, b_nan;
  a3d_float_unpack #(E, M) a_parts (a, a_exponent, a_significand, a_zero, a_infinite, a_nan);
  a3d_float_unpack #(E, M) b_parts (b, b_exponent, b_significand, b_zero, b_infinite, b_nan);

  wire [P-1:0] product, product0;
  a3d_mul #(M + 1, M + 1, P, 0, 0, ROUNDS, FAST, TREE_CUTS, TILE_A, TILE_B) multiply (
      clk, go, a_significand, b_significand, product
  );

  // Beside the multiplier: if both operands are subnormal, the shift for a tiny result takes over.
  wire [Z-1:0] zeros_in, zeros;
  wire [X-1:0] total_in = X'(a_exponent) + X'(b_exponent) - BIAS, total;
  wire nan = a_nan || b_nan || (a_infinite && b_zero) || (b_infinite && a_zero);
  // As on x86, a NaN operand keeps its sign, and a new NaN is negative. Among NaNs a negative one wins, which the host relies on.
  wire sign = a_nan || b_nan ? (a_nan && a[E+M]) || (b_nan && b[E+M]) : nan || a[E+M] != b[E+M];
  wire [2:0] flags_in = {sign, a_infinite || b_infinite, nan}, flags, flags0, flags1;
  a3d_leading_zeros #(M + 1) count (a_significand[M] ? b_significand : a_significand, zeros_in);
  if (ROUNDS == 1) begin : delayed
    a3d_delay #(3 + X + Z, $countones(TREE_CUTS)) side (clk, {flags_in, total_in, zeros_in}, {flags, total, zeros});
  end else begin : held
    a3d_stage #(3 + X + Z, ROUNDS) side (
        clk, go, {flags_in, total_in, zeros_in}, {flags, total, zeros}, {flags, total, zeros},
    );
  end
  wire [X-1:0] lowered = total - X'(zeros), lack = X'(M + 1) - total, exponent0, exponent1;
  wire tiny = $signed(total) <= $signed(X'(zeros));
  wire [S-1:0] amount = tiny ? S'(lack) | {S{lack >> S != 0}} : S'(M) - S'(zeros), amount0;
  a3d_delay #(3 + X + S + P, CUTS[0]) cut0 (
      clk, {flags, tiny ? X'(1) : lowered, amount, product}, {flags0, exponent0, amount0, product0}
  );

  wire [M+2:0] significand, significand1;
  wire sticky, sticky1;
  a3d_shift_sticky #(P + 1, S, M + 3) place ({product0, 1'b0}, amount0, significand, sticky);
  a3d_delay #(3 + X + M + 4, CUTS[1]) cut1 (
      clk, {flags0, exponent0, significand, sticky}, {flags1, exponent1, significand1, sticky1}
  );
  a3d_float_pack #(E, M, X, CUTS[2]) pack (clk, flags1[2], exponent1, significand1, sticky1, flags1[1], flags1[0], y);
endmodule
