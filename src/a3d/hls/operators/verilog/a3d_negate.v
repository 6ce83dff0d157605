// y = negate ? -a : a. The carry chain depends on a alone, so negate may come late.
module a3d_negate #(
    parameter int W = 32
) (
    input  wire         negate,
    input  wire [W-1:0] a,
    output wire [W-1:0] y
);
  wire [W-1:0] negated = -a;
  assign y = negate ? negated : a;
endmodule
