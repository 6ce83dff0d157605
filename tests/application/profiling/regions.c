/* Programs for the choice of a region. The first argument picks one. */
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { N = 4096, CHAINS = 2000 };
static float u[N], v[N];
static unsigned ends[CHAINS], noise[N];
#define APART __attribute__((noinline))

APART static void spread(float *to, const float *from) {
  for (int i = 1; i < N - 1; i++) to[i] = (from[i - 1] + from[i + 1]) / (2 + from[i] * from[i]) + 0.25f;
}

APART static void settle(float *to, const float *from) {
  for (int i = 1; i < N - 1; i++) to[i] = (from[i - 1] - from[i + 1]) / (3 + from[i] * from[i]) + 0.5f;
}

APART static void march(int steps) {
  for (int t = 0; t < steps; t++) spread(v, u), settle(u, v);
}

APART static unsigned chain(unsigned x, int length) {
  for (int i = 0; i < length; i++) x = x * x + (x >> 7) + i;
  return x;
}

APART static void chains(int count, int length) {
  for (int c = 0; c < count; c++) ends[c] = chain(c, length);
}

APART static void stir(int rounds) {
  static unsigned state = 1;
  for (int i = 0; i < rounds; i++) noise[i % N] = state = state * state + (state >> 5) + 1;
}

APART static void experiment(void) {
  stir(8000000);
  chains(CHAINS, 20000);
}

APART static void checked(int round) {
  chains(CHAINS, 200);
  if (round == 3 && clock() < 0) puts("odd");
}

APART static int retried(int state) {
again:
  if (state == 1) {
    stir(20000000);
    return noise[0];
  }
  if (state-- > 0) goto again;
  return 0;
}

int main(int argc, char **argv) {
  if (!strcmp(argv[1], "march")) march(8000);
  if (!strcmp(argv[1], "experiment")) experiment();
  if (!strcmp(argv[1], "retried")) {
    for (int t = 0; t < 40; t++) checked(t);
    ends[9] = retried(argc);
  }
  if (!strcmp(argv[1], "logged"))
    for (int t = 0; t < 20; t++) {
      chains(CHAINS, 1000);
      printf("%u ", ends[t]);
      printf("%d\n", clock() < 0);
    }
  printf("%g %u %u\n", u[9], ends[9], noise[9]);
}
