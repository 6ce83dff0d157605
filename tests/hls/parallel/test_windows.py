"""A core that takes several iterations of a stencil at once, with one array read and written."""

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
extern "C" void stencils(const int &side, const int &shift, const int &used, int grid[ROOM]) {
  a3d::require(used <= ROOM && side < 50, a3d::INDEX);
  Y: for (int y = 1; y < side - 1; y++)
    X: for (int x = 1; x < side - 1; x++) {
      int here = y * side + x, row = grid[at(here - 1, used)] - 3 * grid[at(here, used)] + 5 * grid[at(here + 1, used)];
      grid[at(shift + here, used)] = row ^ grid[at(here - side, used)] ^ x;
    }
  LINE: for (int i = 2; i < side * side - 2; i++)
    grid[at(i, used)] = grid[at(shift + i - 2, used)] - 3 * grid[at(shift + i, used)] + grid[at(shift + i + 2, used)];
}
""".replace("ROOM", str(ROOM))
WINDOWS = {
    "parallel": ["Y", "X", "LINE"],
    "pipeline": {"Y": "min", "LINE": "min"},
    "unroll": {"X": 3, "LINE": 5},
}


def call(side, missing=0):
    """The arrays end with the last element that the loops touch."""
    used = 2 * side * side - missing
    sizes = {"side": side, "shift": side * side, "used": used}
    grid = np.random.default_rng(side).integers(-1000, 1000, ROOM)
    return {name: np.array([size]) for name, size in sizes.items()} | {"grid": grid}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    ports = [rig.port(name, "int32") for name in ("side", "shift", "used")]
    interface = Interface(top="stencils", ports=[*ports, rig.port("grid", "int32", "inout", ROOM)])
    calls = [*map(call, (43, 0, 3, 4, 5, 12, 17)), call(9, missing=1)]
    folder = tmp_path_factory.mktemp("kernels") / "stencils"
    return rig.analysed(folder, SOURCE, interface, calls, for_card=True)


def test_neighbouring_iterations_share_their_loads(bench):
    _, (worker, _) = engine.lower_modules(bench.folder / "analysis", Directives(**WINDOWS))
    loads = [
        node for node in worker.operations() if node.op == "load" and node.array.name == "grid"
    ]
    assert len(loads) == (5 + 3) + 9


def test_windows_on_a_card_are_right_for_any_length_of_row(bench, tmp_path):
    technology = technology_of("ulx3s")
    part = rig.part_of(bench, technology, tmp_path / "design", 3, **WINDOWS)
    card = rig.simulated(technology.board, [part], tmp_path)
    assert rig.statuses(card, bench, A3D_BUS_STALLS="3") == [0] * 7 + [Status.INDEX]


def test_a_window_may_be_no_wider_than_the_stencil(bench):
    with pytest.raises(Infeasible, match="no stencil of it is that wide"):
        engine.lower_modules(
            bench.folder / "analysis", Directives(**WINDOWS | {"unroll": {"X": 5}})
        )
