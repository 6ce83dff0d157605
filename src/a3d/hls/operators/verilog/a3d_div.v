// a / b or a % b as in C. A quotient must fit in Y bits, and STAGES * ROUNDS * STEPS must cover it.
// CUTS: 0 after the magnitudes, 1 and 2 after counting and removing the divisor's leading zeros (SRT),
// 3 after the division, 4 after scaling the remainder back (SRT).
module a3d_div #(
    parameter int A = 16,
    parameter int B = 16,
    parameter int Y = A,
    parameter bit SIGNED = 0,
    parameter bit REMAINDER = 0,
    parameter bit SRT = 0,
    parameter int STAGES = 1,
    parameter int ROUNDS = A,
    parameter int STEPS = 1,
    parameter bit FAST = 0,
    parameter int CUTS = 0,
    parameter int SRT_CUTS = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [A-1:0] a,
    input  wire [B-1:0] b,
    output wire [Y-1:0] y
);
  localparam int N = STAGES * ROUNDS * STEPS, S = $clog2(B + 1);

  wire a_negative = SIGNED && a[A-1], b_negative = SIGNED && b[B-1];
  wire go0, negative0;
  wire [A-1:0] a_size, a0;
  wire [B-1:0] b_size, b0;
  a3d_negate #(A) a_magnitude (a_negative, a, a_size);
  a3d_negate #(B) b_magnitude (b_negative, b, b_size);
  a3d_delay #(2 + A + B, CUTS[0]) cut0 (
      clk, {go, a_negative ^ (b_negative && !REMAINDER), a_size, b_size}, {go0, negative0, a0, b0}
  );

  wire negative;
  wire [N-1:0] quotient;
  wire [B-1:0] remainder;
  wire [S-1:0] scale;
  if (SRT) begin : redundant
    wire go1, go2, negative1, negative2;
    wire [S-1:0] zeros, zeros1, zeros2;
    wire [A-1:0] a1;
    wire [B-1:0] b1, b2;
    wire [B+N-1:0] a2;
    a3d_leading_zeros #(B) count (b0, zeros);
    a3d_delay #(2 + S + A + B, CUTS[1]) cut1 (clk, {go0, negative0, zeros, a0, b0}, {go1, negative1, zeros1, a1, b1});
    a3d_delay #(2 + S + 2 * B + N, CUTS[2]) cut2 (
        clk, {go1, negative1, zeros1, (B + N)'(a1) << zeros1, b1 << zeros1}, {go2, negative2, zeros2, a2, b2}
    );
    a3d_div_srt #(B, 1 + S, STAGES, ROUNDS, STEPS, FAST, SRT_CUTS) divide (
        .clk, .go(go2), .dividend(a2), .divisor(b2), .tag_in({negative2, zeros2}),
        .quotient, .remainder, .exact(), .tag({negative, scale})
    );
  end else begin : restoring
    a3d_div_restoring #(A, B, 1, STAGES, ROUNDS, STEPS, FAST) divide (
        .clk, .go(go0), .dividend((B + N)'(a0)), .divisor(b0), .tag_in(negative0), .quotient, .remainder, .tag(negative)
    );
    assign scale = 0;
  end

  wire negative3, negative4;
  wire [S-1:0] scale3;
  wire [N-1:0] quotient3;
  wire [B-1:0] remainder3;
  wire [Y-1:0] size4;
  a3d_delay #(1 + S + N + B, CUTS[3]) cut3 (
      clk, {negative, scale, quotient, remainder}, {negative3, scale3, quotient3, remainder3}
  );
  wire [Y-1:0] size = REMAINDER ? Y'(remainder3 >> scale3) : Y'(quotient3);
  a3d_delay #(1 + Y, CUTS[4]) cut4 (clk, {negative3, size}, {negative4, size4});
  a3d_negate #(Y) sign (negative4, size4, y);
endmodule
