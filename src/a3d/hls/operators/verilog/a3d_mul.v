// The low Y bits of a * b, for Y <= A + B.
// With ROUNDS = 1 it takes a job every cycle, and has the registers that TREE_CUTS gives a3d_booth.
// Otherwise it works through the narrower operand in ROUNDS cycles.
// With the widths of a DSP block as TILE_A and TILE_B, a3d_dsp_mul takes the place of a3d_booth.
module a3d_mul #(
    parameter int A = 16,
    parameter int B = 16,
    parameter int Y = A + B,
    parameter bit A_SIGNED = 0,
    parameter bit B_SIGNED = 0,
    parameter int ROUNDS = 1,
    parameter bit FAST = 0,
    parameter int TREE_CUTS = 0,
    parameter int TILE_A = 0,
    parameter int TILE_B = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [A-1:0] a,
    input  wire [B-1:0] b,
    output wire [Y-1:0] y
);
  localparam int SA = A + !A_SIGNED, SB = B + !B_SIGNED;  // the widths as signed numbers
  localparam int WIDE = SA < SB ? SB : SA, NARROW = SA < SB ? SA : SB;
  localparam int DIGITS = (NARROW + 2 * ROUNDS - 1) / (2 * ROUNDS), K = 2 * DIGITS, PADDED = K * ROUNDS;

  wire signed [A:0] signed_a = {A_SIGNED && a[A-1], a};
  wire signed [B:0] signed_b = {B_SIGNED && b[B-1], b};
  wire [WIDE-1:0] multiplicand = SA < SB ? WIDE'(signed_b) : WIDE'(signed_a);
  wire [PADDED-1:0] multiplier = SA < SB ? PADDED'(signed_a) : PADDED'(signed_b);

  if (TILE_A != 0) begin : tiled
    a3d_dsp_mul #(SA, SB, Y, TILE_A, TILE_B, TREE_CUTS) tiles (clk, signed_a[SA-1:0], signed_b[SB-1:0], y);
  end else if (ROUNDS == 1) begin : parallel
    wire [Y-1:0] sum, carry;
    a3d_booth #(WIDE, DIGITS, Y, 0, TREE_CUTS) tree (clk, multiplicand, {multiplier, 1'b0}, Y'(0), sum, carry);
    a3d_add #(Y, FAST) total (sum, carry, 1'b0, y);
  end else begin : serial
    // The product's low bits shift into the top of `low` as the multiplier's digits leave at the bottom.
    logic [WIDE-1:0] held, high;
    logic [PADDED:0] low;
    wire [WIDE+K-1:0] sum, carry, partial;
    wire [WIDE+K-1:0] addend = {{K{high[WIDE-1]}}, high};
    a3d_booth #(WIDE, DIGITS, WIDE + K, 1, 0) tree (clk, held, low[K:0], addend, sum, carry);
    a3d_add #(WIDE + K, FAST) total (sum, carry, 1'b0, partial);
    always_ff @(posedge clk) begin
      if (go) held <= multiplicand;
      {high, low} <= go ? {WIDE'(0), multiplier, 1'b0} : {partial, low[PADDED:K]};
    end
    assign y = Y'({partial, low[PADDED:K+1]});
  end
endmodule
