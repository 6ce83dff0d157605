"""Cores that go down the columns of a stencil, and keep the rows above in registers."""

import numpy as np
import pytest
from hls.parallel.test_team import technology_of
from system import rig

from a3d.abi.interface import Interface, Status
from a3d.hls import engine
from a3d.hls.design import Infeasible
from a3d.hls.directives import Directives

ROOM = 4000
SOURCE = """#include "a3d_kernel.h"
using a3d::at;
extern "C" void stencils(
    const int &rows, const int &side, const int &shift, const int &used, int grid[ROOM], int &total) {
  a3d::require(used <= ROOM && side < 50 && rows < 50, a3d::INDEX);
  Y: for (int y = 1; y < rows - 1; y++)
    X: for (int x = 1; x < side - 1; x++) {
      int here = y * side + x;
      int column = grid[at(here - side, used)] - 3 * grid[at(here, used)] + 5 * grid[at(here + side, used)];
      grid[at(shift + here, used)] = column ^ grid[at(here - 1, used)] ^ (grid[at(here - side - 1, used)] + y);
    }
  int sum = 0;
  UP: for (int y = rows - 1; y >= 1; y--)
    ACROSS: for (int x = 0; x < side; x++) {
      int step = grid[at(shift + y * side + x, used)] - 2 * grid[at(shift + (y - 1) * side + x, used)];
      sum += step;
      if (step & 4) grid[at(y * side + x, used)] = step;
    }
  total = sum;
  SOME: for (int y = 1; y < rows; y++)
    if (y % 3)
      ROW: for (int x = 0; x < side; x++)
        grid[at(shift + y * side + x, used)] = grid[at(y * side + x, used)] - grid[at((y - 1) * side + x, used)];
  EACH: for (int y = 0; y < rows; y++)
    ALONE: for (int x = 0; x < side; x++) grid[at(y * side + x, used)] += x;
}
""".replace("ROOM", str(ROOM))
SLIDING = {
    "parallel": ["Y", "X", "UP", "ACROSS"],
    "pipeline": {"Y": "min", "UP": "min"},
    "slide": ["Y", "UP"],
}


def call(rows, side, missing=0, shift=None):
    """The array ends with the last element that the loops touch."""
    shift = rows * side if shift is None else shift
    sizes = {"rows": rows, "side": side, "shift": shift, "used": 2 * rows * side - missing}
    grid = np.random.default_rng(side).integers(-1000, 1000, ROOM)
    return {name: np.array([size]) for name, size in sizes.items()} | {
        "grid": grid,
        "total": np.array([0]),
    }


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    ports = [rig.port(name, "int32") for name in ("rows", "side", "shift", "used")]
    ports += [rig.port("grid", "int32", "inout", ROOM), rig.port("total", "int32", "out")]
    shapes = [(43, 41), (0, 0), (2, 5), (3, 3), (3, 17), (9, 2), (4, 4), (12, 7)]
    calls = [call(*shape) for shape in shapes] + [call(9, 9, missing=1), call(9, 9, shift=0)]
    folder = tmp_path_factory.mktemp("kernels") / "stencils"
    return rig.analysed(folder, SOURCE, Interface(top="stencils", ports=ports), calls)


def test_each_column_of_a_stencil_takes_one_load(bench):
    _, (worker, _) = engine.lower_modules(bench.folder / "analysis", Directives(**SLIDING))
    loads = [
        node for node in worker.operations() if node.op == "load" and node.array.name == "grid"
    ]
    assert len(loads) == 2 + 1


def test_sliding_on_a_card_is_right_for_any_shape_of_grid(bench, tmp_path):
    technology = technology_of("ulx3s")
    part = rig.part_of(bench, technology, tmp_path / "design", 3, **SLIDING)
    card = rig.simulated(technology.board, [part], tmp_path)
    statuses = rig.statuses(card, bench, A3D_BUS_STALLS="3")
    assert statuses == [0] * 8 + [Status.INDEX, Status.DEPENDENCE]


@pytest.mark.parametrize(
    ("directives", "reason"),
    [
        ({"parallel": ["SOME", "ROW"], "slide": ["SOME"]}, "it may skip a row"),
        ({"parallel": ["EACH", "ALONE"], "slide": ["EACH"]}, "no row reads what"),
        ({"parallel": ["Y"], "slide": ["Y"]}, "the loop inside it is not parallel"),
        (SLIDING | {"slide": ["X"]}, "not the outer of two"),
        (SLIDING | {"unroll": {"X": 2}}, "both slide and be unrolled"),
        (SLIDING | {"threads": {"Y": 4}}, "both slide and have threads"),
    ],
)
def test_a_nest_that_cannot_slide_says_why(bench, directives, reason):
    with pytest.raises(Infeasible, match=reason):
        engine.lower_modules(bench.folder / "analysis", Directives(**directives))
