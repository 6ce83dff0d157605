// The course of a call, with its cycle counter and watchdog.
//
//   header -> load -> run -> store -> receipt
//
// Results are stored only after the core has ended with a clean status. A failed check, a bus error or a time-out goes
// straight to the receipt, once the bus is quiet. The receipt comes last, so a host that finds a clean one has all results.
module a3d_sequencer #(
    parameter int CLIENTS = 2  // Of the DMA. Client 0 is the receipt, and client 1 the header.
) (
    input wire clk,
    input wire rst,

    input  wire         start,
    input  wire         is_ours,  // The driver expects this build, and names one of its kernels.
    input  wire  [63:0] patience,
    output wire         idle,
    output wire         ends,
    output logic [15:0] status,
    output logic [63:0] cycles,

    input  wire  [CLIENTS-1:0] loads,   // The clients that are moved whole before the core runs,
    input  wire  [CLIENTS-1:0] stores,  // and after it.
    output logic [CLIENTS-1:0] wants,
    output wire                to_memory,
    input  wire  [CLIENTS-1:0] granted,
    input  wire                dma_busy,
    input  wire                dma_finishes,
    input  wire                dma_error,

    output wire        running,
    output logic       core_start,
    input  wire        core_done,
    input  wire  [7:0] core_status,
    output wire        flush,
    input  wire        flushing
);
  localparam logic [15:0] TIMEOUT = 32, BUS_ERROR = 128, OTHER_BUILD = 256;
  localparam logic [2:0] IDLE = 0, HEADER = 1, LOAD = 2, RUN = 3, STORE = 4, DRAIN = 5, RECEIPT = 6;
  logic [2:0] state;
  logic late;

  wire settled = wants == 0 && !dma_busy && !flushing;
  wire at_work = state == HEADER || state == LOAD || state == RUN || state == STORE;
  assign idle = state == IDLE;
  assign running = state == RUN;
  assign flush = state == STORE;
  assign to_memory = state == STORE || state == RECEIPT;
  assign ends = state == RECEIPT && settled;

  always_ff @(posedge clk) begin
    if (!idle) cycles <= cycles + 1;
    late <= !idle && (late || cycles == patience);
    if (dma_finishes) wants <= wants & ~granted;
    core_start <= 0;

    case (state)
      IDLE:
      if (start) begin
        cycles <= 1;  // So a patience of 0 never runs out.
        status <= is_ours ? 0 : OTHER_BUILD;
        wants  <= is_ours ? CLIENTS'(2) : '0;
        state  <= is_ours ? HEADER : DRAIN;
      end
      HEADER:
      if (settled) begin
        wants <= loads;
        state <= LOAD;
      end
      LOAD:
      if (settled) begin
        core_start <= 1;
        state <= RUN;
      end
      RUN:
      if (core_done) begin
        status <= 16'(core_status);
        wants  <= core_status == 0 ? stores : '0;
        state  <= core_status == 0 ? STORE : DRAIN;
      end
      STORE, DRAIN:
      if (settled) begin
        wants <= CLIENTS'(1);
        state <= RECEIPT;
      end
      default: if (settled) state <= IDLE;
    endcase

    if (dma_error) status <= status | BUS_ERROR;
    else if (at_work && late) status <= TIMEOUT;
    if (at_work && (dma_error || late)) begin
      wants <= '0;
      state <= DRAIN;
    end

    if (rst) begin
      state <= IDLE;
      {wants, status, cycles} <= '0;
    end
  end
endmodule
