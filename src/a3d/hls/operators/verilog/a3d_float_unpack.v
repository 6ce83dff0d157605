// The parts of an IEEE number with E exponent bits and M fraction bits.
// A finite number is significand * 2**(exponent - bias - M), subnormal or not.
module a3d_float_unpack #(
    parameter int E = 8,
    parameter int M = 23
) (
    input  wire [E+M:0] a,
    output wire [E-1:0] exponent,
    output wire [M:0]   significand,
    output wire         zero,
    output wire         infinite,
    output wire         nan
);
  wire [E-1:0] field = a[M+:E];
  wire normal = field != 0, special = &field, whole = a[M-1:0] == 0;
  assign exponent = field | E'(!normal);
  assign significand = {normal, a[M-1:0]};
  assign zero = !normal && whole;
  assign infinite = special && whole;
  assign nan = special && !whole;
endmodule
