// Compares IEEE numbers with E exponent bits and M fraction bits: y = {unordered, less, greater, equal}.
// CUTS: 0 after comparing the magnitudes.
module a3d_fcmp #(
    parameter int E = 8,
    parameter int M = 23,
    parameter int CUTS = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [E+M:0] a,
    input  wire [E+M:0] b,
    output wire [3:0]   y
);
  wire a_zero, b_zero, a_nan, b_nan;
  a3d_float_unpack #(E, M) a_parts (a, , , a_zero, , a_nan);
  a3d_float_unpack #(E, M) b_parts (b, , , b_zero, , b_nan);

  wire unordered, same, smaller, a_sign, b_sign;
  a3d_delay #(5, CUTS[0]) cut0 (
      clk, {a_nan || b_nan, a == b || (a_zero && b_zero), a[E+M-1:0] < b[E+M-1:0], a[E+M], b[E+M]},
      {unordered, same, smaller, a_sign, b_sign}
  );
  wire below = a_sign != b_sign ? a_sign : smaller != a_sign, apart = !unordered && !same;
  assign y = {unordered, apart && below, apart && !below, same && !unordered};
endmodule
