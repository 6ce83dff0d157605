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
  // verilator coverage_off
  function automatic int rows(input int levels);
    rows = DIGITS + 1 + ADDEND;
    for (int i = 0; i < levels; i++) rows = rows - rows / 3;
  endfunction

  function automatic int depth(input int most);
    depth = most;
    for (int i = most; i >= 0; i--) if (rows(i) == 2) depth = i;
  endfunction

  // The median of three places, or the least or the greatest.
  function automatic int ranked(input int rank, input int p, input int q, input int r);
    int least, greatest;
    least = p < q && p < r ? p : q < r ? q : r;
    greatest = p > q && p > r ? p : q > r ? q : r;
    ranked = rank == 0 ? least : rank == 2 ? greatest : p + q + r - least - greatest;
  endfunction

  // For each row of a level, in 16 bits, the lowest or the highest place that can hold a one.
  function automatic [16*(DIGITS+2)-1:0] edges(input int levels, input int upper);
    int p, q, r, count;
    edges = '0;
    count = rows(0);
    for (int i = 0; i < count; i++) begin
      if (i < DIGITS) p = upper != 0 ? 2 * i + A + (i == 0 ? 2 : 1) : i == 0 ? 0 : 2 * i - 2;
      else p = i == DIGITS && ADDEND ? upper * Y : 2 * DIGITS - 2;
      edges[16*i+:16] = 16'(p < Y ? p : Y - 1);
    end
    for (int n = 0; n < levels; n++) begin
      for (int i = 0; i < count / 3; i++) begin
        p = 32'(edges[48*i+:16]);
        q = 32'(edges[48*i+16+:16]);
        r = 32'(edges[48*i+32+:16]);
        edges[32*i+:16] = 16'(ranked(2 * upper, p, q, r));
        p = ranked(1, p, q, r) + 1;
        edges[32*i+16+:16] = 16'(p < Y ? p : Y - 1);
      end
      for (int i = count / 3 * 2; i < count - count / 3; i++) edges[16*i+:16] = edges[16*(i+count/3)+:16];
      count = count - count / 3;
    end
  endfunction
  // verilator coverage_on

  function automatic [Y-1:0] added(input carries, input [Y-1:0] u, input [Y-1:0] v, input [Y-1:0] w);
    added = carries ? (((u ^ v) & w) | (~(u ^ v) & u)) << 1 : u ^ v ^ w;
  endfunction

  localparam int LEVELS = depth(16);

  for (genvar i = 0; i < DIGITS; i++) begin : digit
    wire [2:0] window = b[2*i+:3];
    wire once = window[1] ^ window[0], twice = window == 3'b011 || window == 3'b100;
    wire [A+1:0] flipped = {a[A-1], a, 1'b0} ^ {(A + 2){window[2]}};
    wire [A:0] multiple = ({(A + 1){once}} & flipped[A+1:1]) | ({(A + 1){twice}} & flipped[A:0]);
    wire plus_one = window[2] && window[1:0] != 2'b11;  // completes a negation, from a spare place in the next row
  end

  // A row has wires only for the places LOW to HIGH, and is zero in the others.
  for (genvar n = 0; n <= LEVELS; n++) begin : level
    localparam [16*(DIGITS+2)-1:0] LOWS = edges(n, 0), HIGHS = edges(n, 1), ABOVE = edges(n - 1, 0);
    localparam int ROWS = rows(n), ADDERS = rows(n - 1) / 3;
    for (genvar i = 0; i < ROWS; i++) begin : row
      localparam int LOW = 32'(LOWS[16*i+:16]), HIGH = 32'(HIGHS[16*i+:16]), W = HIGH - LOW + 1;
      wire [HIGH:LOW] d, q;
      if (n == 0) begin : partial
        // The inverted signs and the ones above them add up to the rows' sign extensions.
        if (i == DIGITS && ADDEND) assign d = addend;
        else if (i == 0) assign d = W'({~digit[0].multiple[A], digit[0].multiple[A], digit[0].multiple});
        else if (2 * (i < DIGITS ? i : DIGITS) - 2 >= Y) assign d = '0;
        else if (i < DIGITS)
          assign d = W'({1'b1, ~digit[i].multiple[A], digit[i].multiple[A-1:0], 1'b0, digit[i-1].plus_one});
        else assign d = digit[DIGITS-1].plus_one;
      end else if (i < 2 * ADDERS) begin : adder
        localparam int U = i / 2 * 3;
        assign d = W'(added(i % 2 == 1, Y'(level[n-1].row[U].q) << ABOVE[16*U+:16],
                                        Y'(level[n-1].row[U+1].q) << ABOVE[16*U+16+:16],
                                        Y'(level[n-1].row[U+2].q) << ABOVE[16*U+32+:16]) >> LOW);
      end else begin : passed
        assign d = level[n-1].row[i+ADDERS].q;
      end
      a3d_delay #(W, CUTS[n]) cut (clk, d, q);
    end
  end

  localparam [16*(DIGITS+2)-1:0] LAST = edges(LEVELS, 0);
  assign sum   = Y'(level[LEVELS].row[0].q) << LAST[15:0];
  assign carry = Y'(level[LEVELS].row[1].q) << LAST[31:16];
endmodule
