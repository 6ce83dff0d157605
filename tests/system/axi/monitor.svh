// Counts the handshakes at the accelerator's ports.

// Requests to the registers that have no answer yet.
logic [1:0] s_addresses, s_words, s_reads;
logic was_written;
always_ff @(posedge clk) begin
  s_addresses <= s_addresses + 2'(s_awvalid && s_awready) - 2'(s_bvalid && s_bready);
  s_words <= s_words + 2'(s_wvalid && s_wready) - 2'(s_bvalid && s_bready);
  s_reads <= s_reads + 2'(s_arvalid && s_arready) - 2'(s_rvalid && s_rready);
  if (s_wvalid && s_wready) was_written <= 1;
  if (rst) {s_addresses, s_words, s_reads, was_written} <= '0;
end

// The beats of the present job that still need an address, and those still to be written. The rules demand that both
// are zero whenever they are set.
wire job_begins = \dut.dma.state == PLAN;
wire [BEATS-1:0] job_beats = \dut.dma.empty ? '0 : beats_from(\dut.dma.position , \dut.dma.final_byte );
logic [BEATS-1:0] to_ask, to_send;
logic [5:0] reads_open, writes_open;
wire [7:0] length = awvalid ? awlen : arlen;

// One beat stands for all, by its distance from the job's end: whether it is the last of a burst according to AWLEN,
// and according to WLAST.
(* anyconst *) logic [BEATS-1:0] watched;
wire [BEATS:0] place = {1'b0, to_ask} - {1'b0, watched};
logic has_address, last_by_address, has_data, last_by_data;

logic [7:0] starved;  // The cycles for which data have been due and WVALID has been low.

always_ff @(posedge clk) begin
  if ((awvalid && awready) || (arvalid && arready)) to_ask <= to_ask - length - 1'b1;
  if (awvalid && awready && place <= awlen) {has_address, last_by_address} <= {1'b1, place == awlen};
  if (wvalid && wready) to_send <= to_send - 1'b1;
  if (wvalid && wready && to_send == watched) {has_data, last_by_data} <= {1'b1, wlast};
  reads_open <= reads_open + 6'(arvalid && arready) - 6'(rvalid && rready && rlast);
  writes_open <= writes_open + 6'(awvalid && awready) - 6'(bvalid && bready);
  starved <= to_send != 0 && !wvalid ? starved + 1'b1 : '0;

  if (job_begins) begin
    to_ask <= job_beats;
    to_send <= \dut.dma.writing ? job_beats : '0;
    {has_address, has_data} <= '0;
  end
  if (rst) {to_ask, to_send, reads_open, writes_open, has_address, has_data, starved} <= '0;
end

wire master_is_valid = awvalid || wvalid || arvalid;
wire is_quiet = !master_is_valid && to_ask == 0 && to_send == 0 && reads_open == 0 && writes_open == 0;

function automatic logic [BEATS-1:0] beats_from(input logic [31:0] first_byte, input logic [31:0] last_byte);
  beats_from = last_byte[31:IN_BEAT] - first_byte[31:IN_BEAT] + 1'b1;
endfunction
