// The square root of a, rounded down, with one subtraction for each of its N = STAGES * ROUNDS * STEPS bits,
// in STAGES * ROUNDS cycles. The tag travels with the job.
module a3d_sqrt_restoring #(
    parameter int T = 1,
    parameter int STAGES = 1,
    parameter int ROUNDS = 16,
    parameter int STEPS = 1,
    parameter bit FAST = 0,
    localparam int N = STAGES * ROUNDS * STEPS
) (
    input  wire           clk,
    input  wire           go,
    input  wire [2*N-1:0] a,
    input  wire [T-1:0]   tag_in,
    output wire [N-1:0]   root,
    output wire [N:0]     remainder,
    output wire [T-1:0]   tag
);
  localparam int STATE = T + 4 * N + 1;

  for (genvar s = 0; s < STAGES; s++) begin : stage
    wire start, finished;
    wire [STATE-1:0] entering, leaving;
    wire [T-1:0] t;
    wire [4*N:0] first;
    if (s == 0) assign {start, entering} = {go, tag_in, (N + 1)'(0), N'(0), a};
    else assign {start, entering} = {stage[s-1].finished, stage[s-1].leaving};
    a3d_stage #(STATE, ROUNDS) register (clk, start, entering, leaving, {t, first}, finished);

    for (genvar i = 0; i <= STEPS; i++) begin : step
      wire [N:0] rest;
      wire [N-1:0] found;
      wire [2*N-1:0] waiting;
      if (i == 0) assign {rest, found, waiting} = first;
      else begin : subtract
        localparam int K = ((s + 1) * ROUNDS - 1) * STEPS + i;  // bits of the root after this step, at most
        wire [K+1:0] shifted = {step[i-1].rest[K-1:0], step[i-1].waiting[2*N-1-:2]}, trial;
        a3d_add #(K + 2, FAST) minus (shifted, ~{step[i-1].found[K-1:0], 2'b01}, 1'b1, trial);
        assign rest = (N + 1)'(trial[K+1] ? shifted[K:0] : trial[K:0]);
        assign found = N'(K'({step[i-1].found, !trial[K+1]}));
        assign waiting = step[i-1].waiting << 2;
      end
    end
    assign leaving = {t, step[STEPS].rest, step[STEPS].found, step[STEPS].waiting};
  end
  assign {tag, remainder, root} = stage[STAGES-1].leaving[STATE-1:2*N];
endmodule
