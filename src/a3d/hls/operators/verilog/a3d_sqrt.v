// The square root of an unsigned number, rounded down. STAGES * ROUNDS * STEPS must cover its bits.
module a3d_sqrt #(
    parameter int A = 32,
    parameter int Y = (A + 1) / 2,
    parameter int STAGES = 1,
    parameter int ROUNDS = Y,
    parameter int STEPS = 1,
    parameter bit FAST = 0,
    parameter int CUTS = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [A-1:0] a,
    output wire [Y-1:0] y
);
  localparam int N = STAGES * ROUNDS * STEPS;

  wire [N-1:0] root;
  a3d_sqrt_restoring #(1, STAGES, ROUNDS, STEPS, FAST) extract (
      .clk, .go, .a((2 * N)'(a)), .tag_in(1'b0), .root, .remainder(), .tag()
  );
  a3d_delay #(Y, CUTS[0]) cut0 (clk, Y'(root), y);
endmodule
