// A serial transmitter and receiver. See spec.md.
module uart (
    input  logic       clk,
    input  logic       rst,
    input  logic [3:0] divisor,
    input  logic       parity_on,
    input  logic       parity_odd,
    input  logic       two_stops,
    input  logic       loopback,
    input  logic       tx_valid,
    input  logic [7:0] tx_data,
    input  logic       rxd,
    input  logic       rx_ready,
    output logic       tx_ready,
    output logic       txd,
    output logic       rx_valid,
    output logic [7:0] rx_data,
    output logic       parity_error,
    output logic       frame_error,
    output logic       overrun
);
  logic [4:0] period;
  assign period = {1'b0, divisor} + 5'd2;

  // The transmitter shifts ones in behind the frame, which make its stop bits and the idle level.
  logic [9:0] tx_frame;
  logic [3:0] tx_bits_left;
  logic [4:0] tx_period, tx_timer;

  assign tx_ready = tx_bits_left == 4'd0;
  assign txd = tx_frame[0];

  always_ff @(posedge clk) begin
    if (rst) begin
      tx_frame <= '1;
      tx_bits_left <= 4'd0;
    end else if (tx_ready) begin
      if (tx_valid) begin
        tx_frame <= {parity_on ? ^tx_data ^ parity_odd : 1'b1, tx_data, 1'b0};
        tx_bits_left <= 4'd10 + {3'd0, parity_on} + {3'd0, two_stops};
        tx_period <= period;
        tx_timer <= period;
      end
    end else if (tx_timer == 5'd1) begin
      tx_frame <= {1'b1, tx_frame[9:1]};
      tx_bits_left <= tx_bits_left - 4'd1;
      tx_timer <= tx_period;
    end else begin
      tx_timer <= tx_timer - 5'd1;
    end
  end

  typedef enum logic [2:0] {
    Idle,
    Start,
    Data,
    Parity,
    Stop
  } rx_state_t;

  rx_state_t rx_state;
  logic early, line, completed, rx_has_parity, rx_sum;
  logic [4:0] rx_period, rx_timer;
  logic [2:0] rx_index;
  logic [7:0] rx_shift;

  assign completed = rx_state == Stop && rx_timer == 5'd1;

  always_ff @(posedge clk) begin
    early <= rst || (loopback ? txd : rxd);
    line  <= rst || early;
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      rx_state <= Idle;
    end else if (rx_state == Idle) begin
      if (!line) begin
        rx_state <= Start;
        rx_period <= period;
        rx_timer <= period >> 1;
        rx_has_parity <= parity_on;
        rx_sum <= parity_odd;
        rx_index <= 3'd0;
      end
    end else if (rx_timer != 5'd1) begin
      rx_timer <= rx_timer - 5'd1;
    end else begin
      rx_timer <= rx_period;
      rx_sum   <= rx_sum ^ line;
      case (rx_state)
        Start:   rx_state <= line ? Idle : Data;
        Data: begin
          rx_shift <= {line, rx_shift[7:1]};
          rx_index <= rx_index + 3'd1;
          if (rx_index == 3'd7) rx_state <= rx_has_parity ? Parity : Stop;
        end
        Parity:  rx_state <= Stop;
        default: rx_state <= Idle;
      endcase
    end
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      rx_valid <= 1'b0;
      rx_data <= 8'd0;
      parity_error <= 1'b0;
      frame_error <= 1'b0;
      overrun <= 1'b0;
    end else begin
      if (rx_valid && rx_ready) begin
        rx_valid <= 1'b0;
        overrun  <= 1'b0;
      end
      if (completed && rx_valid && !rx_ready) begin
        overrun <= 1'b1;
      end else if (completed) begin
        rx_valid <= 1'b1;
        rx_data <= rx_shift;
        parity_error <= rx_has_parity && rx_sum;
        frame_error <= !line;
      end
    end
  end
endmodule
