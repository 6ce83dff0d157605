// y[i] = x[i] * gain for i < n, and total += every y[i]. x has two banks, and y is written through a local RAM.
module scale (
    input  wire        clk, rst, start,
    output reg         done,
    output reg  [7:0]  status,
    input  wire [31:0] n_in,
    input  wire [11:0] gain_in,
    input  wire [23:0] total_in,
    output reg  [23:0] total_out,
    output wire        x_b0_p0_en, x_b1_p0_en,
    output wire [2:0]  x_b0_p0_addr, x_b1_p0_addr,
    input  wire [11:0] x_b0_p0_rdata, x_b1_p0_rdata,
    output wire        held_b0_p0_en, held_b0_p0_we, held_b0_p1_en,
    output wire [3:0]  held_b0_p0_addr, held_b0_p1_addr,
    output wire [23:0] held_b0_p0_wdata,
    input  wire [23:0] held_b0_p1_rdata,
    output wire        y_b0_p0_en, y_b0_p0_we,
    output wire [3:0]  y_b0_p0_addr,
    output wire [23:0] y_b0_p0_wdata
);
  localparam IDLE = 0, READ = 1, MULTIPLY = 2, FETCH = 3, WRITE = 4;
  reg [2:0] state;
  reg [3:0] i;
  wire [11:0] x = i[0] ? x_b1_p0_rdata : x_b0_p0_rdata;

  assign x_b0_p0_en = state == READ && i != n_in && !i[0];
  assign x_b1_p0_en = state == READ && i != n_in && i[0];
  assign x_b0_p0_addr = i[3:1];
  assign x_b1_p0_addr = i[3:1];
  assign held_b0_p0_en = state == MULTIPLY;
  assign held_b0_p0_we = 1'b1;
  assign held_b0_p0_addr = i;
  assign held_b0_p0_wdata = $signed(x) * $signed(gain_in);
  assign held_b0_p1_en = state == FETCH;
  assign held_b0_p1_addr = i;
  assign y_b0_p0_en = state == WRITE;
  assign y_b0_p0_we = 1'b1;
  assign y_b0_p0_addr = i;
  assign y_b0_p0_wdata = held_b0_p1_rdata;

  always @(posedge clk) begin
    done <= 1'b0;
    if (rst) state <= IDLE;
    else case (state)
      IDLE: if (start) begin
        i <= 0;
        total_out <= total_in;
        status <= n_in > 12;
        done <= n_in > 12;
        state <= n_in > 12 ? IDLE : READ;
      end
      READ: begin
        done <= i == n_in;
        state <= i == n_in ? IDLE : MULTIPLY;
      end
      WRITE: begin
        total_out <= total_out + held_b0_p1_rdata;
        i <= i + 1;
        state <= READ;
      end
      default: state <= state + 1;
    endcase
  end
endmodule
