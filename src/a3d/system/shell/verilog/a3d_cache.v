// A direct-mapped, write-back cache for an array that stays in the board's memory. Its data lie in an a3d_banks.
//
// Each port's request is registered and looked up in the next cycle, and the core stalls until all have been served.
// An array that is only read asks its RAMs at once, so a hit costs nothing. In one that is written, every access waits
// for the look-up, which keeps them in order: a write that hits costs nothing, and a read one cycle.
//
// Ports are served one by one, so two that need the same place for different lines only take longer. A request past the
// array's run-time extent is a speculative load, and is answered with anything.
module a3d_cache #(
    parameter int WORD = 32,
    parameter int BANKS = 1,
    parameter int ADDRESS = 20,  // The bits of a word's address in its bank,
    parameter int IN_LINE = 6,  // and those of them that stay within a line.
    parameter int LINE = 256,  // In bytes.
    parameter int LINES = 64,
    parameter logic [2*BANKS-1:0] PORTS = '1,
    parameter logic [2*BANKS-1:0] WRITERS = '1,
    localparam int N = 2 * BANKS,
    localparam int INDEX = $clog2(LINES),
    localparam int RAM_ADDRESS = INDEX + IN_LINE
) (
    input wire clk,

    input  wire        running,   // While neither this nor `flush` is high, the cache forgets everything.
    input  wire        flush,
    output wire        flushing,
    input  wire [31:0] bytes,     // The array's run-time extent.
    input  wire        ce,
    output wire        stall,

    input  wire [        N-1:0] en,
    input  wire [        N-1:0] we,
    input  wire [N*ADDRESS-1:0] addr,
    input  wire [   N*WORD-1:0] wdata,
    output wire [   N*WORD-1:0] rdata,

    output wire [            N-1:0] ram_en,
    output wire [            N-1:0] ram_we,
    output wire [N*RAM_ADDRESS-1:0] ram_addr,
    output wire [       N*WORD-1:0] ram_wdata,
    input  wire [       N*WORD-1:0] ram_rdata,

    output wire        wants,
    output wire        to_memory,
    output wire [31:0] first,
    output wire [31:0] last,
    input  wire        finishes
);
  localparam int NUMBER = ADDRESS - IN_LINE, TAG = NUMBER - INDEX, OFFSET = $clog2(LINE);
  localparam logic READ_ONLY = WRITERS == 0;

  (* ram_style = "distributed" *) logic [TAG-1:0] tags[LINES];
  logic [LINES-1:0] valid, dirty;

  // The lines that hold any of the array.
  logic [NUMBER:0] extent;
  always_ff @(posedge clk) extent <= (NUMBER + 1)'(bytes >> OFFSET) + (NUMBER + 1)'(bytes[OFFSET-1:0] != 0);

  localparam logic [1:0] SERVE = 0, LOOK = 1, EVICT = 2, FILL = 3;
  logic [1:0] state;
  logic [NUMBER-1:0] wanted, moving;  // Lines, by their number in the array.
  wire [INDEX-1:0] place = wanted[INDEX-1:0];
  wire serving = state == SERVE;

  wire [N-1:0] waiting, hitting, missing, storing;
  wire [N*NUMBER-1:0] numbers;

  for (genvar n = 0; n < N; n++) begin : port
    logic pending, writes;
    logic looked;  // The RAM's output is that of the pending request.
    logic [ADDRESS-1:0] word;
    logic [WORD-1:0] data, held;

    wire [NUMBER-1:0] number = word[ADDRESS-1:IN_LINE];
    wire [INDEX-1:0] index = number[INDEX-1:0];
    wire needed = PORTS[n] && pending && {1'b0, number} < extent;
    wire present = valid[index] && tags[index] == number[NUMBER-1:INDEX];
    assign hitting[n] = needed && present && serving;
    assign missing[n] = needed && !present;
    assign storing[n] = hitting[n] && writes;
    assign numbers[n*NUMBER+:NUMBER] = number;
    wire served = hitting[n] && (writes || looked);
    assign waiting[n] = needed && !served;

    wire repeats = hitting[n] && !looked;
    assign ram_en[n] = repeats || (READ_ONLY && en[n]);
    assign ram_we[n] = writes;
    assign ram_addr[n*RAM_ADDRESS+:RAM_ADDRESS] =
        repeats || !READ_ONLY ? word[RAM_ADDRESS-1:0] : addr[n*ADDRESS+:RAM_ADDRESS];
    assign ram_wdata[n*WORD+:WORD] = data;
    assign rdata[n*WORD+:WORD] = pending ? ram_rdata[n*WORD+:WORD] : held;

    always_ff @(posedge clk) begin
      looked <= repeats;
      if (served) begin
        pending <= 0;
        held <= ram_rdata[n*WORD+:WORD];
      end
      if (ce) begin
        pending <= en[n];
        looked <= READ_ONLY;
        writes <= WRITERS[n] && we[n];
        word <= addr[n*ADDRESS+:ADDRESS];
        data <= wdata[n*WORD+:WORD];
      end
      if (!running) pending <= 0;
    end
  end

  assign stall = waiting != 0;
  assign flushing = flush && (dirty != 0 || !serving);
  assign wants = state == EVICT || state == FILL;
  assign to_memory = state == EVICT;
  assign first = 32'(moving) << OFFSET;
  assign last = {1'b0, moving} + 1'b1 == extent ? bytes : first + LINE;

  always_ff @(posedge clk) begin
    for (int n = 0; n < N; n++) begin
      if (storing[n]) dirty[numbers[n*NUMBER+:INDEX]] <= 1;
    end

    case (state)
      SERVE:
      if (flush) begin
        wanted[INDEX-1:0] <= place + 1'b1;
        if (dirty != 0) state <= LOOK;
      end else if (missing != 0 && hitting == 0) begin  // The hits go first, or a line could leave before it is used.
        for (int n = 0; n < N; n++) begin
          if (missing[n]) wanted <= numbers[n*NUMBER+:NUMBER];
        end
        state <= LOOK;
      end
      LOOK: begin
        valid[place] <= 0;
        moving <= dirty[place] ? {tags[place], place} : wanted;
        state <= dirty[place] ? EVICT : flush ? SERVE : FILL;
      end
      EVICT:
      if (finishes) begin
        dirty[place] <= 0;
        state <= LOOK;
      end
      default:
      if (finishes) begin
        tags[place] <= wanted[NUMBER-1:INDEX];
        valid[place] <= 1;
        state <= SERVE;
      end
    endcase

    if (READ_ONLY) dirty <= '0;
    if (!running && !flush) begin
      state <= SERVE;
      {valid, dirty} <= '0;
    end
  end
endmodule
