/* Hot functions that cannot be hardware, and a cooler one that can. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 4096 };

#define STIR(x) ((x) * 2654435761u % 65521u + 1)

void assembled(unsigned *v, int rounds) {
  unsigned x = v[0];
  for (int i = 0; i < rounds * N; i++) {
    __asm__("" : "+r"(x));
    v[i % N] = x = STIR(x);
  }
}

void logged(unsigned *v, int rounds, FILE *log) {
  unsigned x = v[0];
  for (int i = 0; i < rounds * N; i++) {
    v[i % N] = x = STIR(x);
    if (i == 7) fwrite(v, sizeof *v, 1, log);
  }
}

void plain(unsigned *v, int rounds) {
  unsigned x = v[0];
  for (int i = 0; i < rounds * N; i++) v[i % N] = x = STIR(x + v[i % N]);
}

int main(int argc, char **argv) {
  unsigned *v = calloc(N, sizeof *v);
  for (int step = 0; step < 4; step++) {
    assembled(v, 400);
    logged(v, 200, stdout);
    plain(v, atoi(argv[1]));
  }
  printf("%u\n", v[N - 1]);
}
