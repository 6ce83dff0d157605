// The building blocks whose delay and area are measured. KIND chooses one, and W is its width.
module a3d_probe #(
    parameter KIND = "add",
    parameter int W = 16
) (
    input  wire           clk,
    input  wire [8*W+7:0] in,
    output wire [4*W+7:0] out
);
  localparam int S = W > 1 ? $clog2(W) : 1, DIGITS = (W + 1) / 2;

  wire [W-1:0] a = in[0+:W], b = in[W+:W];
  wire [7:0] select = in[8*W+:8];
  wire [W-1:0] y;
  wire [3*W+7:0] more;
  assign out = {more, y};

  if (KIND == "add") assign y = a + b;
  if (KIND == "sub") assign y = a - b;
  if (KIND == "less") assign y = W'(a < b);
  if (KIND == "equal") assign y = W'(a == b);
  if (KIND == "and") assign y = a & b;
  if (KIND == "xor") assign y = a ^ b;
  if (KIND == "shift") assign y = a >> in[W+:S];
  if (KIND == "reduce") assign y = W'(|a);
  if (KIND == "mux2") assign y = select[0] ? a : b;
  if (KIND == "mux8") begin : one_hot
    for (genvar i = 0; i < 8; i++) begin : arm
      wire [W-1:0] v = {W{select[i]}} & in[i*W+:W];
    end
    assign y = ((arm[0].v | arm[1].v) | (arm[2].v | arm[3].v)) | ((arm[4].v | arm[5].v) | (arm[6].v | arm[7].v));
  end
  if (KIND == "register") a3d_delay #(W, 1) unit (clk, a, y);
  if (KIND == "enabled") a3d_stage #(W, 2) unit (clk, select[0], a, y, y, );
  if (KIND == "increment") assign y = a + W'(select[0]);
  if (KIND == "negate") a3d_negate #(W) unit (select[0], a, y);
  if (KIND == "fast") a3d_add #(W, 1) unit (a, b, 1'b0, y);
  if (KIND == "zeros") a3d_leading_zeros #(W) unit (a, more[$clog2(W+1)-1:0]);
  if (KIND == "row") a3d_booth #(W, 1, W + 1) unit (clk, a, select[2:0], (W + 1)'(0), more[0+:W+1], more[W+1+:W+1]);
  if (KIND == "tree")
    a3d_booth #(W, DIGITS, 2 * W) unit (clk, a, in[W+:2*DIGITS+1], (2 * W)'(0), more[0+:2*W], {more[2*W+:W], y});
  if (KIND == "srt")
    a3d_srt_step #(W) unit (
        in[0+:W+2], in[W+2+:W+2], select[7], in[2*W+4+:W], more[0+:W+2], more[W+2+:W+2], more[2*W+4], more[2*W+5]
    );
endmodule
