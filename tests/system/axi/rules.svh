// What is proved. A label is the rule's name, two underscores and the channel or part.
localparam int MOST_OPEN = 16;

function automatic logic is_legal(input logic [63:0] address, input logic [7:0] len, input logic [2:0] size,
                                  input logic [1:0] burst);
  is_legal = burst == 2'b01 && size == IN_BEAT && address[IN_BEAT-1:0] == 0 &&
      16'(address[11:IN_BEAT]) + 16'(len) < 16'(4096 / BYTES);
endfunction

wire [85:0] aw = {awvalid, awid, awaddr, awlen, awsize, awburst, awcache, awprot};
wire [85:0] ar = {arvalid, arid, araddr, arlen, arsize, arburst, arcache, arprot};
wire [BUS+BYTES+1:0] w = {wvalid, wdata, wstrb, wlast};
wire [2:0] b = {s_bvalid, s_bresp};
wire [34:0] r = {s_rvalid, s_rdata, s_rresp};

// The cycle before.
logic aw_stalled, ar_stalled, w_stalled, b_stalled, r_stalled, was_done;
logic [85:0] aw_before, ar_before;
logic [BUS+BYTES+1:0] w_before;
logic [2:0] b_before;
logic [34:0] r_before;
always_ff @(posedge clk) begin
  {aw_before, ar_before, w_before, b_before, r_before} <= {aw, ar, w, b, r};
  aw_stalled <= !rst && awvalid && !awready;
  ar_stalled <= !rst && arvalid && !arready;
  w_stalled <= !rst && wvalid && !wready;
  b_stalled <= !rst && s_bvalid && !s_bready;
  r_stalled <= !rst && s_rvalid && !s_rready;
  was_done <= \dut.control.done ;
end

always_comb
  if (was_reset) begin
    // VALID never waits for READY, its own or another channel's: it comes within a fixed time of being due.
    // An address waits only for a response, and only when MOST_OPEN bursts are open.
    no_waiting__address: assert (to_ask == 0 || writes_open + reads_open >= MOST_OPEN || awvalid || arvalid);
    no_waiting__w: assert (starved <= BYTES + 1);
    no_waiting__b: assert (s_bvalid == (s_addresses != 0 && s_words != 0));
    no_waiting__r: assert (s_rvalid == (s_reads != 0));

    // Neither VALID nor the payload changes during a stall.
    stable__aw: assert (!aw_stalled || aw == aw_before);
    stable__ar: assert (!ar_stalled || ar == ar_before);
    stable__w: assert (!w_stalled || w == w_before);
    stable__b: assert (!b_stalled || b == b_before);
    stable__r: assert (!r_stalled || r == r_before);

    // A burst is of whole, aligned beats within 4 KB.
    within_page__aw: assert (!awvalid || is_legal(awaddr, awlen, awsize, awburst));
    within_page__ar: assert (!arvalid || is_legal(araddr, arlen, arsize, arburst));

    // A job's bursts ask for just its beats, just those are written, and WLAST is where AWLEN says.
    beats__address: assert (!(awvalid || arvalid) || (awvalid != arvalid && length < to_ask));
    beats__w: assert (!wvalid || to_send != 0);
    beats__wlast: assert (!(has_address && has_data) || last_by_address == last_by_data);
    beats__all: assert (!job_begins || is_quiet);

    // Done comes after the last response, and nothing follows until the next start.
    done__after_responses: assert (!(\dut.ends || (\dut.control.done && !was_done)) || is_quiet);
    done__stays_quiet: assert (!\dut.idle || is_quiet);

    // From a reset of one cycle until the host writes a register, the master is silent. The registers answer only
    // what has been asked since.
    reset__master: assert (was_written || !(master_is_valid || interrupt));
    reset__registers: assert ((!s_bvalid || was_written) && (!s_rvalid || s_reads != 0));
  end
