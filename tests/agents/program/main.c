#include <math.h>
#include <stdio.h>
#include <stdlib.h>

double blend(const double *x, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += 0.5 * fabs(x[i]);
  return sum;
}

/* The tools refuse this one. */
int total(const int *values, int n) { long double all = 0; while (n--) all += values[n]; return all; }

int main(int argc, char **argv) {
  int seed = atoi(argv[1]), values[6];
  double x[6];
  for (int call = 0; call < 3; call++) {
    for (int i = 0; i < 6; i++) x[i] = values[i] = (seed + call) * 7 % 11 + i;
    printf("%.9e %d\n", blend(x, 6), total(values, 6));
  }
}
