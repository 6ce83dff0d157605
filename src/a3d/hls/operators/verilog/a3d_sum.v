// An adder that several additions and subtractions share. The lowest bits of a and b are 1 for a carry in.
module a3d_sum #(
    parameter int W = 32
) (
    input  wire         clk,
    input  wire         go,
    input  wire [W:0]   a,
    input  wire [W:0]   b,
    output wire [W-1:0] y
);
  assign y = W'((a + b) >> 1);
endmodule
