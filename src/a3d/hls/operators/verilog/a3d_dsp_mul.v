// The low Y bits of the signed product a * b, from tiles that each fit a DSP block, and a tree of adders.
// Bit 0 of CUTS puts registers after the tiles, and bit n after n levels of the tree.
module a3d_dsp_mul #(
    parameter int A = 16,
    parameter int B = 16,
    parameter int Y = A + B,
    parameter int TILE_A = 18,
    parameter int TILE_B = 18,
    parameter int CUTS = 0
) (
    input  wire         clk,
    input  wire [A-1:0] a,
    input  wire [B-1:0] b,
    output wire [Y-1:0] y
);
  // An operand's lower pieces are unsigned, so they are one bit narrower than a tile.
  localparam int STEP_A = TILE_A - 1, STEP_B = TILE_B - 1;
  localparam int PIECES_A = A > 1 ? (A - 2) / STEP_A + 1 : 1, PIECES_B = B > 1 ? (B - 2) / STEP_B + 1 : 1;
  localparam int TILES = PIECES_A * PIECES_B, LEVELS = $clog2(TILES), P = TILE_A + TILE_B;

  wire [PIECES_A*STEP_A:0] whole_a = (PIECES_A * STEP_A + 1)'($signed(a));
  wire [PIECES_B*STEP_B:0] whole_b = (PIECES_B * STEP_B + 1)'($signed(b));

  for (genvar n = 0; n <= LEVELS; n++) begin : level
    localparam int TERMS = ((TILES - 1) >> n) + 1;
    for (genvar i = 0; i < TERMS; i++) begin : term
      wire [Y-1:0] value;
      if (n == 0) begin : tile
        localparam int I = i % PIECES_A, J = i / PIECES_A, SHIFT = I * STEP_A + J * STEP_B;
        if (SHIFT < Y) begin : needed
          localparam int W = P < Y - SHIFT ? P : Y - SHIFT;
          wire signed [TILE_A-1:0] u = {I == PIECES_A - 1 && a[A-1], whole_a[I*STEP_A+:STEP_A]};
          wire signed [TILE_B-1:0] v = {J == PIECES_B - 1 && b[B-1], whole_b[J*STEP_B+:STEP_B]};
          wire signed [P-1:0] product = u * v;
          wire signed [W-1:0] held;
          a3d_delay #(W, CUTS[0]) cut (clk, product[W-1:0], held);
          assign value = Y'(held) << SHIFT;
        end else begin : beyond
          assign value = '0;
        end
      end else if (2 * i < (TILES - 1) >> (n - 1)) begin : adder
        a3d_delay #(Y, CUTS[n]) cut (clk, level[n-1].term[2*i].value + level[n-1].term[2*i+1].value, value);
      end else begin : passed
        a3d_delay #(Y, CUTS[n]) cut (clk, level[n-1].term[2*i].value, value);
      end
    end
  end
  assign y = level[LEVELS].term[0].value;
endmodule
