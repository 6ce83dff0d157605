"""What has not changed is not sent again, and whatever has changed is."""

from pathlib import Path

import pytest

from a3d.abi import library
from a3d.support import process
from a3d.system.driver import tables

HEADER, CHUNK = 128, 4096
WHOLE = HEADER + 448 + 200_000 + 10_048


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    out = tmp_path_factory.mktemp("driver") / "residency"
    sources = [Path(__file__).with_name("residency.cpp"), tables.NATIVE / "card.cpp"]
    flags = ["-O1", f"-I{tables.NATIVE}", f"-I{library.NATIVE}"]
    process.run([*library.COMPILER, *flags, *sources, "-o", out])
    return out


def test_only_changes_cross_the_link(program):
    lines = map(str.split, process.run([program, "traffic"]).stdout.splitlines())
    sent = {name: (int(transfers), int(size)) for name, transfers, size in lines}
    assert sent == {
        "first": (1, WHOLE),
        "again": (1, HEADER),
        "one_change": (2, HEADER + CHUNK),
        "near_changes": (2, HEADER + 3 * CHUNK),
        "far_changes": (3, HEADER + 2 * CHUNK),
        "in_turns": (1, HEADER),
        "after_failure": (1, WHOLE),
    }


def test_a_large_call_is_sent_while_the_rest_is_gathered_and_no_byte_twice(program):
    printed = process.run([program], env={"LARGE": "1"}).stdout.split()
    first_begun, first_sent, next_begun, next_sent = map(int, printed)
    assert first_sent == HEADER + 448 + 6_000_064 + 2_400_064
    assert next_sent == HEADER + 448 + 6_000_064
    assert min(first_begun, next_begun) >= 2


@pytest.mark.parametrize("seed", ["1", "2"])
def test_results_stay_right_through_changes_failures_and_forks(program, seed):
    clean, too_large, kept = map(int, process.run([program, "random", seed]).stdout.split())
    assert clean > 500
    assert too_large
    assert kept


def test_a_steady_array_stays_on_the_chip_until_it_changes_or_the_card_has_another_user(program):
    kept = [int(word) // 200_000 for word in process.run([program]).stdout.split()]
    assert kept == [0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0]
