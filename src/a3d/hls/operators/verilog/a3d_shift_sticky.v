// y = a >> amount, and whether a one fell off. The long moves come first, so a narrow y needs few multiplexers.
module a3d_shift_sticky #(
    parameter int W = 32,
    parameter int S = 5,
    parameter int Y = W
) (
    input  wire [W-1:0] a,
    input  wire [S-1:0] amount,
    output wire [Y-1:0] y,
    output wire         sticky
);
  wire [S-1:0] lost;
  for (genvar n = 0; n <= S; n++) begin : level
    wire [W-1:0] value;
    if (n == 0) assign value = a;
    else begin : move
      localparam int K = S - n;
      assign value   = amount[K] ? level[n-1].value >> (1 << K) : level[n-1].value;
      assign lost[K] = amount[K] && (level[n-1].value & ~({W{1'b1}} << (1 << K))) != 0;
    end
  end
  assign y = Y'(level[S].value);
  assign sticky = lost != 0;
endmodule
