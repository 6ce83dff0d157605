"""Which loops are found parallel, and a master with its workers, alone and on a card."""

import pytest
from hls.parallel import loops
from system import rig

from a3d.abi.image import write_image
from a3d.abi.interface import Status
from a3d.abi.library import run_library
from a3d.hls import engine
from a3d.hls.design import Infeasible
from a3d.hls.directives import Directives
from a3d.hls.ir.verify import problems
from a3d.system.timing import Demand, predict
from a3d.technology.board import load_board
from a3d.technology.model import of_board
from a3d.technology.settings import TechnologySettings


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return loops.bench_of(tmp_path_factory.mktemp("kernels") / "kinds")


def technology_of(board):
    return of_board(load_board(board), TechnologySettings())


def test_the_analysis_tells_parallel_loops_from_serial_ones(bench):
    found = {loop.label: loop for loop in bench.info.loops}
    parallel = {label for label, loop in found.items() if loop.parallel}
    assert parallel == set(loops.PLAIN["parallel"]) - {"X", "COLUMNS"}
    assert [label for label, loop in found.items() if loop.collapsible] == ["Y", "ROWS"]
    assert "end early" in found["SEARCH"].serial_because
    assert "elements of their own" in found["SCATTER"].serial_because
    assert "elements of their own" in found["PREFIX"].serial_because
    assert "too short" in found["ROW"].serial_because


@pytest.mark.parametrize("directives", [loops.PLAIN, loops.THREADED], ids=["plain", "threaded"])
def test_a_master_with_one_worker_is_right(bench, directives):
    technology = technology_of("u250")
    given = Directives(clock_ns=technology.ram_cycle_ns, **directives)
    for kernel, _ in engine.lower_modules(bench.folder / "analysis", given):
        assert not problems(kernel)
    design, _ = bench.check_verilog(given, technology)
    assert set(design.parallelism.shared) >= {"between", "grid", "out"}


@pytest.mark.parametrize(
    ("board", "workers", "directives"),
    [("ulx3s", 2, loops.PLAIN), pytest.param("u250", 19, loops.THREADED, marks=pytest.mark.ci)],
    ids=["two", "nineteen"],
)
def test_workers_on_a_card_are_right_or_say_why_not(bench, board, workers, directives, tmp_path):
    technology = technology_of(board)
    part = rig.part_of(bench, technology, tmp_path / "design", workers, **directives)
    card = rig.simulated(technology.board, [part], tmp_path)
    assert rig.statuses(card, bench, A3D_BUS_STALLS="3") == [0, 0, Status.INDEX, 0, 0]

    dependent = [tmp_path / f"{number}.in" for number, _ in enumerate(loops.DEPENDENT_CALLS)]
    for path, image in zip(dependent, loops.DEPENDENT_CALLS, strict=True):
        write_image(path, bench.interface, image)
    inputs = [*dependent, bench.inputs[0]]
    outcomes = run_library(card.library("kinds"), bench.interface, inputs, env=card.environment)
    assert [outcome.status for outcome in outcomes] == [Status.DEPENDENCE] * 3 + [0]

    card.take_traffic()
    rig.statuses(card, bench, slice(1))
    elements = {name: values.size for name, values in bench.images[0].items()}
    demand = Demand(calls=1, mean_work=1, most_work=1, elements=elements)
    predicted = predict(card.system, card.system.cores[0], bench.info, demand).cycles_per_call
    assert predicted == pytest.approx(card.take_traffic().cycles, rel=0.1)


@pytest.mark.parametrize(
    ("directives", "reason"),
    [
        ({"parallel": ["SEARCH"]}, "SEARCH cannot run in parallel: it can end early"),
        ({"parallel": ["GATHER", "ROW"]}, "GATHER cannot run in parallel"),
        ({"parallel": ["Y"], "unroll": {"STEP": 2}}, "STEP cannot be unrolled"),
        ({"parallel": ["Y"], "pipeline": {"STEP": "min"}}, "STEP cannot be pipelined"),
        ({"parallel": ["Y"], "threads": {"X": 2}}, "X cannot have threads"),
        ({"parallel": ["Y"], "replicate": ["grid"]}, "grid cannot be replicated"),
        ({"parallel": ["Y"], "interleave": {"grid": 2}}, "the cores share grid"),
        ({"threads": {"Y": 2}}, "need a loop that runs in parallel"),
    ],
)
def test_directives_that_cannot_hold_are_refused(bench, directives, reason):
    with pytest.raises(Infeasible, match=reason):
        engine.lower_modules(bench.folder / "analysis", Directives(**directives))
