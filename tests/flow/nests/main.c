/* All the work is in main, in two loop nests with output between them. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 64, STEPS = 300 };

int main(int argc, char **argv) {
  unsigned seed = atoi(argv[1]), cells[N], *mixed = calloc(N, sizeof *mixed);
  int i, j;
  for (i = 0; i < N; i++) cells[i] = seed = seed * 69069 + 1;
  for (int step = 0; step < STEPS; step++) {
    unsigned total = 0;
#pragma omp parallel for private(j) reduction(+ : total)
    for (i = 0; i < N; i++) {
      /* Each cell takes a little of all the others. */
      for (j = 0; j < N; j++) mixed[i] = (mixed[i] >> 3 ^ mixed[i] << 7) + cells[j];
      total += mixed[i];
    }
    printf("%u\n", total);
    for (i = 0; i < N; i++) {
      for (j = 0; j < N; j++) cells[i] = (cells[i] >> 5 ^ cells[i] << 3) + mixed[j];
      if (cells[i] % 256 == 0) goto early;
    }
    continue;
  early:
    printf("stopped at %d\n", i);
  }
}
