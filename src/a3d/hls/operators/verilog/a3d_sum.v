// An adder for sums that share one, or that are too slow as expressions. A carry enters when the lowest bits of a
// and b are set.
module a3d_sum #(
    parameter int W = 32,
    parameter bit FAST = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [W:0]   a,
    input  wire [W:0]   b,
    output wire [W-1:0] y
);
  a3d_add #(W, FAST) add (a[W:1], b[W:1], a[0] & b[0], y);
endmodule
