"""The shell and the driver give each kernel's own results, wherever its arrays are kept."""

import random

import pytest
from system import rig

from a3d.abi.interface import Status
from a3d.abi.judge import difference
from a3d.abi.library import run_library
from a3d.support import process
from a3d.technology.board import load_board

MIX_ENDINGS = [0, 0, Status.INDEX, 0, 0, 0]


def cached(card):
    return {array.name for array in card.system.cores[0].arrays if array.is_cached}


def test_two_kernels_share_a_card(pair, mix, spin):
    assert cached(pair) >= {"order", "sums", "scratch"}
    assert rig.statuses(pair, mix) == MIX_ENDINGS
    assert rig.statuses(pair, spin) == [0, 0, 0]


@pytest.mark.parametrize("seed", ["1", "2"])
def test_random_stalls_change_nothing(pair, mix, seed):
    assert rig.statuses(pair, mix, slice(5), A3D_BUS_STALLS=seed) == MIX_ENDINGS[:5]


def test_the_verilog_passes_lint(pair):
    files = sorted((pair.folder.parent / "rtl").glob("*.v"))
    process.run(["verilator", "--lint-only", "--top-module", "a3d_accelerator", *files])


def test_a_call_is_one_launch_and_two_transfers(pair, spin):
    pair.take_traffic()
    rig.statuses(pair, spin, slice(1, 2))
    traffic = pair.take_traffic()
    assert (traffic.launches, traffic.transfers) == (1, 2)
    assert traffic.bytes_to_device == traffic.bytes_from_device == 64 + 128 + 64
    assert 3000 < traffic.cycles < 7000


def test_a_repeated_call_sends_only_what_the_card_has_changed(pair, mix):
    """Its two inputs stay put. Its written arrays go back to what they were."""
    pair.take_traffic()
    rig.statuses(pair, mix, slice(1))
    once = pair.take_traffic().bytes_to_device
    library, twice = pair.library("mix"), mix.inputs[:1] * 2
    first, second = run_library(library, mix.interface, twice, env=pair.environment)
    assert not first.status
    assert not difference(first.image, second.image, mix.interface)
    assert 2 * once - pair.take_traffic().bytes_to_device >= 1001 * (2 + 4)


def test_a_bus_error_at_any_burst_fails_that_call_alone(pair, mix):
    """The errors fall on the header, on loads, fills and write-backs, and on the receipt."""
    failures = 0
    for burst in (1, 2, 3, 10, 30, 60, 90, 150, 200, 260):
        first, *later = rig.statuses(pair, mix, slice(2), A3D_BUS_ERROR=str(burst))
        assert {first, *later} <= {0, Status.BUS_ERROR}
        failures += first == Status.BUS_ERROR
    assert failures >= 8


def test_a_failed_receipt_is_a_bus_error(pair, spin):
    # The bursts are the header's, the table's in, the table's out, and the receipt's.
    endings = [rig.statuses(pair, spin, A3D_BUS_ERROR=str(burst)) for burst in range(1, 5)]
    assert endings == [[Status.BUS_ERROR, 0, 0]] * 4


def test_the_watchdog_ends_a_long_call_and_the_next_is_right(pair, mix, spin):
    assert rig.statuses(pair, spin, A3D_WATCHDOG="1000") == [0, Status.TIMEOUT, 0]
    for cycles in (20, 700, 5003, 11_111):
        first, empty = rig.statuses(pair, mix, slice(2), A3D_WATCHDOG=str(cycles))
        assert first == Status.TIMEOUT
        assert cycles == 20 or not empty


def test_a_card_that_keeps_failing_is_left_alone(pair, mix):
    pair.take_traffic()
    assert rig.statuses(pair, mix, A3D_BUS_ERROR="1+") == [Status.BUS_ERROR] * 6
    assert pair.take_traffic().launches == 3


def test_a_missing_card(pair, spin):
    assert rig.statuses(pair, spin, A3D_SIMULATOR="/nothing.so") == [Status.NO_CARD] * 3


def layouts(seed):
    """A bus, a budget of RAMs, and directives that give the arrays banks and wide words."""
    chance = random.Random(seed)
    board = load_board("u250")
    board.memory.bus_bits = [512, 64, 128, 256][seed % 4]
    if seed // 4 % 2 == seed % 2:
        board.resources.block_rams = board.resources.ultra_rams = 1
    parts = [1, 2, 4, 16]
    directives = {
        "goal": "latency",
        "pipeline": dict.fromkeys(chance.sample(["COPY", "SCATTER", "SUM"], 2), "min"),
        "unroll": {"COPY": chance.choice([1, 2, 4]), "SUM": chance.choice([1, 2, 4])},
        "interleave": {name: chance.choice(parts[:3]) for name in ("sums", "marks", "scratch")},
        "pack": {name: chance.choice(parts) for name in ("small", "order")},
    }
    return board, directives


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 16))]
)
def test_random_layouts(mix, ecp5, tmp_path, seed):
    board, directives = layouts(seed)
    card = rig.simulated(board, [rig.part_of(mix, ecp5, tmp_path / "mix", **directives)], tmp_path)
    assert bool(cached(card)) == (board.resources.block_rams == 1)
    assert rig.statuses(card, mix, A3D_BUS_STALLS=str(seed)) == MIX_ENDINGS


@pytest.mark.slow
def test_steady_inputs_are_loaded_onto_the_chip_only_twice(mix, ecp5, tmp_path):
    card = rig.simulated(load_board("u250"), [rig.part_of(mix, ecp5, tmp_path / "mix")], tmp_path)
    assert not cached(card)
    calls = mix.inputs[5:] * 3 + mix.inputs[:1]
    outcomes = run_library(card.library("mix"), mix.interface, calls, env=card.environment)
    for outcome, expected in zip(outcomes, mix.expected[5:] * 3 + mix.expected[:1], strict=True):
        assert not outcome.status
        assert not difference(expected.image, outcome.image, mix.interface)
    assert card.take_traffic().kept_bytes == 40_003 * (2 + 4)
