// The register of one stage of a recurrence. It takes a new job on go, and then its own logic's result each cycle.
// That logic has done ROUNDS rounds when finished is high.
module a3d_stage #(
    parameter int W = 1,
    parameter int ROUNDS = 1
) (
    input  wire          clk,
    input  wire          go,
    input  wire  [W-1:0] entering,
    input  wire  [W-1:0] looping,
    output logic [W-1:0] state,
    output wire          finished
);
  logic [ROUNDS-1:0] age;
  always_ff @(posedge clk) begin
    state <= ROUNDS == 1 || go ? entering : looping;
    age   <= ROUNDS'({age, go});
  end
  assign finished = age[ROUNDS-1];
endmodule
