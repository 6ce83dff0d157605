// A restoring divider that makes one quotient bit in a cycle. See spec.md.
module divider (
    input  logic        clk,
    input  logic        rst,
    input  logic        in_valid,
    input  logic        is_signed,
    input  logic [15:0] dividend,
    input  logic [15:0] divisor,
    input  logic        cancel,
    input  logic        out_ready,
    output logic        in_ready,
    output logic        out_valid,
    output logic [15:0] quotient,
    output logic [15:0] remainder,
    output logic        by_zero,
    output logic        overflow
);
  typedef enum logic [1:0] {
    Idle,
    Working,
    Finished
  } state_t;

  state_t state;
  logic [4:0] steps;
  logic [15:0] bits;  // The dividend leaves at the top as the quotient enters at the bottom.
  logic [15:0] rest, denominator;
  logic negate_quotient, negate_rest, was_zero, was_overflow;

  logic dividend_negative, divisor_negative, zero, too_large, fits;
  logic [15:0] dividend_size, divisor_size;
  logic [16:0] trial;

  assign dividend_negative = is_signed && dividend[15];
  assign divisor_negative = is_signed && divisor[15];
  assign dividend_size = dividend_negative ? -dividend : dividend;
  assign divisor_size = divisor_negative ? -divisor : divisor;
  assign zero = divisor == 16'd0;
  assign too_large = is_signed && dividend == 16'h8000 && divisor == 16'hFFFF;
  assign trial = {rest, bits[15]};
  assign fits = trial >= {1'b0, denominator};

  assign out_valid = state == Finished;
  assign in_ready = !cancel && (state == Idle || (out_valid && out_ready));
  assign quotient = !out_valid ? 16'd0 : negate_quotient ? -bits : bits;
  assign remainder = !out_valid ? 16'd0 : negate_rest ? -rest : rest;
  assign by_zero = out_valid && was_zero;
  assign overflow = out_valid && was_overflow;

  always_ff @(posedge clk) begin
    if (rst || cancel) begin
      state <= Idle;
    end else if (in_valid && in_ready) begin
      denominator <= divisor_size;
      negate_quotient <= !zero && dividend_negative != divisor_negative;
      negate_rest <= dividend_negative;
      was_zero <= zero;
      was_overflow <= too_large;
      if (too_large) begin
        state <= Finished;
        bits  <= 16'h8000;
        rest  <= 16'd0;
      end else if (zero || dividend_size < divisor_size) begin
        state <= Finished;
        bits  <= zero ? 16'hFFFF : 16'd0;
        rest  <= dividend_size;
      end else if (dividend_size[15:8] == 8'd0) begin
        state <= Working;
        steps <= 5'd8;
        bits  <= {dividend_size[7:0], 8'd0};
        rest  <= 16'd0;
      end else begin
        state <= Working;
        steps <= 5'd16;
        bits  <= dividend_size;
        rest  <= 16'd0;
      end
    end else if (state == Working) begin
      rest  <= fits ? trial[15:0] - denominator : trial[15:0];
      bits  <= {bits[14:0], fits};
      steps <= steps - 5'd1;
      if (steps == 5'd1) state <= Finished;
    end else if (out_valid && out_ready) begin
      state <= Idle;
    end
  end
endmodule
