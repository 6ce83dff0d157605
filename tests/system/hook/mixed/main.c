/* The kernel's arrays are on the stack, in static storage, on the heap or in a mapping, beside data that must not change. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MOST 64

static int weights[4] = {3, -1, 4, 2};
static int calls;

int weigh(char shift, const int *in, int *out, int n) {
  int total = 0;
  for (int i = 0; i < n; i++) total += out[i] = in[i] * weights[i & 3] + shift;
  calls++;
  return total;
}

struct Pair {
  int out[MOST], between[3], in[MOST], after[3];
};

static void try(struct Pair *pair, int n, int seed) {
  for (int i = 0; i < MOST; i++) pair->in[i] = seed + 37 * i, pair->out[i] = -1;
  for (int i = 0; i < 3; i++) pair->between[i] = pair->after[i] = 77;
  printf("%d:", weigh(-seed, pair->in, pair->out, n));
  for (unsigned i = 0; i < sizeof *pair / sizeof(int); i++) printf(" %d", ((int *)pair)[i]);
  printf(" %d\n", calls);
}

int main(int argc, char **argv) {
  static struct Pair lasting;
  struct Pair local;
  int n = atoi(argv[1]);
  try(&lasting, n, 1);
  try(&local, n, 2);
  try(malloc(sizeof local), n, 3);
  if (argc > 2) {
    try(mmap(NULL, sizeof local, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), n, 4);
    printf("%d\n", weigh(1, lasting.in, lasting.in + 1, n)); /* Each result is the next input. */
  }
  return 0;
}
