// All that the proofs take for granted. No READY need ever come, and nothing is assumed of the host.
always_comb begin
  // The memory answers only what it has been asked, and a job's last write only once it has the data.
  if (rvalid) assume (reads_open != 0);
  if (bvalid) assume (writes_open != 0 && !(writes_open == 1 && to_ask == 0 && to_send != 0));

  // A job is as a3d_dma.v describes it, and no longer than the driver allows.
  if (\dut.dma.state == TAKE) begin
    assume (\dut.first [IN_BEAT-1:0] == 0 && \dut.first <= \dut.last && \dut.last <= 32'hffff0000);
    assume (is_stride(\dut.stride ));
  end
end

function automatic logic is_stride(input logic [6:0] bytes);
  is_stride = bytes != 0 && (bytes & (bytes - 7'd1)) == 0 && bytes <= BYTES;
endfunction
