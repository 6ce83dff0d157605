// The IEEE square root, with E exponent bits and M fraction bits. STAGES * ROUNDS * STEPS must be at least M + 2.
// The format's bias must exceed M, so that no root is subnormal.
// CUTS: 0 after counting leading zeros, 1 after extracting the root, 2 before the rounding increment.
module a3d_fsqrt #(
    parameter int E = 8,
    parameter int M = 23,
    parameter int STAGES = 1,
    parameter int ROUNDS = M + 2,
    parameter int STEPS = 1,
    parameter bit FAST = 0,
    parameter int CUTS = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [E+M:0] a,
    output wire [E+M:0] y
);
  localparam int N = STAGES * ROUNDS * STEPS;
  localparam [E:0] BIAS = (E + 1)'({(E - 1){1'b1}});

  wire [E-1:0] a_exponent;
  wire [M:0] a_significand, normal0;
  wire zero, infinite, nan;
  a3d_float_unpack #(E, M) parts (a, a_exponent, a_significand, zero, infinite, nan);

  wire go0;
  wire [2:0] flags0, flags, flags1;  // sign, infinite, nan
  wire [E:0] doubled0;  // twice the root's biased exponent, and one more if the operand must be doubled
  a3d_float_normalise #(M + 1, E + 1, 4, CUTS[0]) normalise (
      clk, BIAS + a_exponent, a_significand, {go, a[E+M], infinite, nan || (a[E+M] && !zero)},
      doubled0, normal0, {go0, flags0}
  );

  wire [M+1:0] radicand = doubled0[0] ? {normal0, 1'b0} : {1'b0, normal0}, root1;
  wire [E-1:0] exponent, exponent1;
  wire [N-1:0] root;
  a3d_sqrt_restoring #(3 + E, STAGES, ROUNDS, STEPS, FAST) extract (
      .clk, .go(go0), .a((2 * N)'(radicand) << (2 * N - M - 2)), .tag_in({flags0, doubled0[E:1]}),
      .root, .remainder(), .tag({flags, exponent})
  );
  a3d_delay #(3 + E + M + 2, CUTS[1]) cut1 (clk, {flags, exponent, root[N-1-:M+2]}, {flags1, exponent1, root1});

  // No root lies halfway between two numbers, so the guard bit decides alone.
  a3d_float_pack #(E, M, E, CUTS[2]) pack (clk, flags1[2], exponent1, {1'b0, root1}, 1'b1, flags1[1], flags1[0], y);
endmodule
