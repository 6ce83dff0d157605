// The AXI4 master. It serves one client at a time, and moves the bytes from `first` up to `last` of that client's array.
//
// An array begins `base` blocks of 64 bytes into the call's buffer, and `first` is a whole number of beats. A client
// takes or gives `stride` bytes in a cycle: a power of two, up to a beat. A job that has begun always runs to its end,
// since AXI has no way to withdraw a burst.
module a3d_dma #(
    parameter int BUS = 64,
    parameter int BURST = 16,  // The most beats in a burst: a power of two from 2, of at most 4 KB.
    parameter int CLIENTS = 2
) (
    input wire clk,
    input wire rst,

    input  wire  [       63:0] buffer,
    input  wire  [CLIENTS-1:0] wants,
    output logic [CLIENTS-1:0] granted,
    output wire                busy,
    output wire                finishes,  // The granted client's job ends in this cycle.
    output logic               error,

    // The granted client's job.
    input wire        to_memory,
    input wire [31:0] base,
    input wire [31:0] first,
    input wire [31:0] last,
    input wire [ 6:0] stride,

    // With `put`, the client takes its bytes at `position` from their place in `beat`. After `get`, it shows them in
    // every place of `got` until the next `get`.
    output logic           put,
    output wire            get,
    output logic [   31:0] position,
    output logic [BUS-1:0] beat,
    input  wire  [BUS-1:0] got,

    output wire  [     63:0] address,  // Of both address channels, as is `length`.
    output wire  [      7:0] length,
    output wire              arvalid,
    input  wire              arready,
    input  wire  [  BUS-1:0] rdata,
    input  wire  [      1:0] rresp,
    input  wire              rlast,
    input  wire              rvalid,
    output wire              rready,
    output wire              awvalid,
    input  wire              awready,
    output logic [  BUS-1:0] wdata,
    output logic [BUS/8-1:0] wstrb,
    output logic             wlast,
    output logic             wvalid,
    input  wire              wready,
    input  wire  [      1:0] bresp,
    input  wire              bvalid,
    output wire              bready
);
  localparam int BYTES = BUS / 8, IN_BEAT = $clog2(BYTES), IN_BURST = $clog2(BURST);
  localparam int BEAT_ADDRESS = 64 - IN_BEAT, BEATS = 32 - IN_BEAT;
  localparam logic [4:0] MOST_OPEN = 16;

  localparam logic [1:0] FREE = 0, TAKE = 1, PLAN = 2, MOVE = 3;
  logic [1:0] state;
  assign busy = state != FREE;

  logic writing, empty;
  logic [31:0] final_byte;
  logic [6:0] step;

  // Addresses. Bursts end at multiples of BURST beats, so none crosses 4 KB.
  logic asking;
  logic [BEAT_ADDRESS-1:0] next_beat;
  logic [BEATS-1:0] beats_after;  // Those still to be asked for, less one.
  logic [4:0] open_bursts;
  wire [IN_BURST-1:0] to_boundary = ~next_beat[IN_BURST-1:0];
  wire last_burst = beats_after <= BEATS'(to_boundary);
  wire offers = asking && open_bursts != MOST_OPEN;
  assign address = {next_beat, IN_BEAT'(0)};
  assign length  = 8'(last_burst ? beats_after[IN_BURST-1:0] : to_boundary);
  assign arvalid = offers && !writing;
  assign awvalid = offers && writing;
  assign bready  = 1;
  wire opens = (arvalid && arready) || (awvalid && awready);
  wire closes = (rvalid && rready && rlast) || bvalid;

  wire [31:0] following = position + 32'(step);
  wire ends_beat = following[IN_BEAT-1:0] == 0;
  wire ends_job = following > final_byte;

  // Reading: a beat waits in `beat` until the client has taken all of it.
  assign rready = !put || ends_beat;

  // Writing: the client's bytes are fetched in one cycle, and join `wdata` in the next.
  logic getting, fetched, fetched_ends_beat, fetched_ends_job;
  logic [IN_BEAT-1:0] fetched_at;
  logic [IN_BURST-1:0] place_in_burst;
  wire [BYTES-1:0] filled = {BYTES{1'b1}} << fetched_at;  // Later bytes replace those above the fetched ones.
  wire has_room = !wvalid || wready;
  assign get = getting && (!fetched || has_room);

  assign finishes = state == MOVE && !asking && open_bursts == 0 && !put;

  always_ff @(posedge clk) begin
    case (state)
      FREE: begin
        granted <= wants & -wants;  // The lowest.
        if (wants != 0) state <= TAKE;
      end
      TAKE: begin
        writing <= to_memory;
        empty <= first == last;
        final_byte <= last - 1;
        step <= stride;
        position <= first;
        next_beat <= (BEAT_ADDRESS'(buffer[63:6]) + BEAT_ADDRESS'(base)) << (6 - IN_BEAT);
        state <= PLAN;
      end
      PLAN: begin
        next_beat <= next_beat + BEAT_ADDRESS'(position[31:IN_BEAT]);
        place_in_burst <= next_beat[IN_BURST-1:0] + position[IN_BEAT+:IN_BURST];
        beats_after <= final_byte[31:IN_BEAT] - position[31:IN_BEAT];
        asking <= !empty;
        getting <= !empty && writing;
        state <= MOVE;
      end
      default: begin
        if (finishes) begin
          granted <= '0;
          state   <= FREE;
        end
      end
    endcase

    if (opens) begin
      next_beat   <= {next_beat[BEAT_ADDRESS-1:IN_BURST] + 1'b1, IN_BURST'(0)};
      beats_after <= beats_after + ~(BEATS'(to_boundary));
      asking      <= !last_burst;
    end
    open_bursts <= open_bursts + 5'(opens) - 5'(closes);
    error <= (rvalid && rready && rresp[1]) || (bvalid && bresp[1]);

    if (rready) put <= rvalid;
    else if (ends_job) put <= 0;
    if (rready && rvalid) beat <= rdata;
    if (put || get) position <= following;

    if (has_room) begin
      fetched <= 0;
      wvalid  <= fetched && fetched_ends_beat;
    end
    if (has_room && fetched) begin
      for (int i = 0; i < BYTES; i++) begin
        if (filled[i]) wdata[8*i+:8] <= got[8*i+:8];
      end
      wstrb <= fetched_ends_job ? {BYTES{1'b1}} >> ~final_byte[IN_BEAT-1:0] : '1;
      wlast <= fetched_ends_job || place_in_burst == '1;
      if (fetched_ends_beat) place_in_burst <= place_in_burst + 1'b1;
    end
    if (get) begin
      getting <= !ends_job;
      fetched <= 1;
      fetched_at <= position[IN_BEAT-1:0];
      fetched_ends_beat <= ends_beat || ends_job;
      fetched_ends_job <= ends_job;
    end

    if (rst) begin
      state <= FREE;
      {granted, asking, open_bursts, error, put, getting, fetched, wvalid} <= '0;
    end
  end
endmodule
