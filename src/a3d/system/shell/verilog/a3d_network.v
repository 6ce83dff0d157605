// A butterfly network from LANES cores to one port of as many banks. Word i of an array lies in bank i % LANES.
//
// It holds no queue. A request reaches its bank or is dropped, and `served` says which, 2 * STAGES + 1 cycles later.
// Requests never meet if neighbouring lanes ask for words that are the same odd distance apart, or for the same word.
module a3d_network #(
    parameter int LANES = 4,  // A power of two, from 2.
    parameter int REQUEST = 64,
    parameter int ADDRESS = 31,
    parameter int WORD = 32,
    localparam int STAGES = ($clog2(LANES) + 1) / 2
) (
    input wire clk,
    input wire rst,

    input  wire [        LANES-1:0] valid,
    input  wire [LANES*REQUEST-1:0] request,
    output wire [        LANES-1:0] served,
    output wire [   LANES*WORD-1:0] answer,

    // Here an address is the word's place in its bank, which answers in the next cycle.
    output wire [        LANES-1:0] bank_valid,
    output wire [LANES*REQUEST-1:0] bank_request,
    input  wire [        LANES-1:0] bank_refuses,  // In the cycle of the request, which then counts as dropped.
    input  wire [   LANES*WORD-1:0] bank_answer
);
  // A shift register with linear feedback, so that no lane keeps losing in step with its retries.
  logic [6:0] noise;
  logic [LANES-1:0] bank_served;
  always_ff @(posedge clk) begin
    noise <= rst ? 7'd1 : {noise[5:0], noise[6] ^ noise[5]};
    bank_served <= bank_valid & ~bank_refuses;
  end

  // Boundary 0 is at the cores, and boundary STAGES at the banks.
  for (genvar s = 0; s <= STAGES; s++) begin : boundary
    wire [LANES-1:0] asks, is_served;
    wire [LANES*REQUEST-1:0] asked;
    wire [LANES*WORD-1:0] answered;
  end
  assign boundary[0].asks = valid;
  assign boundary[0].asked = request;
  assign served = boundary[0].is_served;
  assign answer = boundary[0].answered;
  assign bank_valid = boundary[STAGES].asks;
  assign bank_request = boundary[STAGES].asked;
  assign boundary[STAGES].is_served = bank_served;
  assign boundary[STAGES].answered = bank_answer;

  for (genvar s = 0; s < STAGES; s++) begin : stage
    localparam int SPACING = 4 ** s;
    a3d_switches #(
        .LANES(LANES), .RADIX(4 * SPACING <= LANES ? 4 : 2), .SPACING(SPACING),
        .REQUEST(REQUEST), .ADDRESS(ADDRESS), .WORD(WORD), .RETURN(2 * (STAGES - s))
    ) switches (
        .clk, .rst, .turn({noise[s+3], noise[s]}),
        .valid(boundary[s].asks), .request(boundary[s].asked),
        .served(boundary[s].is_served), .answer(boundary[s].answered),
        .onward_valid(boundary[s+1].asks), .onward_request(boundary[s+1].asked),
        .onward_served(boundary[s+1].is_served), .onward_answer(boundary[s+1].answered)
    );
  end
endmodule
