// Rounds an IEEE number with E exponent bits and M fraction bits to a whole number. The format's bias must exceed M.
// MODE: 0 floor, 1 ceil, 2 trunc, 3 round (halves away from zero), 4 rint (halves to even).
// CUTS: 0 after locating the binary point, 1 after choosing the direction.
module a3d_float_whole #(
    parameter int E = 8,
    parameter int M = 23,
    parameter int MODE = 0,
    parameter int CUTS = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [E+M:0] a,
    output wire [E+M:0] y
);
  localparam int S = $clog2(M + 1);
  localparam [E-1:0] BIAS = E'({(E - 1){1'b1}});

  // The bits below the binary point; under 1, that is all of them.
  wire [E-1:0] field = a[M+:E];
  wire under_one = field < BIAS, under_one0;
  wire [S-1:0] whole_bits = S'(field) - S'(BIAS);
  wire [M-1:0] below = field >= BIAS + E'(M) ? M'(0) : {M{1'b1}} >> whole_bits, below0;
  wire [E+M:0] a0;
  a3d_delay #(2 + E + 2 * M, CUTS[0]) cut0 (clk, {under_one, below, a}, {under_one0, below0, a0});

  wire [E+M-1:0] size = a0[E+M-1:0], mask = (E + M)'(below0), unit = ~mask & (E + M)'({mask, 1'b1});
  wire sign = a0[E+M];
  wire half = under_one0 ? size[M+:E] == BIAS - 1'b1 : (size & (unit >> 1)) != 0;
  wire more = under_one0 ? size[M-1:0] != 0 : (size & (mask >> 1)) != 0;
  wire odd = !under_one0 && (size & unit) != 0;
  wire inexact = under_one0 ? size != 0 : (size & mask) != 0;
  wire away = MODE == 0 ? inexact && sign
            : MODE == 1 ? inexact && !sign
            : MODE == 3 ? half
            : MODE == 4 && half && (more || odd);

  wire sign1, away1, under_one1;
  wire [E+M-1:0] filled1, mask1;
  a3d_delay #(3 + 2 * (E + M), CUTS[1]) cut1 (
      clk, {sign, away, under_one0, size | mask, mask}, {sign1, away1, under_one1, filled1, mask1}
  );
  wire [E+M-1:0] stepped = filled1 + (E + M)'(away1);
  assign y = {sign1, under_one1 ? {BIAS & {E{away1}}, M'(0)} : stepped & ~mask1};
endmodule
