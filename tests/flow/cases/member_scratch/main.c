/* Scratch memory hangs on the mesh during a step, and is freed and cleared before the step returns.
   The host never sees the block. */
#include <stdio.h>
#include <stdlib.h>
typedef struct { int n; double *u, *slope; } Mesh;
static double *reals(int n) { return malloc(n * sizeof(double)); }
static void gradient(Mesh *m) {
  for (int i = 0; i < m->n; i++) m->slope[i] = m->u[(i + 1) % m->n] - m->u[i];
}
static void advance(Mesh *m) {
  for (int i = 0; i < m->n; i++) m->u[i] += 0.25 * m->slope[i];
}
__attribute__((noinline)) void step(Mesh *m) {
  m->slope = reals(m->n);
  gradient(m);
  advance(m);
  free(m->slope);
  m->slope = NULL;
}
int main(int argc, char **argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  Mesh m = {200, reals(200), NULL};
  for (int i = 0; i < m.n; i++) m.u[i] = rand() / (double)RAND_MAX;
  for (int t = 0; t < 20; t++) step(&m);
  for (int i = 0; i < m.n; i += 20) printf("%.6e\n", m.u[i]);
}
