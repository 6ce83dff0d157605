// A one-channel DMA controller with a register port and a master port. See spec.md.
module dma (
    input  logic        clk,
    input  logic        rst,
    input  logic        reg_write,
    input  logic [ 2:0] reg_addr,
    input  logic [31:0] reg_wdata,
    input  logic        m_ready,
    input  logic [31:0] m_rdata,
    input  logic        m_error,
    output logic [31:0] reg_rdata,
    output logic        m_valid,
    output logic        m_write,
    output logic [15:0] m_addr,
    output logic [31:0] m_wdata,
    output logic        irq
);
  localparam logic [2:0] Source = 3'd0, Target = 3'd1, Count = 3'd2, Config = 3'd3;
  localparam logic [2:0] Command = 3'd4, Status = 3'd5, Pattern = 3'd6, Checksum = 3'd7;

  typedef enum logic [1:0] {
    Idle,
    Reading,
    Writing
  } state_t;

  state_t state;
  logic [13:0] source, target;  // Word addresses.
  logic [7:0] count;
  logic [31:0] pattern, checksum;
  logic [1:0] burst;
  logic step_source, step_target, fill, done_irq, fault_irq;
  logic done, error, aborted, abort_waiting;

  // The buffer fills from slot 0 up to `newest`, and then drains from slot 0 again.
  logic [31:0] buffer[4];
  logic [1:0] slot, newest;

  logic busy, starting, aborting, last_read, last_write;

  assign busy = state != Idle;
  assign starting = reg_write && reg_addr == Command && reg_wdata[0];
  assign aborting = abort_waiting || (reg_write && reg_addr == Command && reg_wdata[1]);
  assign last_read = slot == burst || {6'd0, slot} == count - 8'd1;
  assign last_write = state == Writing && count == 8'd1;

  assign m_valid = busy;
  assign m_write = state == Writing;
  assign m_addr = !busy ? 16'd0 : {m_write ? target : source, 2'b00};
  assign m_wdata = !m_write ? 32'd0 : fill ? pattern : buffer[slot];
  assign irq = (done_irq && done) || (fault_irq && (error || aborted));

  always_comb begin
    case (reg_addr)
      Source:   reg_rdata = {16'd0, source, 2'b00};
      Target:   reg_rdata = {16'd0, target, 2'b00};
      Count:    reg_rdata = {24'd0, count};
      Config:   reg_rdata = {25'd0, fault_irq, done_irq, burst, fill, step_target, step_source};
      Status:   reg_rdata = {28'd0, aborted, error, done, busy};
      Pattern:  reg_rdata = pattern;
      Checksum: reg_rdata = checksum;
      default:  reg_rdata = 32'd0;
    endcase
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      state <= Idle;
      source <= 14'd0;
      target <= 14'd0;
      count <= 8'd0;
      pattern <= 32'd0;
      checksum <= 32'd0;
      {fault_irq, done_irq, burst, fill, step_target, step_source} <= 7'd0;
      {aborted, error, done} <= 3'd0;
      abort_waiting <= 1'b0;
    end else begin
      if (reg_write && reg_addr == Status) {aborted, error, done} <= {aborted, error, done} & ~reg_wdata[3:1];
      abort_waiting <= busy && aborting && !m_ready;

      if (!busy) begin
        if (reg_write) begin
          case (reg_addr)
            Source:  source <= reg_wdata[15:2];
            Target:  target <= reg_wdata[15:2];
            Count:   count <= reg_wdata[7:0];
            Config:  {fault_irq, done_irq, burst, fill, step_target, step_source} <= reg_wdata[6:0];
            Pattern: pattern <= reg_wdata;
            default: ;
          endcase
        end
        if (starting) begin
          checksum <= 32'd0;
          slot <= 2'd0;
          {aborted, error, done} <= {2'b00, count == 8'd0};
          if (count != 8'd0) state <= fill ? Writing : Reading;
        end
      end else if (m_ready && m_error) begin
        error <= 1'b1;
        state <= Idle;
      end else if (m_ready) begin
        slot <= slot + 2'd1;
        if (state == Reading) begin
          buffer[slot] <= m_rdata;
          newest <= slot;
          if (step_source) source <= source + 14'd1;
          if (last_read) begin
            slot  <= 2'd0;
            state <= Writing;
          end
        end else begin
          checksum <= checksum + m_wdata;
          count <= count - 8'd1;
          if (step_target) target <= target + 14'd1;
          if (!fill && slot == newest) begin
            slot  <= 2'd0;
            state <= Reading;
          end
        end
        if (last_write) begin
          done  <= 1'b1;
          state <= Idle;
        end else if (aborting) begin
          aborted <= 1'b1;
          state   <= Idle;
        end
      end
    end
  end
endmodule
