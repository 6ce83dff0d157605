"""Our `fma`, which is made of operations that round, against the C library's."""

import subprocess

from a3d.extraction.deps import library

DRIVER = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "math.c"

/* Few bits that lie far apart make the ties at which rounding twice goes wrong. */
static double draw(int digits) {
  double value = 1;
  for (int bits = rand() % 4; bits--;) value += ldexp(rand() % 2 ? 1 : -1, -1 - rand() % (digits - 1));
  if (rand() % 4 == 0) value = drand48();
  return (rand() % 64 ? ldexp(value, rand() % (2 * digits) - digits) : 0) * (rand() % 2 ? 1 : -1);
}

int main(void) {
  long wrong = 0, naive = 0, naive_single = 0;
  for (int n = 0; n < 2000000; n++) {
    double x = draw(53), y = draw(53), z = n % 3 ? draw(53) : -x * y;
    double ours = a3d_fma(x, y, z), theirs = fma(x, y, z);
    wrong += memcmp(&ours, &theirs, sizeof ours) != 0;
    Rounded product = two_product(x, y), high = two_sum(z, product.value);
    naive += high.value + (high.error + product.error) != theirs;

    float a = draw(24), b = draw(24), c = draw(24), single = a3d_fmaf(a, b, c), expected = fmaf(a, b, c);
    wrong += memcmp(&single, &expected, sizeof single) != 0;
    naive_single += (float)((double)a * b + c) != expected;
  }
  printf("%ld %ld %ld\n", wrong, naive, naive_single);
}
"""


def test_every_bit_agrees_also_where_a_second_rounding_would_differ(tmp_path):
    (tmp_path / "main.c").write_text(DRIVER)
    flags = ["-O1", "-ffp-contract=off", f"-I{library.NATIVE}"]
    subprocess.run(["clang", *flags, "main.c", "-lm", "-o", "app"], cwd=tmp_path, check=True)
    wrong, *hard_cases = map(int, subprocess.check_output([tmp_path / "app"]).split())
    assert wrong == 0
    assert min(hard_cases) > 0
