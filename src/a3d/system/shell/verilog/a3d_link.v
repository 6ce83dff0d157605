// Joins one RAM port of a core to a network. To the core it is a RAM that answers after exactly LATENCY cycles.
//
// The network drops a request that loses its way to another, and says so ROUND_TRIP cycles later. The link then sends
// it again. If an answer is not there when it is due, the link stalls the core. A store counts as answered once it is
// in its RAM, so accesses that are LATENCY cycles apart keep their order.
module a3d_link #(
    parameter int REQUEST = 32,
    parameter int WORD = 32,
    parameter int LATENCY = 28,  // At most 32, which is how many requests can be open.
    parameter int ROUND_TRIP = 9
) (
    input wire clk,
    input wire rst,

    input  wire                ce,
    output logic               stall,
    input  wire                en,
    input  wire  [REQUEST-1:0] request,
    output logic [   WORD-1:0] rdata,

    output logic               valid,
    output logic [REQUEST-1:0] sent,
    input  wire                served,
    input  wire  [   WORD-1:0] answer
);
  // A ring of the open requests: the oldest is at `tail`, and those from `unsent` to `head` have yet to leave.
  (* ram_style = "distributed" *) logic [REQUEST-1:0] requests[32];
  (* ram_style = "distributed" *) logic [WORD-1:0] answers[32];
  logic [31:0] is_answered;
  logic [4:0] head, unsent, tail;

  // The places in the ring of the requests that are in the network, the oldest highest.
  logic [4:0] slot;
  logic [ROUND_TRIP-1:0] in_flight;
  logic [5*ROUND_TRIP-1:0] slots_in_flight;
  wire returns = in_flight[ROUND_TRIP-1];
  wire [4:0] returning = slots_in_flight[5*ROUND_TRIP-1-:5];
  wire resends = returns && !served;
  wire sends = resends || unsent != head;
  wire [4:0] leaving = resends ? returning : unsent;

  // Bit n says that the core asked n + 1 of its own cycles ago.
  logic [LATENCY-2:0] asked;
  wire delivers = ce && asked[LATENCY-2];
  wire due_next = ce ? asked[LATENCY-3] : asked[LATENCY-2];
  wire [4:0] tail_next = tail + 5'(delivers);

  always_ff @(posedge clk) begin
    if (ce) asked <= {asked[LATENCY-3:0], en};
    if (ce && en) begin
      requests[head] <= request;
      head <= head + 1'b1;
    end

    valid <= sends;
    slot  <= leaving;
    if (sends) sent <= requests[leaving];
    if (sends && !resends) unsent <= unsent + 1'b1;
    in_flight <= {in_flight[ROUND_TRIP-2:0], valid};
    slots_in_flight <= {slots_in_flight[5*ROUND_TRIP-6:0], slot};

    if (returns && served) answers[returning] <= answer;
    is_answered <= is_answered & ~(32'(delivers) << tail) | 32'(returns && served) << returning;
    if (delivers) rdata <= answers[tail];
    tail  <= tail_next;
    stall <= due_next && !is_answered[tail_next];

    if (rst) {asked, head, unsent, tail, is_answered, valid, in_flight, stall} <= '0;
  end
endmodule
