// An array that several cores share: BANKS RAMs, each of whose two ports is at the end of a network.
//
// The DMA uses port 1 while no core runs. The banks lie all over the chip, so its way there and back has registers.
// Since it wants an answer in the cycle after `get`, the first words are fetched ahead, from `drain` on.
module a3d_shared #(
    parameter int BITS = 32,  // Of an element,
    parameter int SLOT = 32,  // and of its place in the board's memory.
    parameter int LANES = 1,  // Elements in a word, which is no wider than the bus.
    parameter int BANKS = 4,
    parameter int ROWS = 1024,
    parameter int STYLE = 1,
    parameter int BUS = 64,
    parameter int ADDRESS = 31,  // A request has the address, a bit that says that it writes, and the word.
    parameter int REQUEST0 = 64,
    parameter int REQUEST1 = 64,
    parameter int ANSWER = 32,
    parameter logic [1:0] WRITERS = '1,
    parameter bit ADDS = 0,  // Port 0's requests have one more bit, which says to add the word. Port 1 has no network.
    localparam int WORD = LANES * BITS,
    localparam int GROUP = BANKS * LANES * SLOT < BUS ? BANKS : BUS / (LANES * SLOT)  // The words that the DMA moves at once.
) (
    input wire clk,
    input wire rst,

    input  wire [         BANKS-1:0] valid0,
    input  wire [BANKS*REQUEST0-1:0] request0,
    output wire [  BANKS*ANSWER-1:0] answer0,
    output wire [         BANKS-1:0] refuses0,
    input  wire [         BANKS-1:0] valid1,
    input  wire [BANKS*REQUEST1-1:0] request1,
    output wire [  BANKS*ANSWER-1:0] answer1,

    input  wire                         put,
    input  wire  [                31:0] position,
    input  wire  [             BUS-1:0] beat,
    input  wire                         start,
    input  wire                         drain,  // At least five cycles before the first `get`.
    input  wire                         get,
    output logic [GROUP*LANES*SLOT-1:0] got
);
  localparam int GROUP_BITS = GROUP * LANES * SLOT, GROUPS = BANKS / GROUP, STEPS = BUS / GROUP_BITS;
  localparam int ROW_ADDRESS = ROWS > 1 ? $clog2(ROWS) : 1;

  // Fetching ahead: `fetches` and `gets` count groups, and at most eight lie between them.
  logic draining;
  logic [31:0] fetches;
  logic [3:0] gets;
  wire [3:0] ahead = 4'(fetches) - gets;
  wire fetching = draining && !ahead[3];

  wire [31:0] put_group = position >> $clog2(GROUP_BITS / 8);
  logic puts, reads;
  logic [31:0] group;
  logic [GROUP_BITS-1:0] given;
  always_ff @(posedge clk) begin
    puts  <= put;
    reads <= fetching;
    group <= put ? put_group : fetches;
    if (put) given <= beat[put_group%STEPS*GROUP_BITS+:GROUP_BITS];
  end
  wire moves = puts || reads;

  for (genvar b = 0; b < BANKS; b++) begin : bank
    wire [REQUEST0-1:0] asked0 = request0[b*REQUEST0+:REQUEST0];
    wire [WORD-1:0] dma_word, word0, word1, data1;
    wire adds, uses1, writes1;
    wire [ROW_ADDRESS-1:0] row1;
    if (ADDS) begin : adder
      // Read, wait for the RAM, add, and write back. Until then, another addition to that word is refused.
      logic [2:0] is_open;
      logic [ROW_ADDRESS-1:0] reading, adding, writing;
      logic [WORD-1:0] term, waiting_term, old, sum;
      wire [ROW_ADDRESS-1:0] row = ROW_ADDRESS'(asked0);
      assign adds = asked0[ADDRESS+1+WORD];
      assign refuses0[b] = adds && (is_open & {row == writing, row == adding, row == reading}) != 0;
      always_ff @(posedge clk) begin
        is_open <= rst ? 3'd0 : {is_open[1:0], valid0[b] && adds && !refuses0[b]};
        {reading, adding, writing} <= {row, reading, adding};
        term <= WORD'(asked0 >> (ADDRESS + 1));
        {waiting_term, old} <= {term, word0};
        sum <= old + waiting_term;
      end
      assign {uses1, writes1, row1, data1} = {is_open[2], 1'b1, writing, sum};
    end else begin : second_network
      wire [REQUEST1-1:0] asked1 = request1[b*REQUEST1+:REQUEST1];
      assign {adds, refuses0[b]} = '0;
      assign {uses1, writes1} = {valid1[b], WRITERS[1] && asked1[ADDRESS]};
      assign {row1, data1} = {ROW_ADDRESS'(asked1), WORD'(asked1 >> (ADDRESS + 1))};
    end
    for (genvar e = 0; e < LANES; e++) begin : element
      assign dma_word[e*BITS+:BITS] = given[(b%GROUP*LANES+e)*SLOT+:BITS];
    end
    a3d_ram #(WORD, ROWS, STYLE) ram (
        .clk,
        .en0  (valid0[b]),
        .we0  (WRITERS[0] && asked0[ADDRESS] && !adds),
        .addr0(ROW_ADDRESS'(asked0)),
        .d0   (WORD'(asked0 >> (ADDRESS + 1))),
        .q0   (word0),
        .en1  (moves ? group % GROUPS == b / GROUP : uses1),
        .we1  (moves ? puts : writes1),
        .addr1(moves ? ROW_ADDRESS'(group / GROUPS) : row1),
        .d1   ((ADDS || WRITERS[1]) && !puts ? data1 : dma_word),
        .q1   (word1)
    );
    assign answer0[b*ANSWER+:ANSWER] = ANSWER'(word0);
    assign answer1[b*ANSWER+:ANSWER] = ANSWER'(word1);
  end

  logic was_read, is_picked;
  logic [$clog2(GROUPS+1)-1:0] read_group;
  logic [GROUP_BITS-1:0] picked;
  logic [2:0] arrivals;
  (* ram_style = "distributed" *) logic [GROUP_BITS-1:0] ring[8];
  always_ff @(posedge clk) begin
    was_read <= reads;
    read_group <= $clog2(GROUPS + 1)'(group % GROUPS);
    is_picked <= was_read;
    if (was_read) begin
      for (int g = 0; g < GROUPS; g++) begin
        if (32'(read_group) == g) begin
          for (int e = 0; e < GROUP * LANES; e++) begin
            picked[e*SLOT+:SLOT] <= SLOT'(answer1[(g*GROUP+e/LANES)*ANSWER+e%LANES*BITS+:BITS]);
          end
        end
      end
    end
    if (is_picked) begin
      ring[arrivals] <= picked;
      arrivals <= arrivals + 1'b1;
    end
    if (get) begin
      got  <= ring[gets[2:0]];
      gets <= gets + 1'b1;
    end
    if (fetching) fetches <= fetches + 1'b1;
    if (drain) draining <= 1;
    if (start) {draining, fetches, gets, arrivals} <= '0;
  end
endmodule
