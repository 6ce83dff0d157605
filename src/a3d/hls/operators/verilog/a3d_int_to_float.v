// An integer of A bits as the nearest IEEE number with E exponent bits and M fraction bits.
// CUTS: 0 after the magnitude, 1 and 2 after counting and removing leading zeros, 3 before the rounding increment.
module a3d_int_to_float #(
    parameter int A = 32,
    parameter bit SIGNED = 1,
    parameter int E = 8,
    parameter int M = 23,
    parameter int CUTS = 0
) (
    input  wire         clk,
    input  wire         go,
    input  wire [A-1:0] a,
    output wire [E+M:0] y
);
  localparam int X = (E > $clog2(A) ? E : $clog2(A)) + 1;
  localparam [X-1:0] HIGHEST = X'({(E - 1){1'b1}}) + X'(A - 1);

  wire sign = SIGNED && a[A-1], sign0, sign1, sign2;
  wire [A-1:0] size, size0, normal1, normal2;
  wire [X-1:0] exponent1, exponent2;
  a3d_negate #(A) magnitude (sign, a, size);
  a3d_delay #(1 + A, CUTS[0]) cut0 (clk, {sign, size}, {sign0, size0});
  a3d_float_normalise #(A, X, 1, CUTS[1]) normalise (clk, HIGHEST, size0, sign0, exponent1, normal1, sign1);
  a3d_delay #(1 + X + A, CUTS[2]) cut2 (clk, {sign1, exponent1, normal1}, {sign2, exponent2, normal2});

  wire [A+M+1:0] padded = {normal2, (M + 2)'(0)};
  if (A <= M + 1) begin : exact
    // Only zero has no leading one.
    assign y = {sign2, normal2[A-1] ? E'(exponent2) : E'(0), padded[A+1+:M]};
  end else begin : rounded
    a3d_float_pack #(E, M, X, CUTS[3]) pack (
        clk, sign2, exponent2, {1'b0, padded[A+:M+2]}, padded[A-1:0] != 0, 1'b0, 1'b0, y
    );
  end
endmodule
