/* The kernel sorts by recursion, which the tools refuse. */
#include <stdio.h>
#include <stdlib.h>

static unsigned state;
static unsigned draw(void) { return (state = state * 1664525u + 1013904223u) >> 8; }

static long sort_range(int *keys, float *weights, int low, int high) {
  if (low >= high) return 0;
  int pivot = keys[high], split = low;
  long swaps = 0;
  for (int i = low; i <= high; i++)
    if (keys[i] < pivot || i == high) {
      int key = keys[i];
      float weight = weights[i];
      keys[i] = keys[split], weights[i] = weights[split];
      keys[split] = key, weights[split++] = weight;
      swaps++;
    }
  return swaps + sort_range(keys, weights, low, split - 2) + sort_range(keys, weights, split, high);
}

long sort_by_key(int *keys, float *weights, int n) { return sort_range(keys, weights, 0, n - 1); }

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  int keys[200];
  float weights[200];
  for (int call = 0; call < 4; call++) {
    int n = 200 - 30 * call;
    for (int i = 0; i < n; i++) keys[i] = state % 2 && call == 3 ? i : draw() % 150, weights[i] = i + 1;
    printf("%ld\n", sort_by_key(keys, weights, n));
    for (int i = 0; i < n; i++) printf("%d %d\n", keys[i], (int)weights[i]);
  }
}
