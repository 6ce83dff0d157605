// One array's RAMs. The core sees BANKS banks with two ports each, and the DMA sees the array's bytes.
//
// Each bank is split further into PARTS, so that the DMA can move several elements in a cycle. A row is one word of
// every part of every bank, which makes consecutive elements:
//
//   2 banks, 2 parts      part 0           part 1
//                         bank 0  bank 1   bank 0  bank 1
//   row 0                 a[0]    a[1]     a[2]    a[3]
//   row 1                 a[4]    a[5]     a[6]    a[7]
//
// The DMA uses each RAM's port 1. It takes precedence, and the core does not run meanwhile.
module a3d_banks #(
    parameter int BITS = 32,  // Of an element,
    parameter int SLOT = 32,  // and of its place in the board's memory.
    parameter int LANES = 1,  // Elements in a word.
    parameter int BANKS = 1,
    parameter int PARTS = 1,
    parameter int ROWS = 1024,
    parameter int ADDRESS = 10,
    parameter int BUS = 64,
    parameter int STYLE = 1,
    parameter logic [2*BANKS-1:0] PORTS = '1,  // Bit 2 * b + p says that the core has port p of bank b,
    parameter logic [2*BANKS-1:0] WRITERS = '1,  // and that it writes there.
    localparam int WORD = LANES * BITS,
    localparam int ROW = PARTS * BANKS * LANES,
    localparam int GROUP = ROW * SLOT < BUS ? ROW : BUS / SLOT  // The elements that the DMA moves in a cycle.
) (
    input wire clk,

    input  wire [        2*BANKS-1:0] en,
    input  wire [        2*BANKS-1:0] we,
    input  wire [2*BANKS*ADDRESS-1:0] addr,
    input  wire [   2*BANKS*WORD-1:0] wdata,
    output wire [   2*BANKS*WORD-1:0] rdata,

    input  wire                  put,
    input  wire                  get,
    input  wire [          31:0] position,
    input  wire [       BUS-1:0] beat,
    output wire [GROUP*SLOT-1:0] got
);
  // A word that is wider than a group lies in several RAMs.
  localparam int COLUMN = LANES < GROUP ? LANES : GROUP, COLUMNS = ROW / COLUMN;
  localparam int GROUPS = ROW / GROUP, STEPS = BUS / (GROUP * SLOT);
  localparam int ROW_ADDRESS = ROWS > 1 ? $clog2(ROWS) : 1, IN_PARTS = $clog2(PARTS);

  wire [31:0] group = position >> $clog2(GROUP * SLOT / 8);
  wire [ROW_ADDRESS-1:0] dma_row = ROW_ADDRESS'(group / GROUPS);
  wire [GROUP*SLOT-1:0] given = beat[group%STEPS*GROUP*SLOT+:GROUP*SLOT];

  // By port: every element of the row that was last read.
  wire [ROW*BITS-1:0] row0, row1;

  for (genvar c = 0; c < COLUMNS; c++) begin : column
    localparam int FIRST = c * COLUMN, LANE = FIRST % LANES;
    localparam int BANK = FIRST / LANES % BANKS, PART = FIRST / LANES / BANKS;

    for (genvar p = 0; p < 2; p++) begin : port
      localparam int N = 2 * BANK + p;
      wire [31:0] word = 32'(addr[N*ADDRESS+:ADDRESS]);
      wire asks = PORTS[N] && en[N] && word % PARTS == PART;
      wire writes = WRITERS[N] && we[N];
      wire [ROW_ADDRESS-1:0] row = ROW_ADDRESS'(word >> IN_PARTS);
      wire [COLUMN*BITS-1:0] data = wdata[N*WORD+LANE*BITS+:COLUMN*BITS];
    end

    wire [COLUMN*BITS-1:0] dma_data;
    for (genvar e = 0; e < COLUMN; e++) begin : element
      assign dma_data[e*BITS+:BITS] = given[(FIRST+e)%GROUP*SLOT+:BITS];
    end
    wire for_core = PORTS[2*BANK+1] && !put && !get;

    a3d_ram #(COLUMN * BITS, ROWS, STYLE) ram (
        .clk,
        .en0  (port[0].asks),
        .we0  (port[0].writes),
        .addr0(port[0].row),
        .d0   (port[0].data),
        .q0   (row0[FIRST*BITS+:COLUMN*BITS]),
        .en1  (for_core ? port[1].asks : (put || get) && group % GROUPS == FIRST / GROUP),
        .we1  (for_core ? port[1].writes : put),
        .addr1(for_core ? port[1].row : dma_row),
        .d1   (WRITERS[2*BANK+1] && !put ? port[1].data : dma_data),
        .q1   (row1[FIRST*BITS+:COLUMN*BITS])
    );
  end

  for (genvar n = 0; n < 2 * BANKS; n++) begin : answer
    wire [WORD-1:0] words[PARTS];
    for (genvar part = 0; part < PARTS; part++) begin : offer
      localparam int AT = (part * BANKS + n / 2) * WORD;
      assign words[part] = n % 2 == 0 ? row0[AT+:WORD] : row1[AT+:WORD];
    end
    if (PARTS == 1) begin : whole
      assign rdata[n*WORD+:WORD] = words[0];
    end else begin : split
      logic [IN_PARTS-1:0] asked;
      always_ff @(posedge clk) if (en[n]) asked <= IN_PARTS'(addr[n*ADDRESS+:ADDRESS]);
      assign rdata[n*WORD+:WORD] = words[asked];
    end
  end

  wire [GROUP*BITS-1:0] fetched;
  if (GROUPS == 1) begin : whole_row
    assign fetched = row1;
  end else begin : part_of_row
    logic [$clog2(GROUPS)-1:0] asked;
    always_ff @(posedge clk) if (get) asked <= $clog2(GROUPS)'(group);
    wire [GROUP*BITS-1:0] groups[GROUPS];
    for (genvar g = 0; g < GROUPS; g++) begin : offer
      assign groups[g] = row1[g*GROUP*BITS+:GROUP*BITS];
    end
    assign fetched = groups[asked];
  end
  for (genvar e = 0; e < GROUP; e++) begin : slot
    assign got[e*SLOT+:SLOT] = SLOT'(fetched[e*BITS+:BITS]);
  end
endmodule
