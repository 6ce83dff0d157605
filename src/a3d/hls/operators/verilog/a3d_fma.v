// IEEE a * b + c with one rounding, for E exponent bits and M fraction bits. ROUNDS, TREE_CUTS and the tiles are
// those of a3d_mul. The product has a fixed place in a window, and c starts above it and only ever moves right:
//
//   carry | c, M + 1 bits | 0 0 | the product, 2 M + 2 bits | 3 guard bits | sticky
//
// If c belongs further left, or the product is zero, the window takes c's exponent and the product is a sticky bit.
// CUTS: 0 after multiplying, 1 after aligning, 2 after adding, 3 after negating, 4 after counting leading zeros,
// 5 after removing them, 6 before the rounding increment.
module a3d_fma #(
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
    input  wire [E+M:0] c,
    output wire [E+M:0] y
);
  localparam int P = 2 * M + 2, W = 3 * M + 10, S = $clog2(W + 1), X = (E > S ? E : S) + 3;
  localparam [X-1:0] BIAS = X'({(E - 1){1'b1}});

  wire [E-1:0] a_exponent, b_exponent, c_exponent;
  wire [M:0] a_significand, b_significand, c_significand;
  wire a_zero, b_zero, a_infinite, b_infinite, c_infinite, a_nan, b_nan, c_nan;
  a3d_float_unpack #(E, M) a_parts (a, a_exponent, a_significand, a_zero, a_infinite, a_nan);
  a3d_float_unpack #(E, M) b_parts (b, b_exponent, b_significand, b_zero, b_infinite, b_nan);
  a3d_float_unpack #(E, M) c_parts (c, c_exponent, c_significand, , c_infinite, c_nan);

  wire [P-1:0] product, product0, product1;
  a3d_mul #(M + 1, M + 1, P, 0, 0, ROUNDS, FAST, TREE_CUTS, TILE_A, TILE_B) multiply (
      clk, go, a_significand, b_significand, product
  );

  wire product_sign = a[E+M] != b[E+M], product_zero = a_zero || b_zero, product_infinite = a_infinite || b_infinite;
  wire subtract = product_sign != c[E+M];
  wire nan = a_nan || b_nan || c_nan || (product_infinite && (product_zero || (c_infinite && subtract)));
  // As on x86, a NaN operand keeps its sign, and a new NaN is negative. Among NaNs a negative one wins, which the host relies on.
  wire negative_nan = (a_nan && a[E+M]) || (b_nan && b[E+M]) || (c_nan && c[E+M]);
  wire sign = a_nan || b_nan || c_nan ? negative_nan : nan || (c_infinite ? c[E+M] : product_sign);
  wire [3:0] flags_in = {sign, subtract, product_infinite || c_infinite, nan};
  // The exponent that c has if it need not move.
  wire [X-1:0] top_in = product_zero ? X'(0) : X'(a_exponent) + X'(b_exponent) + (X'(M + 4) - BIAS);

  wire [3:0] flags, flags0, flags1, flags2;
  wire [X-1:0] top;
  wire [E-1:0] own_exponent;
  wire [M:0] addend, addend0;
  wire [4+X+E+M:0] side_in = {flags_in, top_in, c_exponent, c_significand}, side_out;
  if (ROUNDS == 1) begin : delayed
    a3d_delay #(5 + X + E + M, $countones(TREE_CUTS)) side (clk, side_in, side_out);
  end else begin : held
    a3d_stage #(5 + X + E + M, ROUNDS) side (clk, go, side_in, side_out, side_out, );
  end
  assign {flags, top, own_exponent, addend} = side_out;

  wire [X-1:0] lead = top - X'(own_exponent);
  wire stays = lead[X-1];
  wire [S-1:0] distance = stays ? S'(0) : S'(lead) | {S{lead >> S != 0}}, distance0;
  wire [X-1:0] exponent0, exponent1, exponent2, exponent3, exponent4, exponent5;
  a3d_delay #(4 + X + S + M + 1 + P, CUTS[0]) cut0 (
      clk, {flags, stays ? X'(own_exponent) : top, distance, addend, product},
      {flags0, exponent0, distance0, addend0, product0}
  );

  // One more bit, above the window, is the sign of the sum.
  wire [W-3:0] aligned;
  wire sticky;
  wire [W:0] addend1, sum, sum2;
  a3d_shift_sticky #(W - 2, S) align ({addend0, (P + 5)'(0)}, distance0, aligned, sticky);
  a3d_delay #(4 + X + P + W + 1, CUTS[1]) cut1 (
      clk, {flags0, exponent0, product0, {2'b00, aligned, sticky} ^ {(W + 1){flags0[2]}}},
      {flags1, exponent1, product1, addend1}
  );

  a3d_add #(W + 1, FAST) add ((W + 1)'({product1, 4'b0000}), addend1, flags1[2], sum);
  a3d_delay #(4 + X + W + 1, CUTS[2]) cut2 (clk, {flags1, exponent1, sum}, {flags2, exponent2, sum2});

  wire [W-1:0] size, size3, size4;
  a3d_negate #(W) negate (sum2[W], sum2[W-1:0], size);
  // A difference that cancels is +0.
  wire cancelled = flags2[2] && sum2 == 0;
  wire result_sign = flags2[1:0] != 0 ? flags2[3] : !cancelled && flags2[3] != sum2[W];
  wire [2:0] flags3, flags4, flags5;  // sign, infinite, nan
  a3d_delay #(3 + X + W, CUTS[3]) cut3 (clk, {result_sign, flags2[1:0], exponent2, size}, {flags3, exponent3, size3});

  // A marker ends the count where the result becomes subnormal.
  wire [W-1:0] marker = exponent3 >> S == 0 ? {1'b1, (W - 1)'(0)} >> S'(exponent3) : W'(0);
  wire [S-1:0] zeros, zeros4;
  a3d_leading_zeros #(W) count (size3 | marker, zeros);
  a3d_delay #(3 + X + W + S, CUTS[4]) cut4 (clk, {flags3, exponent3, size3, zeros}, {flags4, exponent4, size4, zeros4});

  wire [X-1:0] lowered = exponent4 + 1'b1 - X'(zeros4);
  wire [W-1:0] normal = size4 << zeros4;
  wire [M+1:0] significand5;
  wire sticky5;
  a3d_delay #(3 + X + M + 3, CUTS[5]) cut5 (
      clk, {flags4, lowered, normal[W-1-:M+2], normal[W-M-3:0] != 0}, {flags5, exponent5, significand5, sticky5}
  );
  a3d_float_pack #(E, M, X, CUTS[6]) pack (
      clk, flags5[2], exponent5, {1'b0, significand5}, sticky5, flags5[1], flags5[0], y
  );
endmodule
