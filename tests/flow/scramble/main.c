/* The smallest program that takes the whole flow, and a function that no hardware can hold. */
#include <stdio.h>
#include <stdlib.h>

void scramble(const int *in, int *out, int n, int key) {
  for (int i = 0; i < n; i++) out[i] = in[i] ^ key;
}

int count_bytes(const char *name) {
  FILE *file = fopen(name, "r");
  int count = 0;
  while (fgetc(file) != EOF) count++;
  fclose(file);
  return count;
}

int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  int *in = malloc(n * sizeof *in), *out = malloc(n * sizeof *out);
  for (int call = 0; call < 3; call++) {
    for (int i = 0; i < n; i++) in[i] = 37 * i + call;
    scramble(in, out, n, 0x55 + call);
    printf("%d %d\n", out[1], out[n - 1]);
  }
  printf("%d\n", count_bytes("main.c"));
  return argc > 2 ? atoi(argv[2]) : 0;
}
