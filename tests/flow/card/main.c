/* Two kernels for one card. `./app SEED N`: the values grow with N, and so does the kernel's own array. */
#include <stdio.h>
#include <stdlib.h>

void blend(const double *x, const double *y, double *out, int n) {
  for (int i = 0; i < n; i++) out[i] = 0.25 * x[i] + x[i] * y[i];
}

static int odd(int value) { return value & 1; }

int tally(const int *keys, int n, int (*counts)(int)) {
  int *seen = calloc(n, sizeof *seen), total = 0;
  for (int i = 0; i < n; i++) seen[keys[i]] += counts(keys[i] + i);
  for (int i = 0; i < n; i++) total += seen[i] * (i & 7);
  free(seen);
  return total;
}

int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  int n = atoi(argv[2]), *keys = malloc(n * sizeof *keys);
  /* Only the start of `y` is used. */
  double *x = malloc(n * sizeof *x), *y = malloc((n + 2000000) * sizeof *y), *out = malloc(n * sizeof *out);
  for (int call = 0; call < 3; call++) {
    for (int i = 0; i < n; i++) x[i] = 1 + rand() % n, y[i] = 1 + rand() % 100 / 7.0, keys[i] = rand() % n;
    blend(x, y, out, n);
    printf("%.6e %.6e %d\n", out[0], out[n - 1], tally(keys, n, odd));
  }
}
