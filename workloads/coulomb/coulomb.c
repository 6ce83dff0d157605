/* The electrostatic potential in a plane above a droplet of water, by direct Coulomb summation.
 *
 *     ./coulomb MOLECULES POINTS [SEED]
 *
 * Each molecule has the three point charges of the TIP3P model. The map has POINTS x POINTS values.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  float x, y, z; /* in angstroms */
  float charge;  /* in elementary charges */
} Atom;

static const float VOLTS = 14.3996f; /* of one elementary charge at one angstrom */
static const float SPACING = 3.1f;   /* between molecules, at the density of water */

static void potential_map(const Atom *atoms, int count, float *map, int points, float step, float height) {
  for (int row = 0; row < points; row++) {
    for (int column = 0; column < points; column++) {
      float sum = 0;
      for (int a = 0; a < count; a++) {
        float dx = column * step - atoms[a].x, dy = row * step - atoms[a].y, dz = height - atoms[a].z;
        sum += atoms[a].charge / sqrtf(dx * dx + dy * dy + dz * dz);
      }
      map[row * points + column] = VOLTS * sum;
    }
  }
}

static float random_angle(void) { return 6.2831853f * rand() / RAND_MAX; }

/* Molecules on a cubic lattice, each turned at random. Returns the cube's edge. */
static float fill_droplet(Atom *atoms, int molecules) {
  int side = ceil(cbrt(molecules));
  for (int m = 0; m < molecules; m++) {
    Atom oxygen = {SPACING * (m % side), SPACING * (m / side % side), SPACING * (m / side / side), -0.834f};
    float tilt = random_angle(), turn = random_angle();
    atoms[3 * m] = oxygen;
    for (int h = 1; h <= 2; h++) {
      float angle = turn + h * 1.8242f, across = 0.9572f * sinf(angle);
      atoms[3 * m + h] = (Atom){oxygen.x + 0.9572f * cosf(angle), oxygen.y + across * cosf(tilt),
                                oxygen.z + across * sinf(tilt), 0.417f};
    }
  }
  return SPACING * side;
}

int main(int argc, char **argv) {
  int molecules = argc > 2 ? atoi(argv[1]) : 0, points = argc > 2 ? atoi(argv[2]) : 0;
  if (molecules < 1 || points < 1) {
    fprintf(stderr, "usage: %s MOLECULES POINTS [SEED]\n", argv[0]);
    return 2;
  }
  srand(argc > 3 ? atoi(argv[3]) : 1);
  Atom *atoms = malloc(3 * molecules * sizeof *atoms);
  float *map = malloc(points * points * sizeof *map);
  float edge = fill_droplet(atoms, molecules);
  potential_map(atoms, 3 * molecules, map, points, edge / points, edge + 2);

  float least = map[0], most = map[0];
  double total = 0;
  for (int at = 0; at < points * points; at++) {
    least = fminf(least, map[at]);
    most = fmaxf(most, map[at]);
    total += map[at];
  }
  printf("potential from %.9g V to %.9g V, mean %.12g V\n", least, most, total / (points * points));
  free(map);
  free(atoms);
}
