/* The kernel adds with carry and rotates in inline assembly, which the tools refuse. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned state;
static unsigned draw(void) { return (state = state * 1664525u + 1013904223u) >> 8; }

static uint32_t mix(uint32_t sum, uint32_t word) {
  __asm__("addl %1, %0; adcl $0, %0; roll $5, %0" : "+r"(sum) : "r"(word) : "cc");
  return sum;
}

uint32_t checksum(uint32_t *words, int n) {
  uint32_t sum = 17;
  for (int i = 0; i < n; i++) words[i] ^= sum = mix(sum, words[i]);
  return sum;
}

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  uint32_t words[100];
  for (int call = 0; call < 4; call++) {
    for (int i = 0; i < 100; i++) words[i] = draw() * 251;
    printf("%u\n", checksum(words, 100 - draw() % 9));
    for (int i = 0; i < 100; i++) printf("%u\n", words[i]);
  }
}
