// sum + carry = a * b + addend in Y bits: radix-4 Booth rows, reduced by a tree of carry-save adders.
// a and b are signed. Bit n of CUTS puts registers after n levels of the tree.
module a3d_booth #(
    parameter int A = 16,
    parameter int DIGITS = 8,
    parameter int Y = 32,
    parameter bit ADDEND = 0,
    parameter int CUTS = 0
) (
    input  wire              clk,
    input  wire [A-1:0]      a,
    input  wire [2*DIGITS:0] b,  // with one more bit below: 0, or the top bit of the part already multiplied
    input  wire [Y-1:0]      addend,
    output wire [Y-1:0]      sum,
    output wire [Y-1:0]      carry
);
  function automatic int rows(input int levels);
    rows = DIGITS + 1 + ADDEND;
    for (int i = 0; i < levels; i++) rows = rows - rows / 3;
  endfunction

  function automatic int depth(input int most);
    depth = most;
    for (int i = most; i >= 0; i--) if (rows(i) == 2) depth = i;
  endfunction

  localparam int LEVELS = depth(16);

  for (genvar i = 0; i < DIGITS; i++) begin : digit
    wire [2:0] window = b[2*i+:3];
    wire once = window[1] ^ window[0], twice = window == 3'b011 || window == 3'b100;
    wire [A+1:0] flipped = {a[A-1], a, 1'b0} ^ {(A + 2){window[2]}};
    wire [A:0] multiple = ({(A + 1){once}} & flipped[A+1:1]) | ({(A + 1){twice}} & flipped[A:0]);
    wire plus_one = window[2] && window[1:0] != 2'b11;  // completes a negation, from a spare place in the next row
  end

  for (genvar n = 0; n <= LEVELS; n++) begin : level
    for (genvar i = 0; i < rows(n); i++) begin : row
      wire [Y-1:0] d, q;
      if (n == 0) begin : partial
        // The inverted signs and the ones above them add up to the rows' sign extensions.
        if (i == 0) assign d = Y'({~digit[0].multiple[A], digit[0].multiple[A], digit[0].multiple});
        else if (i < DIGITS)
          assign d = Y'({1'b1, ~digit[i].multiple[A], digit[i].multiple[A-1:0], 1'b0, digit[i-1].plus_one})
                     << (2 * i - 2);
        else if (i == DIGITS && ADDEND) assign d = addend;
        else assign d = Y'(digit[DIGITS-1].plus_one) << (2 * DIGITS - 2);
      end else if (i < rows(n - 1) / 3 * 2) begin : adder
        wire [Y-1:0] u = level[n-1].row[i/2*3].q, v = level[n-1].row[i/2*3+1].q, w = level[n-1].row[i/2*3+2].q;
        wire [Y-1:0] differ = u ^ v;
        assign d = i % 2 == 0 ? differ ^ w : ((differ & w) | (~differ & u)) << 1;
      end else begin : passed
        assign d = level[n-1].row[i+rows(n-1)/3].q;
      end
      a3d_delay #(Y, CUTS[n]) cut (clk, d, q);
    end
  end
  assign sum   = level[LEVELS].row[0].q;
  assign carry = level[LEVELS].row[1].q;
endmodule
