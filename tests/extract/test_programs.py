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
