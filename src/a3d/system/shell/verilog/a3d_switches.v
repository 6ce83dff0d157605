// One stage of a butterfly network: LANES / RADIX switches, each of which joins lanes that are SPACING apart.
//
// A switch sends each request to the output that the low digit of its address names, and takes that digit off. Of
// several that want one output it passes one and drops the others, except that reads of one word travel together. The
// answers come back RETURN cycles later, and retrace those steps.
//
// The switches are a loop and not instances, which keeps a simulator's code small.
module a3d_switches #(
    parameter int LANES = 4,
    parameter int RADIX = 4,  // 2 or 4.
    parameter int SPACING = 1,
    parameter int REQUEST = 64,  // The address lies in its lowest bits, and the bit above says that it writes.
    parameter int ADDRESS = 31,
    parameter int WORD = 32,
    parameter int RETURN = 2
) (
    input wire       clk,
    input wire       rst,
    input wire [1:0] turn,  // It changes which input wins.

    input  wire  [        LANES-1:0] valid,
    input  wire  [LANES*REQUEST-1:0] request,
    output logic [        LANES-1:0] served,
    output logic [   LANES*WORD-1:0] answer,

    output logic [        LANES-1:0] onward_valid,
    output logic [LANES*REQUEST-1:0] onward_request,
    input  wire  [        LANES-1:0] onward_served,
    input  wire  [   LANES*WORD-1:0] onward_answer
);
  localparam int DIGIT = $clog2(RADIX);

  // For each lane, four bits: the output that its request wanted, and above that whether it got there.
  logic [4*LANES-1:0] route;
  logic [4*LANES-1:0] routes[RETURN-1];
  wire [4*LANES-1:0] old_route = routes[RETURN-2];
  always_ff @(posedge clk) begin
    routes[0] <= route;
    for (int age = 1; age < RETURN - 1; age++) routes[age] <= routes[age-1];
  end

  function automatic int lane_of(input int unit, input int side);
    lane_of = unit / SPACING * SPACING * RADIX + unit % SPACING + side * SPACING;
  endfunction

  always_ff @(posedge clk) begin : requests
    logic [RADIX-1:0] asks, wins;
    logic [REQUEST-1:0] offered[RADIX];
    logic [DIGIT-1:0] winner[RADIX];
    logic [RADIX-1:0] is_taken;
    logic [DIGIT-1:0] digit;
    logic [REQUEST-1:0] passed;
    logic gets_through;

    onward_valid <= '0;
    route <= '0;
    if (valid != 0 && !rst) begin
      for (int unit = 0; unit < LANES / RADIX; unit++) begin
        for (int i = 0; i < RADIX; i++) begin
          asks[i] = valid[lane_of(unit, i)];
          offered[i] = request[lane_of(unit, i)*REQUEST+:REQUEST];
          winner[i] = '0;
        end
        is_taken = '0;
        for (int i = 0; i < RADIX; i++) begin
          digit   = offered[i][DIGIT-1:0];
          wins[i] = asks[i];
          for (int j = 0; j < RADIX; j++) begin
            if (j != i && asks[j] && offered[j][DIGIT-1:0] == digit && (DIGIT'(j) ^ DIGIT'(turn)) < (DIGIT'(i) ^ DIGIT'(turn))) wins[i] = 0;
          end
          if (wins[i]) begin
            winner[digit]   = DIGIT'(i);
            is_taken[digit] = 1;
          end
        end
        for (int i = 0; i < RADIX; i++) begin
          gets_through = wins[i];
          if (asks[i] && !wins[i] && !offered[i][ADDRESS]) begin
            for (int j = 0; j < RADIX; j++) begin
              if (j != i && wins[j] && offered[j][ADDRESS:0] == offered[i][ADDRESS:0]) gets_through = 1;
            end
          end
          route[4*lane_of(unit, i)+:4] <= {1'b0, gets_through, 2'(offered[i][DIGIT-1:0])};

          passed = offered[winner[i]];
          passed[ADDRESS-1:0] = passed[ADDRESS-1:0] >> DIGIT;
          onward_valid[lane_of(unit, i)] <= is_taken[i];
          onward_request[lane_of(unit, i)*REQUEST+:REQUEST] <= passed;
        end
      end
    end
  end

  always_ff @(posedge clk) begin : answers
    logic [RADIX-1:0] arrives;
    logic [WORD-1:0] given[RADIX];
    logic [3:0] way;

    served <= '0;
    if (onward_served != 0) begin
      for (int unit = 0; unit < LANES / RADIX; unit++) begin
        for (int i = 0; i < RADIX; i++) begin
          arrives[i] = onward_served[lane_of(unit, i)];
          given[i]   = onward_answer[lane_of(unit, i)*WORD+:WORD];
        end
        for (int i = 0; i < RADIX; i++) begin
          way = old_route[4*lane_of(unit, i)+:4];
          served[lane_of(unit, i)] <= way[2] && arrives[way[DIGIT-1:0]];
          answer[lane_of(unit, i)*WORD+:WORD] <= given[way[DIGIT-1:0]];
        end
      end
    end
  end
endmodule
