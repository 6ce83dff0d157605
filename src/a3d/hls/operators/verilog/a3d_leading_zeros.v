// The zeros above the highest one of a; W if there is no one.
module a3d_leading_zeros #(
    parameter int W = 32
) (
    input  wire [W-1:0]           a,
    output wire [$clog2(W+1)-1:0] count
);
  localparam int LEVELS = $clog2(W + 1);

  // At level n, bit i describes the 2**n places from i down. Synthesis keeps only the tree below the top bit.
  for (genvar n = 0; n <= LEVELS; n++) begin : level
    wire [W-1:0] empty;
    if (n == 0) assign empty = ~a;
    else assign empty = level[n-1].empty & (level[n-1].empty << (1 << (n - 1)));
    for (genvar k = 0; k < n; k++) begin : digit
      wire [W-1:0] bits;
      if (k == n - 1) assign bits = level[n-1].empty;
      else
        assign bits = (~level[n-1].empty & level[n-1].digit[k].bits)
                    | (level[n-1].empty & (level[n-1].digit[k].bits << (1 << (n - 1))));
    end
  end
  for (genvar k = 0; k < LEVELS; k++) begin : result
    assign count[k] = level[LEVELS].digit[k].bits[W-1];
  end
endmodule
