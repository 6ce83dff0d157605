"""Board files, and the settings that name them."""

import codecs
from pathlib import Path
from typing import get_args

import pytest

from a3d.flow.config.layers import checked
from a3d.support.errors import A3dError
from a3d.technology.board import BUNDLED, load_board
from a3d.technology.model import of_board
from a3d.technology.resources import Resources
from a3d.technology.settings import BundledBoard, TechnologySettings

TEXT = (BUNDLED / "kv260.yaml").read_text()


def own_board(folder, old="", new=""):
    assert old in TEXT
    (folder / "my board.yaml").write_text(TEXT.replace(old, new))
    return load_board(folder / "my board.yaml")


def test_every_bundled_board_is_named_and_leaves_room_to_route():
    assert {file.stem for file in BUNDLED.iterdir()} == set(get_args(BundledBoard))
    for name in get_args(BundledBoard):
        board = load_board(name)
        shares = board.budget.shares_of(board.resources)
        assert board.name == name
        assert 0.69 < shares.pop("luts") <= 0.7
        assert all(0.79 < share <= 0.8 for share in shares.values())


def test_a_misfit_names_each_resource():
    board = load_board("ulx3s")
    assert not board.misfit(board.budget)
    reason = board.misfit(Resources(luts=10, dsps=200, ultra_rams=1))
    assert "200 DSP blocks, where ulx3s allows 121" in reason
    assert "1 URAMs, where ulx3s allows 0" in reason
    assert "LUTs" not in reason


def test_a_family_that_no_open_tool_times_gets_at_most_200_mhz(tmp_path):
    board = own_board(tmp_path, "mhz: 200", "mhz: 450")
    assert of_board(board, TechnologySettings()).period(0) == 5


def test_a_file_as_windows_saves_it(tmp_path):
    text = TEXT.replace("gb_s: 16.3", "gb_s: 1.63e1").replace("\n", "\r\n")
    (tmp_path / "board.yaml").write_bytes(codecs.BOM_UTF8 + text.encode())
    assert load_board(tmp_path / "board.yaml") == load_board("kv260")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dsps:", "dsp:", "unknown key `resources.dsp`; did you mean `dsps`"),
        ("bus_bits: 128", "bus_bits: 32", "`memory.bus_bits`"),
        ("family: xcup", "family: ecp5", "the family ecp5 has no URAM"),
        ("launch_us: 50", "launch_us: 50\n  in_gb_s: 1", "both of `in_gb_s` and `out_gb_s`"),
        ("part: xck26-sfvc784-2LV-c", "part: '[exec rm]'", "`part`"),
        ("format: 1", "format: 2", "`format`"),
        ("  source: Assumed.\n", "", "`clock.source` is missing"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, old, new, message):
    with pytest.raises(A3dError, match=message):
        own_board(tmp_path, old, new)


def test_a_target_is_a_name_or_a_path(tmp_path):
    (tmp_path / "mine.yaml").touch()
    assert checked({"target": "u250"}, Path(), "") == {"target": {"board": "u250"}}
    given = checked({"target": "mine.yaml", "target.headroom": "2"}, tmp_path, "")
    assert given == {"target": {"board": tmp_path / "mine.yaml", "headroom": 2}}
    assert checked({"target": "null"}, Path(), "") == {"target": {"board": None}}
    with pytest.raises(A3dError, match=r"`u205` is not a board .*did you mean `u250`"):
        checked({"target": "u205"}, Path(), "")
    with pytest.raises(A3dError, match=r"there is no file .*other\.yaml"):
        checked({"target": "other.yaml"}, tmp_path, "")


def test_a_target_excludes_a_technology():
    with pytest.raises(A3dError, match=r"target and technology\.fpga are both set"):
        of_board(load_board("u250"), TechnologySettings(fpga="ecp5"))
