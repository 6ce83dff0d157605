// What ties the shell's registers to the monitor's, so that induction over one cycle succeeds. These are proved too.
(* hierconn *) wire \dut.dma.asking , \dut.dma.getting , \dut.dma.fetched , \dut.dma.put ;
(* hierconn *) wire \dut.dma.fetched_ends_beat , \dut.dma.fetched_ends_job ;
(* hierconn *) wire \dut.start , \dut.control.interrupts_allowed ;
(* hierconn *) wire [4:0] \dut.dma.open_bursts ;
(* hierconn *) wire [6:0] \dut.dma.step ;
(* hierconn *) wire [63-IN_BEAT:0] \dut.dma.next_beat ;
(* hierconn *) wire [BEATS-1:0] \dut.dma.beats_after ;
(* hierconn *) wire [IN_BEAT-1:0] \dut.dma.fetched_at ;
(* hierconn *) wire [IN_BURST-1:0] \dut.dma.place_in_burst ;
(* hierconn *) wire [`CLIENTS-1:0] \dut.whole_wants ;

wire asking = \dut.dma.asking , getting = \dut.dma.getting , fetched = \dut.dma.fetched ;
wire [31:0] position = \dut.dma.position , final_byte = \dut.dma.final_byte ;
wire has_job = \dut.dma.state == MOVE && !\dut.dma.empty ;
wire has_write_job = has_job && \dut.dma.writing ;

// Behind the beat on the bus, one is being put together, and behind that one is being fetched.
wire [BEATS-1:0] to_assemble = to_send - wvalid;
wire [BEATS-1:0] to_fetch = to_assemble - (fetched && \dut.dma.fetched_ends_beat );

// The place in a burst of the beat that would follow the job's last.
logic [IN_BURST-1:0] end_place;
always_ff @(posedge clk)
  if (job_begins) end_place <= \dut.dma.next_beat [IN_BURST-1:0] + final_byte[IN_BEAT+:IN_BURST] + 1'b1;

function automatic logic [IN_BURST-1:0] place_of(input logic [BEATS-1:0] beats_left);
  place_of = end_place - beats_left[IN_BURST-1:0];
endfunction

function automatic logic ends_burst(input logic [BEATS-1:0] beats_left);
  ends_burst = beats_left == 1 || &place_of(beats_left);
endfunction

always_comb
  if (was_reset) begin
    assert (!(s_wready && s_bvalid) && s_addresses == 2'(s_wready || s_bvalid) && s_words == 2'(s_bvalid));
    assert (s_reads == 2'(s_rvalid));
    if (!was_written) assert (\dut.idle && !\dut.start && !\dut.control.interrupts_allowed );
    if (\dut.idle ) assert (\dut.dma.state == FREE && \dut.whole_wants == 0);

    if (\dut.dma.state >= PLAN) assert (is_stride(\dut.dma.step ) && (\dut.dma.empty || final_byte < 32'hffff0000));
    if (job_begins) assert (position[IN_BEAT-1:0] == 0 && (\dut.dma.empty || position <= final_byte));

    assert (asking == (to_ask != 0) && \dut.dma.open_bursts <= MOST_OPEN);
    assert ((\dut.dma.writing ? {reads_open, writes_open} : {writes_open, reads_open}) == \dut.dma.open_bursts );
    if (asking) assert (\dut.dma.beats_after == to_ask - 1'b1 && \dut.dma.next_beat [IN_BURST-1:0] == place_of(to_ask));
    if (!has_job) assert (!asking && \dut.dma.open_bursts == 0);
    if (!has_job || has_write_job) assert (!\dut.dma.put );

    if (has_write_job) begin
      assert (to_send == 0 || asking || writes_open != 0);
      assert (to_fetch == (getting ? beats_from(position, final_byte) : '0));
      assert (\dut.dma.place_in_burst == place_of(to_assemble));
      if (getting) assert (position <= final_byte && (position[6:0] & (\dut.dma.step - 7'd1)) == 0);
      if (fetched) assert (\dut.dma.fetched_ends_job == !getting);
      if (fetched && !\dut.dma.fetched_ends_beat ) assert (getting && position[IN_BEAT-1:0] > \dut.dma.fetched_at );
      if (wvalid) assert (wlast == ends_burst(to_send));
    end else begin
      assert (!getting && !fetched && !wvalid && to_send == 0);
    end
    if (!wvalid) assert (starved <= (fetched ? 8'(\dut.dma.fetched_at ) + 8'd1 : 8'd0));

    if (has_address) assert (last_by_address == ends_burst(watched));
    if (has_data) assert (last_by_data == ends_burst(watched));
  end
