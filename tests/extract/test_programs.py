"""Prepared kernels give the original's output, bit for bit, on the recorded input and on others."""

import pytest
from extract.extraction import PROGRAMS, Extraction
from extract.random_kernels import random_program
from extract.tangled_kernels import tangled_program

QUICK = {"structs.c", "pointers.c", "overlap.c", "lists.c", "shapes.cpp", "recursion.c", "punning.c"}
NAMES = sorted(path.name for path in PROGRAMS.glob("*.c*"))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in QUICK else [pytest.mark.slow]) for name in NAMES]
)
def test_constructs(tmp_path, name):
    offloaded, fallbacks = Extraction(tmp_path, {name: (PROGRAMS / name).read_text()}).prepare().offloaded(1, 2, 3)
    assert (offloaded > 0, fallbacks) == (True, 0)


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 60))])
def test_random_kernels(tmp_path, seed):
    assert Extraction(tmp_path, {"main.c": random_program(seed)}).prepare().offloaded(1, 2, 3, 4) == (32, 0)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 40))])
def test_random_jumps_calls_and_unions(tmp_path, seed):
    assert Extraction(tmp_path, {"main.c": tangled_program(seed)}).prepare().offloaded(1, 2, 3) == (24, 0)


def test_a_deeper_recursion_falls_back(tmp_path):
    source = """#include "random.h"
static long below(const int *p, int n) { return n ? below(p, n - 1) * 3 % 1009 + p[n % 4] : 0; }
long kernel(const int *p, int n) { return below(p, n); }
int main(int argc, char **argv) { int p[4] = {5, 6, 7, 8}; printf("%ld\\n", kernel(p, atoi(argv[1]) + 2)); }
"""
    assert Extraction(tmp_path, {"main.c": source}).prepare().offloaded(1, 37, 38, 70000) == (2, 2)


@pytest.mark.slow
def test_the_largest_switch(tmp_path):
    cases = "".join(f"case {n}: x = x * {n + 2} % 1009; break;\n" for n in range(299))
    source = f"""#include "random.h"
int kernel(int x, int which) {{ switch (which) {{ {cases} }} return x; }}
int main(int argc, char **argv) {{ for (int n = 0; n < 300; n++) printf("%d\\n", kernel(atoi(argv[1]), n)); }}
"""
    assert Extraction(tmp_path, {"main.c": source}).prepare().offloaded(2) == (300, 0)
