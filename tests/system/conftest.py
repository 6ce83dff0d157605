import pytest
from system import rig

from a3d.technology.board import load_board
from a3d.technology.model import of_board
from a3d.technology.settings import TechnologySettings


@pytest.fixture(scope="session")
def ecp5():
    return of_board(load_board("ulx3s"), TechnologySettings())


@pytest.fixture(scope="session")
def mix(tmp_path_factory):
    return rig.mix_bench(tmp_path_factory.mktemp("kernels") / "mix")


@pytest.fixture(scope="session")
def spin(tmp_path_factory):
    return rig.spin_bench(tmp_path_factory.mktemp("kernels") / "spin")


@pytest.fixture(scope="session")
def pair(mix, spin, ecp5, tmp_path_factory):
    """Both kernels on one simulated ULX3S, where the large arrays are behind caches."""
    folder = tmp_path_factory.mktemp("a card")
    pipelines = dict.fromkeys(["COPY", "SCATTER", "SUM"], "min")
    parts = [
        rig.part_of(mix, ecp5, folder / "mix", goal="latency", pipeline=pipelines),
        rig.part_of(spin, ecp5, folder / "spin"),
    ]
    return rig.simulated(ecp5.board, parts, folder)


@pytest.fixture(scope="session")
def spin_part(spin, ecp5, tmp_path_factory):
    return rig.part_of(spin, ecp5, tmp_path_factory.mktemp("designs") / "spin")
