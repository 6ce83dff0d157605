"""The rows behind a table of pointers are taken as one array where they lie as one."""

from pathlib import Path

from a3d.abi import library
from a3d.extraction.host.hostcode import NATIVE
from a3d.support import process


def counts_printed_by(name, folder):
    sources = [NATIVE / each for each in ("walk.cpp", "offload.cpp", "blocks.cpp")]
    includes = [f"-I{NATIVE}", f"-I{library.NATIVE}"]
    main = Path(__file__).with_name(f"{name}.cpp")
    process.run([*library.COMPILER, *includes, main, *sources, "-o", folder / name])
    return map(int, process.run([folder / name]).stdout.split())


def test_joined_rows_give_the_same_ports_and_results(tmp_path):
    packed, joined, refused, segments = counts_printed_by("rows", tmp_path)
    assert packed > joined > 500
    assert refused > 100
    assert segments == 5  # the frame, two tables and their rows


def test_rows_that_are_left_in_pieces_give_the_same_ports_and_results(tmp_path):
    read, written = counts_printed_by("pieces", tmp_path)
    assert read > 200
    assert 100 < written <= 150  # only a port that is converted, which is so in half of the calls


def test_a_window_that_was_cut_too_short_is_sent_whole_from_then_on(tmp_path):
    within, beyond, later, outside = [1000, 1], [1000, 9000, 1], [9000, 1], [9000, 0]
    assert list(counts_printed_by("cuts", tmp_path)) == [*within, *beyond, *later, *outside]


def test_pieces_are_written_before_their_block_is_freed(tmp_path):
    is_in_pieces, live_when_written, live_afterwards = counts_printed_by("freed", tmp_path)
    assert is_in_pieces and live_when_written and not live_afterwards
