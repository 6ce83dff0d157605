// Radix-2 SRT division: the remainder stays in carry-save form, so a step takes the same time at any width.
// It finds N = STAGES * ROUNDS * STEPS quotient bits in STAGES * ROUNDS cycles. The quotient must fit, and the
// divisor's top bit must be set. The tag travels with the job.
// CUTS: 0 after the recurrence, 1 after the remainder's sign.
module a3d_div_srt #(
    parameter int B = 16,
    parameter int T = 1,
    parameter int STAGES = 1,
    parameter int ROUNDS = 16,
    parameter int STEPS = 1,
    parameter bit FAST = 0,
    parameter int CUTS = 0,
    localparam int N = STAGES * ROUNDS * STEPS
) (
    input  wire           clk,
    input  wire           go,
    input  wire [B+N-1:0] dividend,
    input  wire [B-1:0]   divisor,
    input  wire [T-1:0]   tag_in,
    output wire [N-1:0]   quotient,
    output wire [B-1:0]   remainder,
    output wire           exact,
    output wire [T-1:0]   tag
);
  localparam int R = B + 2, STATE = T + B + 2 * R + 2 * N;

  for (genvar s = 0; s < STAGES; s++) begin : stage
    wire start, finished;
    wire [STATE-1:0] entering, leaving;
    wire [T-1:0] t;
    wire [B-1:0] d;
    wire [2*R+2*N-1:0] first;
    if (s == 0) assign {start, entering} = {go, tag_in, divisor, R'(0), 2'b00, dividend, N'(0)};
    else assign {start, entering} = {stage[s-1].finished, stage[s-1].leaving};
    a3d_stage #(STATE, ROUNDS) register (clk, start, entering, leaving, {t, d, first}, finished);

    for (genvar i = 0; i <= STEPS; i++) begin : step
      wire [R-1:0] carry, sum;
      wire [N-1:0] plus, minus;  // the quotient's digits; the dividend's low bits wait at the top of plus
      if (i == 0) assign {carry, sum, plus, minus} = first;
      else begin : choose
        wire subtract, add;
        a3d_srt_step #(B) digit (step[i-1].sum, step[i-1].carry, step[i-1].plus[N-1], d, sum, carry, subtract, add);
        assign plus  = N'({step[i-1].plus, subtract});
        assign minus = N'({step[i-1].minus, add});
      end
    end
    assign leaving = {t, d, step[STEPS].carry, step[STEPS].sum, step[STEPS].plus, step[STEPS].minus};
  end

  wire [STATE-1:0] last;
  wire [R-1:0] resolved;
  a3d_delay #(STATE, CUTS[0]) cut0 (clk, stage[STAGES-1].leaving, last);
  a3d_add #(R, FAST) resolve (last[2*N+:R], last[2*N+R+:R], 1'b0, resolved);

  // A negative remainder means that the quotient is one too large.
  wire overshot = resolved[R-1], overshot1;
  wire [B-1:0] d1, rest1;
  wire [N-1:0] plus1, minus1;
  a3d_delay #(1 + T + 2 * B + 2 * N, CUTS[1]) cut1 (
      clk, {overshot, last[STATE-1-:T+B], resolved[B-1:0], last[2*N-1:0]}, {overshot1, tag, d1, rest1, plus1, minus1}
  );
  wire [B-1:0] refund = {B{overshot1}} & d1;
  a3d_add #(N, FAST) digits (plus1, ~minus1, !overshot1, quotient);
  a3d_add #(B, FAST) restore (rest1, refund, 1'b0, remainder);
  assign exact = (rest1 ^ refund) == B'((rest1 | refund) << 1);  // remainder == 0, without waiting for the carries
endmodule
