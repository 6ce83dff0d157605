// Long division with a full subtraction for each of N = STAGES * ROUNDS * STEPS quotient bits, in STAGES * ROUNDS
// cycles. The quotient must fit. Only the low A bits of the dividend may be set. The tag travels with the job.
module a3d_div_restoring #(
    parameter int A = 16,
    parameter int B = 16,
    parameter int T = 1,
    parameter int STAGES = 1,
    parameter int ROUNDS = 16,
    parameter int STEPS = 1,
    parameter bit FAST = 0,
    localparam int N = STAGES * ROUNDS * STEPS
) (
    input  wire           clk,
    input  wire           go,
    input  wire [B+N-1:0] dividend,
    input  wire [B-1:0]   divisor,
    input  wire [T-1:0]   tag_in,
    output wire [N-1:0]   quotient,
    output wire [B-1:0]   remainder,
    output wire [T-1:0]   tag
);
  for (genvar s = 0; s < STAGES; s++) begin : stage
    wire start, finished;
    wire [T+2*B+N-1:0] entering, leaving;
    wire [T-1:0] t;
    wire [B-1:0] d, first_rest;
    wire [N-1:0] first_bits;
    if (s == 0) assign {start, entering} = {go, tag_in, divisor, dividend};
    else assign {start, entering} = {stage[s-1].finished, stage[s-1].leaving};
    a3d_stage #(T + 2 * B + N, ROUNDS) register (
        clk, start, entering, leaving, {t, d, first_rest, first_bits}, finished
    );

    for (genvar i = 0; i <= STEPS; i++) begin : step
      wire [B-1:0] rest;
      wire [N-1:0] bits;  // the dividend leaves at the top as the quotient enters at the bottom
      if (i == 0) assign {rest, bits} = {first_rest, first_bits};
      else begin : subtract
        localparam int SEEN = A - N + ((s + 1) * ROUNDS - 1) * STEPS + i;  // dividend bits so far, at most
        localparam [B-1:0] POSSIBLE = SEEN <= 0 ? B'(0) : ~({B{1'b1}} << SEEN);
        wire [B:0] shifted = {step[i-1].rest, step[i-1].bits[N-1]};
        wire [B:0] trial;
        a3d_add #(B + 1, FAST) minus (shifted, ~{1'b0, d}, 1'b1, trial);
        assign rest = POSSIBLE & (trial[B] ? shifted[B-1:0] : trial[B-1:0]);
        assign bits = N'({step[i-1].bits, !trial[B]});
      end
    end
    assign leaving = {t, d, step[STEPS].rest, step[STEPS].bits};
  end
  assign tag = stage[STAGES-1].t;
  assign {remainder, quotient} = stage[STAGES-1].leaving[B+N-1:0];
endmodule
