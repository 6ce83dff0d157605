/* The kernel jumps into the middle of an unrolled loop, and uses a word's bytes through a union. The tools refuse both. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned state;
static unsigned draw(void) { return (state = state * 1664525u + 1013904223u) >> 8; }

typedef union { uint32_t word; uint8_t bytes[4]; } Cell;

static uint32_t scramble(Cell *cell, uint32_t sum) {
  cell->word += sum;
  cell->bytes[sum & 3] ^= cell->bytes[3] + 1;
  return (sum << 5 | sum >> 27) ^ cell->word;
}

uint32_t checksum(Cell *cells, int n) {
  uint32_t sum = 17;
  if (n <= 0) return sum;
  int rounds = (n + 3) / 4;
  switch (n % 4) {
    case 0: do { sum = scramble(cells++, sum);
    case 3:      sum = scramble(cells++, sum);
    case 2:      sum = scramble(cells++, sum);
    case 1:      sum = scramble(cells++, sum);
            } while (--rounds > 0);
  }
  return sum;
}

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  Cell cells[100];
  for (int call = 0; call < 4; call++) {
    for (int i = 0; i < 100; i++) cells[i].word = draw() * 251;
    printf("%u\n", checksum(cells, 100 - draw() % 9));
    for (int i = 0; i < 100; i++) printf("%u\n", cells[i].word);
  }
}
