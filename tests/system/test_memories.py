"""Memory allocation, and the choice of designs for a card."""

import random

import pytest
from system import rig

from a3d.dse.on_board import Setting, board_figures
from a3d.hls.design import Design, Infeasible, Memory, RamPort
from a3d.hls.directives import Directives
from a3d.hls.kernel_info import KernelInfo
from a3d.support.errors import A3dError, Refusal
from a3d.system.assembly import Part
from a3d.system.memories import Tenant, allocate
from a3d.system.selection import choose_system
from a3d.system.shell.clock_enable import with_clock_enable
from a3d.system.timing import Demand, predict
from a3d.technology.board import load_board
from a3d.technology.resources import Resources

NOTHING = KernelInfo(top="top", largest_call="0", loops=[], arrays=[])


def array(name, depth, bits=32, banks=1, lanes=1):
    ports = [RamPort(bank=bank, port=0, reads=True, writes=False) for bank in range(banks)]
    return Memory(
        name=name,
        local=False,
        depth=depth,
        bits=bits * lanes,
        banks=banks,
        lanes=lanes,
        ports=ports,
    )


def design(*memories):
    return Design(
        top="top",
        verilog=[],
        directives=Directives(),
        cycles=1,
        clock_ns=5,
        area=1,
        scalars=[],
        memories=list(memories),
    )


def cached(board, memories, streamed):
    allocation = allocate(board, [Tenant(design(*memories), Resources(), streamed)])
    assert not board.misfit(allocation.resources)
    return {each.name for each in allocation.arrays[0] if each.is_cached}


def test_streams_leave_the_chip_before_scattered_arrays():
    board = load_board("ulx3s")
    memories = [array("table", 45_000), array("stream", 40_000), array("small", 500)]
    assert cached(board, memories, {"stream", "small"}) == {"stream"}
    assert cached(board, memories, set()) == {"table"}
    assert cached(load_board("kv260"), memories, set()) == set()


@pytest.mark.parametrize("seed", range(40))
def test_the_rams_hold_what_they_must(seed):
    chance = random.Random(seed)
    board = load_board(chance.choice(["ulx3s", "kv260", "u250"]))
    memories = [
        array(
            f"a{n}",
            depth=int(10 ** chance.uniform(0.5, 7.5)),
            bits=chance.randint(1, 64),
            banks=chance.choice([1, 1, 2, 4]),
            lanes=chance.choice([1, 1, 2, 8]),
        )
        for n in range(chance.randint(1, 4))
    ]
    allocation = allocate(board, [Tenant(design(*memories), Resources(), set())])
    block_bits = {"block_rams": 18432 if board.family == "ecp5" else 36864, "ultra_rams": 294912}
    for plan in allocation.arrays[0]:
        memory, used = plan.memory, plan.resources.amounts()
        assert plan.is_cached or plan.rows * plan.parts >= memory.words
        room = used["registers"] + sum(bits * used[kind] for kind, bits in block_bits.items())
        assert room >= plan.rows * plan.parts * memory.banks * memory.bits
        assert plan.stride_bytes <= board.memory.bus_bits // 8
    # With few arrays, caches leave room for any sizes on the larger boards.
    assert board.name == "ulx3s" or not board.misfit(allocation.resources)


def figures_on(board, made):
    setting = Setting(board, NOTHING, Demand(calls=1, mean_work=1, most_work=1, elements={}), 1)
    return board_figures(setting, made, (Resources(), Resources()), 4, 1)


def test_a_design_that_does_not_fit_is_infeasible():
    many = design(*(array(f"a{n}", 2000, bits=64) for n in range(20)))
    with pytest.raises(Infeasible, match="160 block RAMs, where ulx3s allows 157"):
        figures_on(load_board("ulx3s"), many)


def test_rams_count_in_the_ranking():
    board = load_board("u250")
    small, large = (figures_on(board, design(array("a", depth))) for depth in (1000, 100_000))
    assert large.cost - large.area > 10 * (small.cost - small.area) > 0


def test_kernels_share_the_budget_by_what_they_gain(spin):
    def part(kernel, luts, cycles):
        logic = Resources(luts=luts)
        return Part(
            kernel, f"{luts}", spin.folder, design(), spin.interface, NOTHING, logic, 10, cycles
        )

    def chosen(calls, options):
        demands = {
            kernel: Demand(calls=count, mean_work=1, most_work=1, elements={})
            for kernel, count in calls.items()
        }
        system = choose_system(load_board("ulx3s"), options, demands)
        return [core.design_id for core in system.cores]

    options = [[part(kernel, 40_000, 1000), part(kernel, 5000, 90_000)] for kernel in "ab"]
    assert chosen({"a": 100, "b": 1}, options) == ["40000", "5000"]
    assert chosen({"a": 1, "b": 100}, options) == ["5000", "40000"]
    with pytest.raises(A3dError, match=r"do not fit the card together: it needs [\d,]+ LUTs"):
        chosen({"a": 1, "b": 1}, [each[:1] for each in options])


def test_the_time_model_follows_the_simulation_of_caches(pair, mix):
    """The call scatters at random, which is what the model assumes of any irregular access."""
    pair.take_traffic()
    rig.statuses(pair, mix, slice(4, 5))
    elements = {name: values.size for name, values in mix.images[4].items()}
    demand = Demand(
        calls=1,
        mean_work=3000 / 40_003,
        most_work=1,
        elements=elements | {"scratch": elements["sums"]},
    )
    predicted = predict(pair.system, pair.system.cores[0], mix.info, demand).cycles_per_call
    assert 0.7 < predicted / pair.take_traffic().cycles < 1.4


def test_a_clock_that_cannot_be_stalled_is_refused():
    text = "// clk\nmodule m(input wire clk);\n  always @(negedge clk) q <= d;\nendmodule\n"
    with pytest.raises(Refusal, match=r"m\.v:3: the shell cannot stall .*`negedge`"):
        with_clock_enable(text, "m.v")
