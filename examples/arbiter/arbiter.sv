// A weighted round-robin arbiter with urgent requests and time-limited locks. See spec.md.
module arbiter (
    input  logic       clk,
    input  logic       rst,
    input  logic [3:0] request,
    input  logic [3:0] urgent,
    input  logic [3:0] lock,
    input  logic [7:0] weights,
    output logic [3:0] grant,
    output logic       busy,
    output logic [1:0] last,
    output logic       timeout
);
  logic [3:0] elapsed;  // The tenure's age, less one.
  logic [1:0] weight, chosen;
  logic [3:0] candidates, preferred;
  logic wanted, locked, broken, keeps;

  assign grant = busy ? 4'b0001 << last : 4'b0000;
  assign wanted = busy && request[last];
  assign locked = wanted && lock[last];
  assign broken = locked && elapsed == 4'd15;
  assign keeps = (wanted && elapsed < {2'b00, weight}) || (locked && !broken);
  assign candidates = broken ? request & ~grant : request;
  assign preferred = |(candidates & urgent) ? candidates & urgent : candidates;

  always_comb begin
    if (preferred[2'(last+2'd1)]) chosen = last + 2'd1;
    else if (preferred[2'(last+2'd2)]) chosen = last + 2'd2;
    else if (preferred[2'(last+2'd3)]) chosen = last + 2'd3;
    else chosen = last;
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      busy <= 1'b0;
      last <= 2'd3;
      timeout <= 1'b0;
      elapsed <= 4'd0;
      weight <= 2'd0;
    end else begin
      timeout <= broken;
      if (keeps) begin
        elapsed <= elapsed + 4'd1;
      end else begin
        busy <= |preferred;
        last <= chosen;
        elapsed <= 4'd0;
        weight <= weights[{chosen, 1'b0}+:2];
      end
    end
  end
endmodule
