// An SPI master for four devices. See spec.md.
module spi (
    input  logic        clk,
    input  logic        rst,
    input  logic        start,
    input  logic        stop,
    input  logic [ 1:0] device,
    input  logic        cpol,
    input  logic        cpha,
    input  logic [ 2:0] divisor,
    input  logic        lsb_first,
    input  logic [ 3:0] length,
    input  logic        keep,
    input  logic [15:0] tx_data,
    input  logic        miso,
    output logic        ready,
    output logic        done,
    output logic        aborted,
    output logic [15:0] rx_data,
    output logic        sclk,
    output logic        mosi,
    output logic [ 3:0] cs_n
);
  typedef enum logic [2:0] {
    Idle,
    Lead,
    FirstHalf,
    SecondHalf,
    Trail,
    Parked,
    Gap
  } state_t;

  state_t state;
  logic [1:0] target;
  logic [2:0] phase_end, timer;
  logic [3:0] last_bit, bit_number, position;
  logic [15:0] sending, receiving;
  logic polarity, late, upwards, keeping, selected;

  assign ready = state == Idle || state == Parked;
  assign selected = state != Idle && state != Gap;
  assign position = upwards ? bit_number : last_bit - bit_number;
  assign cs_n = selected ? ~(4'b0001 << target) : 4'b1111;
  assign sclk = polarity ^ (state == FirstHalf ? late : state == SecondHalf && !late);
  assign mosi = (state == FirstHalf || state == SecondHalf) && sending[position];

  always_ff @(posedge clk) begin
    done <= 1'b0;
    aborted <= 1'b0;
    timer <= 3'd0;
    if (rst) begin
      state <= Idle;
      polarity <= 1'b0;
      rx_data <= 16'd0;
    end else if (stop && selected) begin
      state   <= Gap;
      aborted <= state != Parked;
    end else if (ready) begin
      if (start && !stop) begin
        if (state == Idle) begin
          target <= device;
          polarity <= cpol;
          late <= cpha;
          phase_end <= divisor;
        end
        state <= state == Idle ? Lead : FirstHalf;
        upwards <= lsb_first;
        last_bit <= length;
        keeping <= keep;
        sending <= tx_data;
        receiving <= 16'd0;
        bit_number <= 4'd0;
      end
    end else if (timer != phase_end) begin
      timer <= timer + 3'd1;
    end else begin
      case (state)
        Lead: state <= FirstHalf;
        FirstHalf: begin
          state <= SecondHalf;
          receiving[position] <= miso;
        end
        SecondHalf: begin
          state <= bit_number == last_bit ? Trail : FirstHalf;
          bit_number <= bit_number + 4'd1;
        end
        Trail: begin
          state <= keeping ? Parked : Gap;
          rx_data <= receiving;
          done <= 1'b1;
        end
        default: state <= Idle;
      endcase
    end
  end
endmodule
