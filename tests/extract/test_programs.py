"""Prepared kernels give the original's output, bit for bit, on the recorded input and on others."""

import pytest
from extract.extraction import PROGRAMS, Extraction
from extract.random_kernels import random_program

QUICK = {"structs.c", "pointers.c", "overlap.c", "lists.c", "shapes.cpp"}
NAMES = sorted(path.name for path in PROGRAMS.glob("*.c*"))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in QUICK else [pytest.mark.ci]) for name in NAMES]
)
def test_constructs(tmp_path, name):
    offloaded, fallbacks = Extraction(tmp_path, {name: (PROGRAMS / name).read_text()}).prepare().offloaded(1, 2, 3)
    assert (offloaded > 0, fallbacks) == (True, 0)


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 60))])
def test_random_kernels(tmp_path, seed):
    assert Extraction(tmp_path, {"main.c": random_program(seed)}).prepare().offloaded(1, 2, 3, 4) == (32, 0)


@pytest.mark.slow
def test_the_largest_switch(tmp_path):
    cases = "".join(f"case {n}: x = x * {n + 2} % 1009; break;\n" for n in range(299))
    source = f"""#include "random.h"
int kernel(int x, int which) {{ switch (which) {{ {cases} }} return x; }}
int main(int argc, char **argv) {{ for (int n = 0; n < 300; n++) printf("%d\\n", kernel(atoi(argv[1]), n)); }}
"""
    assert Extraction(tmp_path, {"main.c": source}).prepare().offloaded(2) == (300, 0)
