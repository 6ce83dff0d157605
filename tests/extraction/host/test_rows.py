"""The rows behind a table of pointers are taken as one array where they lie as one."""

from pathlib import Path

from a3d.abi import library
from a3d.extraction.host.hostcode import NATIVE
from a3d.support import process


def test_joined_rows_give_the_same_ports_and_results(tmp_path):
    sources = [Path(__file__).with_name("rows.cpp"), NATIVE / "walk.cpp", NATIVE / "offload.cpp"]
    sources.append(NATIVE / "blocks.cpp")
    includes = [f"-I{NATIVE}", f"-I{library.NATIVE}"]
    process.run([*library.COMPILER, *includes, *sources, "-o", tmp_path / "rows"])
    packed, joined, refused, segments = map(int, process.run([tmp_path / "rows"]).stdout.split())
    assert packed > joined > 500
    assert refused > 100
    assert segments == 5  # the frame, two tables and their rows
