"""The master's test of an index at its extremes fails just the calls that the loop's own would."""

import random

import numpy as np
import pytest
from hls.parallel.test_team import technology_of
from system import rig

from a3d.abi.interface import Interface, Status
from a3d.hls import engine
from a3d.hls.directives import Directives

ROOM = 256
NAMES = ("rows", "columns", "start", "down", "across", "used", "wanted")
SOURCE = f"""#include "a3d_kernel.h"
using a3d::at;
extern "C" void corners({", ".join(f"const int &{name}" for name in NAMES)}, const int data[{ROOM}], int &total) {{
  a3d::require(used >= 0 && used <= {ROOM}, a3d::INDEX);
  unsigned sum = 0;
  Y: for (int y = 0; y < rows; y++)
    X: for (int x = columns; x > 0; x--) {{
      sum += data[at(unsigned(start) + unsigned(y) * down + unsigned(x) * across, used)];
      if (wanted) sum += 3 * data[at(y + x + 2, used)];
      if (x < 3) sum += 5 * data[at(7 * x, used)];
    }}
  total = sum;
}}
"""
COLLAPSED = {"parallel": ["Y", "X"], "pipeline": {"Y": "min"}}


def call(seed):
    """Most have their least or their greatest index at the array's very end, or just past it."""
    draw = random.Random(seed)
    rows, columns = (draw.choice([0, 1, 2, 3, 6]) for _ in range(2))
    down, across = (draw.randint(-9, 9) for _ in range(2))
    corners = [y * down + x * across for y in (0, rows - 1) for x in (1, columns)]
    start = draw.choice([-1, 0, 0, 0, 20]) - min(corners)
    used = max(start + max(corners) + draw.choice([0, 1, 1, 1, 30]), 0)
    if seed % 10 == 9:  # The corners alone would be inside, modulo 2 ** 32.
        rows, down = 3, -(2**31)
    values = (rows, columns, start, down, across, used, draw.randint(0, 1))
    given = {name: np.array([value]) for name, value in zip(NAMES, values, strict=True)}
    return given | {"data": np.arange(ROOM) ** 2, "total": np.array([0])}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    ports = [rig.port(name, "int32") for name in NAMES]
    ports += [rig.port("data", "int32", "in", ROOM), rig.port("total", "int32", "out")]
    folder = tmp_path_factory.mktemp("kernels") / "corners"
    calls = [call(seed) for seed in range(200)]
    return rig.analysed(folder, SOURCE, Interface(top="corners", ports=ports), calls)


def test_a_worker_keeps_only_the_check_that_some_iterations_skip(bench):
    _, (worker, _) = engine.lower_modules(bench.folder / "analysis", Directives(**COLLAPSED))
    assert sum(node.op == "check" for node in worker.operations()) == 1


def test_the_same_calls_fail(bench, tmp_path):
    technology = technology_of("ulx3s")
    part = rig.part_of(bench, technology, tmp_path / "design", 2, **COLLAPSED)
    statuses = rig.statuses(rig.simulated(technology.board, [part], tmp_path), bench)
    assert statuses == [outcome.status for outcome in bench.expected]
    assert 40 < statuses.count(Status.INDEX) < 160
