// y = a + b + carry. FAST asks for a Sklansky carry tree, which is shallower and larger than what + becomes.
module a3d_add #(
    parameter int W = 32,
    parameter bit FAST = 0
) (
    input  wire [W-1:0] a,
    input  wire [W-1:0] b,
    input  wire         carry,
    output wire [W-1:0] y
);
  // The bits at places first to last of each block.
  // verilator coverage_off
  function automatic [W-1:0] places(input int block, input int first, input int last);
    for (int i = 0; i < W; i++) places[i] = i % block >= first && i % block <= last;
  endfunction
  // verilator coverage_on

  localparam int LEVELS = $clog2(W);

  if (FAST) begin : tree
    // Bit i of g says that a carry enters place i from within its block, and of p that one would pass through.
    for (genvar n = 0; n <= LEVELS; n++) begin : level
      logic [W-1:0] g, p;
      if (n == 0) begin : leaves
        assign g = W'({a & b, carry});
        assign p = (a | b) << 1;
      end else begin : joined
        localparam int HALF = 1 << (n - 1);
        localparam [W-1:0] MIDDLE = places(2 * HALF, HALF, HALF), LOWER = places(2 * HALF, 0, HALF - 1);
        logic [W-1:0] low_g, low_p;  // of each block's lower half, spread over its upper half
        always_comb begin
          low_g = (level[n-1].g << 1) & MIDDLE;
          low_p = (level[n-1].p << 1) & MIDDLE;
          for (int done = 1; done < HALF; done *= 2) begin
            low_g |= low_g << done;
            low_p |= low_p << done;
          end
        end
        assign g = level[n-1].g | (level[n-1].p & low_g);
        assign p = level[n-1].p & (low_p | LOWER);
      end
    end
    assign y = a ^ b ^ level[LEVELS].g;
  end else begin : plain
    assign y = a + b + W'(carry);
  end
endmodule
