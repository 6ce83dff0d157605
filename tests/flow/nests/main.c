/* All the work is in one function, in two loop nests with a message between them. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 64, STEPS = 300 };

/* As in the serial stand-ins for MPI that applications bring along. */
int MPI_Bcast(void *data, int count, int type, int root, int communicator) { return 0; }

void advance(unsigned *mixed, unsigned seed) {
  unsigned total = 0, cells[N];
  int i, j;
  for (i = 0; i < N; i++) cells[i] = seed = seed * 69069 + 1;

  /* Each cell takes a little of all the others. */
#pragma omp parallel for private(j) reduction(+ : total)
  for (i = 0; i < N; i++) {
    for (j = 0; j < N; j++) mixed[i] = (mixed[i] >> 3 ^ mixed[i] << 7) + cells[j];
    total += mixed[i];
  }

  MPI_Bcast(mixed, N, 0, 0, 0);

  for (i = 0; i < N; i++) {
    for (j = 0; j < N; j++) total = (total >> 5 ^ total << 3) + mixed[j];
    if (total % 256 == 0) goto early;
  }
  mixed[0] = total;
  return;
early:
  printf("stopped at %d\n", i);
}

int main(int argc, char **argv) {
  unsigned *mixed = calloc(N, sizeof *mixed);
  for (int step = 0; step < STEPS; step++) advance(mixed, atoi(argv[1]) + step);
}
