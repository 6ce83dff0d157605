// Lennard-Jones dynamics with a half neighbour list and row pointers. The energy and the virial are tallied now and then.
#include "random.h"

enum { SIDE = 17, ATOMS = SIDE * SIDE, STEPS = 8 };

typedef struct {
  double **x, **f;
  int **neighbours, *counts;
  double energy, virial[2];
} System;

__attribute__((noinline)) void kernel(System *s, int atoms, int tally) {
  if (tally) s->energy = s->virial[0] = s->virial[1] = 0;
  for (int i = 0; i < atoms; i++) {
    for (int k = 0; k < s->counts[i]; k++) {
      int j = s->neighbours[i][k];
      double dx = s->x[i][0] - s->x[j][0], dy = s->x[i][1] - s->x[j][1];
      double r2inv = 1 / (dx * dx + dy * dy), r6inv = r2inv * r2inv * r2inv;
      double pair = r6inv * (48 * r6inv - 24) * r2inv;
      s->f[i][0] += dx * pair, s->f[i][1] += dy * pair;
      s->f[j][0] -= dx * pair, s->f[j][1] -= dy * pair;
      if (tally) s->energy += r6inv * (4 * r6inv - 4);
    }
  }
  if (tally) {
    for (int i = 0; i < atoms; i++) {
      s->virial[0] += s->f[i][0] * s->x[i][0];
      s->virial[1] += s->f[i][1] * s->x[i][1];
    }
  }
}

static double **rows(void) {
  double **found = malloc(ATOMS * sizeof *found), *all = calloc(2 * ATOMS, sizeof *all);
  for (int i = 0; i < ATOMS; i++) found[i] = all + 2 * i;
  return found;
}

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  System s = {rows(), rows(), malloc(ATOMS * sizeof(int *)), calloc(ATOMS, sizeof(int))};
  for (int i = 0; i < ATOMS; i++) {
    s.x[i][0] = 1.1 * (i % SIDE) + draw() * 0x1p-27;
    s.x[i][1] = 1.1 * (i / SIDE) + draw() * 0x1p-27;
  }
  int *list = malloc(ATOMS * ATOMS * sizeof *list);
  for (int i = 0; i < ATOMS; i++) {
    s.neighbours[i] = list;
    for (int j = i + 1; j < ATOMS; j++)
      if (hypot(s.x[i][0] - s.x[j][0], s.x[i][1] - s.x[j][1]) < 2.8) list[s.counts[i]++] = j;
    list += s.counts[i];
  }
  for (int step = 0; step < STEPS; step++) {
    memset(s.f[0], 0, 2 * ATOMS * sizeof(double));
    kernel(&s, ATOMS, step % 3 == 1);
    for (int i = 0; i < 2 * ATOMS; i++) s.x[0][i] += 1e-4 * s.f[0][i];
    if (step % 3 == 1) printf("%.8e %.8e %.8e %.8e\n", s.energy, s.virial[0], s.virial[1], s.f[step][0]);
  }
}
