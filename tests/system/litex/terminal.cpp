// Clocks board.v, with its serial port as standard input and output: `terminal CYCLES_A_BIT MOST_CYCLES`.
// It ends when its input does.
#include <fcntl.h>
#include <unistd.h>

#include "Vbench.h"

int main(int, char **argv) {
  const uint64_t bit_cycles = atoll(argv[1]), most_cycles = atoll(argv[2]);
  VerilatedContext context;
  context.threads(1);
  context.randReset(2);
  Vbench board(&context);
  fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);

  unsigned sending = 0, received = 0;  // the bits that are still to go, and those that have come
  uint64_t since_start_bit = 0;
  board.serial_rx = 1;
  for (uint64_t cycle = 0; cycle < most_cycles; cycle++) {
    board.rst = cycle < 20;
    for (board.clk = 0; board.clk < 2; board.clk++) board.eval();
    if (cycle < 40) continue;

    if (cycle % bit_cycles == 0) {
      unsigned char byte;
      ssize_t count = sending ? -1 : read(STDIN_FILENO, &byte, 1);
      if (count == 0) return 0;
      if (count == 1) sending = 1 << 9 | byte << 1;
      board.serial_rx = !sending || sending & 1;
      sending >>= 1;
    }

    if (!since_start_bit && board.serial_tx) continue;
    uint64_t bit = since_start_bit / bit_cycles;
    if (since_start_bit++ % bit_cycles != bit_cycles / 2) continue;
    received |= board.serial_tx << bit;
    if (bit < 9) continue;
    putchar(received >> 1);
    fflush(stdout);
    received = since_start_bit = 0;
  }
  fputs("the board reached its limit of cycles\n", stderr);
  return 1;
}
