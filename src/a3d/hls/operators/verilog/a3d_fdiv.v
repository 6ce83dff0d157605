// IEEE a / b, with E exponent bits and M fraction bits. STAGES * ROUNDS * STEPS must be at least M + 3.
// CUTS: 0 after counting the operands' leading zeros, 1 after dividing, 2 before a restoring divider's remainder is tested.
// ROUND_CUTS are those of a3d_float_round.
module a3d_fdiv #(
    parameter int E = 8,
    parameter int M = 23,
    parameter bit SRT = 0,
    parameter int STAGES = 1,
    parameter int ROUNDS = M + 3,
    parameter int STEPS = 1,
    parameter bit FAST = 0,
    parameter int CUTS = 0,
    parameter int SRT_CUTS = 0,
    parameter int ROUND_CUTS = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [E+M:0] a,
    input  wire [E+M:0] b,
    output wire [E+M:0] y
);
  localparam int N = STAGES * ROUNDS * STEPS, Z = $clog2(M + 2), X = (E > Z ? E : Z) + 3;
  localparam [X-1:0] BIAS = X'({(E - 1){1'b1}});

  wire [E-1:0] a_exponent, b_exponent;
  wire [M:0] a_significand, b_significand;
  wire a_zero, b_zero, a_infinite, b_infinite, a_nan, b_nan;
  a3d_float_unpack #(E, M) a_parts (a, a_exponent, a_significand, a_zero, a_infinite, a_nan);
  a3d_float_unpack #(E, M) b_parts (b, b_exponent, b_significand, b_zero, b_infinite, b_nan);
  wire nan = a_nan || b_nan || (a_zero && b_zero) || (a_infinite && b_infinite);
  // As on x86, a NaN operand keeps its sign, and a new NaN is negative. Among NaNs a negative one wins, which the host relies on.
  wire sign = a_nan || b_nan ? (a_nan && a[E+M]) || (b_nan && b[E+M]) : nan || a[E+M] != b[E+M];

  wire go0;
  wire [3:0] flags0, flags, flags1;  // sign, zero, infinite, nan
  wire [X-1:0] difference = X'(a_exponent) - X'(b_exponent) + (BIAS - 1'b1), lowered0, b_scale0, exponent, exponent1;
  wire [M:0] dividend0, divisor0;
  a3d_float_normalise #(M + 1, X, 4, CUTS[0]) a_normal (
      clk, difference, a_significand, {sign, a_zero || b_infinite, a_infinite || b_zero, nan},
      lowered0, dividend0, flags0
  );
  a3d_float_normalise #(M + 1, X, 1, CUTS[0]) b_normal (clk, X'(0), b_significand, go, b_scale0, divisor0, go0);

  // The quotient lies between 1/2 and 2, and the exponent is for the lower half of that.
  wire [M+N:0] dividend = (M + N + 1)'(dividend0) << (N - 1);
  wire [X+3:0] tag_in = {flags0, lowered0 - b_scale0};
  wire [N-1:0] quotient;
  wire exact;
  if (SRT) begin : redundant
    a3d_div_srt #(M + 1, X + 4, STAGES, ROUNDS, STEPS, FAST, SRT_CUTS) divide (
        .clk, .go(go0), .dividend, .divisor(divisor0), .tag_in, .quotient, .remainder(), .exact, .tag({flags, exponent})
    );
  end else begin : restoring
    wire [M:0] remainder, remainder2;
    wire [N-1:0] digits;
    wire [X+3:0] tag;
    a3d_div_restoring #(M + N, M + 1, X + 4, STAGES, ROUNDS, STEPS, FAST) divide (
        .clk, .go(go0), .dividend, .divisor(divisor0), .tag_in, .quotient(digits), .remainder, .tag
    );
    a3d_delay #(X + 4 + N + M + 1, CUTS[2]) cut2 (clk, {tag, digits, remainder}, {flags, exponent, quotient, remainder2});
    assign exact = remainder2 == 0;
  end

  wire [M+2:0] significand1;
  wire sticky = !exact || N'(quotient << (M + 3)) != 0, sticky1;
  a3d_delay #(4 + X + M + 4, CUTS[1]) cut1 (
      clk, {flags, exponent, quotient[N-1-:M+3], sticky}, {flags1, exponent1, significand1, sticky1}
  );
  a3d_float_round #(E, M, X, ROUND_CUTS) round (
      clk, flags1[3], exponent1, flags1[2] ? (M + 3)'(0) : significand1, sticky1, flags1[1], flags1[0], y
  );
endmodule
