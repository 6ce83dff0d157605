/* Decisions on results of `exp` that have been through memory: once in `weight`, and many times in `total`. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned state;
static double uniform(void) { state = state * 1664525u + 1013904223u; return (state >> 8) / 16777216.0; }

int heavy(const double *x, double *weight, double *total, int n) {
  for (int i = 0; i < n; i++) weight[i] = exp(x[i]);
  for (int i = 0; i < n; i++) total[i % 4] += weight[i];
  int count = 0;
  for (int i = 0; i < n; i++) count += weight[i] > 0.125 * total[i % 4];
  return count;
}

int main(int argc, char **argv) {
  state = argc > 1 ? atoi(argv[1]) : 1;
  double x[32], weight[32];
  for (int call = 0; call < 4; call++) {
    double total[4] = {0};
    for (int i = 0; i < 32; i++) x[i] = 2 * uniform() - 1;
    int count = heavy(x, weight, total, 32);
    printf("%d %.6e\n", count, total[0]);
  }
}
