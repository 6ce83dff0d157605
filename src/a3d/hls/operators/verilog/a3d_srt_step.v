// One digit of a3d_div_srt, chosen from the top four bits of the remainder: 1 if subtract, -1 if add, or else 0.
module a3d_srt_step #(
    parameter int B = 16
) (
    input  wire [B+1:0] sum_in,
    input  wire [B+1:0] carry_in,
    input  wire         next_bit,
    input  wire [B-1:0] divisor,
    output wire [B+1:0] sum,
    output wire [B+1:0] carry,
    output wire         subtract,
    output wire         add
);
  wire [3:0] odd = sum_in[B+1-:4] ^ carry_in[B+1-:4], both = sum_in[B+1-:4] & carry_in[B+1-:4];
  wire negative = odd[3] ^ (both[2] | (odd[2] & both[1]) | (odd[2] & odd[1] & both[0]));
  assign subtract = !negative;
  assign add = negative && odd != 4'b1111;

  wire [B+1:0] multiple = ({(B + 2){subtract}} & ~{2'b00, divisor}) | ({(B + 2){add}} & {2'b00, divisor});
  wire [B+1:0] doubled = {sum_in[B:0], next_bit}, differ = doubled ^ (carry_in << 1);
  assign sum   = differ ^ multiple;
  assign carry = (B + 2)'({(differ & multiple) | (~differ & doubled), subtract});
endmodule
