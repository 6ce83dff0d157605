// An IEEE number with EA exponent bits and MA fraction bits as the nearest one with E and M.
// CUTS: 0 and 1 after counting and removing leading zeros. ROUND_CUTS are those of a3d_float_round.
module a3d_float_to_float #(
    parameter int EA = 11,
    parameter int MA = 52,
    parameter int E = 8,
    parameter int M = 23,
    parameter int CUTS = 0,
    parameter int ROUND_CUTS = 0
) (
    input  wire           clk,
    input  wire           go,
    input  wire [EA+MA:0] a,
    output wire [E+M:0]   y
);
  localparam int REBIAS = (1 << (E - 1)) - (1 << (EA - 1));
  localparam int X = $clog2((1 << (E > EA ? E : EA)) + MA + M) + 1;

  wire [EA-1:0] a_exponent;
  wire [MA:0] a_significand, significand0, significand1;
  wire infinite, nan;
  a3d_float_unpack #(EA, MA) parts (a, a_exponent, a_significand, , infinite, nan);

  wire [X-1:0] rebiased = X'(a_exponent) + X'(REBIAS), exponent0, exponent1;
  wire [2:0] flags = {a[EA+MA], infinite, nan}, flags0, flags1;
  if (E > EA) begin : wider
    a3d_float_normalise #(MA + 1, X, 3, CUTS[0]) normalise (
        clk, rebiased, a_significand, flags, exponent0, significand0, flags0
    );
  end else begin : narrower  // a subnormal stays subnormal
    assign {flags0, exponent0, significand0} = {flags, rebiased, a_significand};
  end
  a3d_delay #(3 + X + MA + 1, CUTS[1]) cut1 (clk, {flags0, exponent0, significand0}, {flags1, exponent1, significand1});

  wire [MA+M+2:0] padded = {significand1, (M + 2)'(0)};
  wire [M+2:0] kept = {1'b0, padded[MA+1+:M+2]};
  wire sticky = padded[MA:0] != 0;
  if (REBIAS >= MA) begin : never_subnormal
    a3d_float_pack #(E, M, X, ROUND_CUTS[2]) pack (clk, flags1[2], exponent1, kept, sticky, flags1[1], flags1[0], y);
  end else begin : maybe_subnormal
    a3d_float_round #(E, M, X, ROUND_CUTS) round (clk, flags1[2], exponent1, kept, sticky, flags1[1], flags1[0], y);
  end
endmodule
