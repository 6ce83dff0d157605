// A queue of 12 bytes with sticky error flags. See spec.md.
module fifo (
    input  logic       clk,
    input  logic       rst,
    input  logic       push,
    input  logic [7:0] push_data,
    input  logic       pop,
    input  logic       flush,
    input  logic [3:0] threshold,
    output logic [7:0] head,
    output logic [3:0] count,
    output logic       empty,
    output logic       full,
    output logic       almost_full,
    output logic       overflow,
    output logic       underflow
);
  localparam logic [3:0] Depth = 4'd12;

  logic [7:0] slots[Depth];
  logic [3:0] read_at, write_at;
  logic pushing, popping;

  assign empty = count == 4'd0;
  assign full = count == Depth;
  assign almost_full = count >= threshold;
  assign head = empty ? 8'd0 : slots[read_at];
  assign popping = pop && !empty;
  assign pushing = push && (!full || pop);

  always_ff @(posedge clk) begin
    if (rst || flush) begin
      read_at <= 4'd0;
      write_at <= 4'd0;
      count <= 4'd0;
      overflow <= 1'b0;
      underflow <= 1'b0;
    end else begin
      if (pushing) begin
        slots[write_at] <= push_data;
        write_at <= write_at == Depth - 4'd1 ? 4'd0 : write_at + 4'd1;
      end
      if (popping) read_at <= read_at == Depth - 4'd1 ? 4'd0 : read_at + 4'd1;
      if (pushing && !popping) count <= count + 4'd1;
      if (popping && !pushing) count <= count - 4'd1;
      if (push && !pushing) overflow <= 1'b1;
      if (pop && !popping) underflow <= 1'b1;
    end
  end
endmodule
