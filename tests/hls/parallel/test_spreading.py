"""Irregular loads that take both ports of a shared array in turn."""

import numpy as np
import pytest
from hls.parallel.test_team import technology_of
from system import rig

from a3d.abi.interface import Interface
from a3d.hls import engine
from a3d.hls.design import Infeasible
from a3d.hls.directives import Directives

ROWS, ROOM = 200, 2000
SOURCE = f"""#include "a3d_kernel.h"
using a3d::at;
extern "C" void sparse(
    const int &rows, const int start[{ROWS + 1}], const int column[{ROOM}], int x[{ROWS}], int y[{ROWS}]) {{
  R: for (int r = 0; r < rows; r++) {{
    int sum = 0;
    K: for (int k = start[at(r, {ROWS + 1})]; k < start[at(r + 1, {ROWS + 1})]; k++)
      sum += (k & 7) * x[at(column[at(k, {ROOM})], {ROWS})];
    y[at(r, {ROWS})] = sum;
  }}
  I: for (int i = 0; i < rows; i++) x[at(i, {ROWS})] -= y[at(i, {ROWS})];
}}
"""
INNER = {"parallel": ["R", "I"], "pipeline": {"K": "min", "I": "min"}, "spread": ["R"]}
THREADED = INNER | {"pipeline": {"R": "min", "K": "min", "I": "min"}, "threads": {"R": 31}}


def call(rows):
    draw = np.random.default_rng(rows)
    return {
        "rows": np.array([rows]),
        "start": np.cumsum(draw.integers(0, 9, ROWS + 1)),
        "column": draw.integers(0, ROWS, ROOM),
        "x": draw.integers(-999, 999, ROWS),
        "y": np.zeros(ROWS, int),
    }


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    ports = [rig.port("rows", "int32"), rig.port("start", "int32", "in", ROWS + 1)]
    ports += [rig.port("column", "int32", "in", ROOM)]
    ports += [rig.port(name, "int32", "inout", ROWS) for name in ("x", "y")]
    folder = tmp_path_factory.mktemp("kernels") / "sparse"
    calls = [call(rows) for rows in (ROWS, 0, 1, 37)]
    return rig.analysed(folder, SOURCE, Interface(top="sparse", ports=ports), calls)


@pytest.mark.parametrize("directives", [INNER, THREADED])
def test_each_network_gets_half_of_the_loads(bench, tmp_path, directives):
    technology = technology_of("ulx3s")
    part = rig.part_of(bench, technology, tmp_path / "design", 3, **directives)
    job = next(job for job in part.design.parallelism.jobs if job.label == "R")
    irregular = [each.requests for each in job.traffic if None in each.strides]
    assert irregular == pytest.approx([2] * 4, rel=0.2)  # A row has four terms.
    card = rig.simulated(technology.board, [part], tmp_path)
    assert rig.statuses(card, bench, A3D_BUS_STALLS="3") == [0] * 4


@pytest.mark.parametrize(("label", "reason"), [("I", "no irregular load"), ("K", "no core takes")])
def test_a_loop_that_cannot_be_spread_says_why(bench, label, reason):
    with pytest.raises(Infeasible, match=reason):
        engine.lower_modules(bench.folder / "analysis", Directives(**INNER | {"spread": [label]}))
