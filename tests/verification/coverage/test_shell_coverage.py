"""The kept calls on a design's shell. tests/flow/test_amd_card.py has the stage in a whole run."""

import shutil

import numpy as np
import pytest
from hls.bench import write_kernel
from system import rig

from a3d.abi.image import read_image
from a3d.abi.interface import Interface
from a3d.support.errors import CheckFailed
from a3d.system.shell import generate
from a3d.technology.board import load_board
from a3d.technology.model import of_board
from a3d.technology.settings import TechnologySettings
from a3d.verification.coverage.accelerator.calls import GeneratedCall, PortChange, Ports
from a3d.verification.coverage.accelerator.comparison import CallComparer
from a3d.verification.coverage.accelerator.export import export_calls, image_of
from a3d.verification.coverage.accelerator.reference import ObservedKernel, build_reference
from a3d.verification.coverage.accelerator.stage import Campaign
from a3d.verification.coverage.model import Coverage
from a3d.verification.coverage.settings import CoverageSettings

PICK = """
#include "a3d_kernel.h"
extern "C" void pick(const int &n, const int &at, const int32_t in[1000], int32_t out[1000]) {
  __builtin_memcpy(out, in + 1, 4 * n);
  out[0] = in[at];
}
"""


def test_a_record_from_before_the_shell_opens(tmp_path):
    file = tmp_path / "coverage.json"
    file.write_text('{"format": 1, "top": "t", "tallies": {"line": {"hit": 1, "total": 2}}}')
    assert (Coverage.load(file).shares, Coverage.load(file).shell) == ({"line": 0.5}, None)


def test_a_call_is_cut_to_what_it_needs_even_if_memcpy_reads_that(tmp_path):
    arrays = [rig.port("in", "int32", depth=1000), rig.port("out", "int32", "out", 1000)]
    scalars = [rig.port("n", "int32"), rig.port("at", "int32")]
    interface = Interface(top="pick", ports=scalars + arrays)
    library = build_reference(write_kernel(tmp_path, PICK), "pick", tmp_path)
    recorded = {"n": [0], "at": [0], "in": range(1, 1001), "out": [0]}
    image = {name: np.array(values, np.int32) for name, values in recorded.items()}
    comparer = CallComparer(ObservedKernel(library, Ports(interface)), None, {"call": image})
    calls = [
        GeneratedCall("call", (PortChange(port, np.array([0]), np.array([40])),)) for port in (1, 0)
    ]
    export_calls(comparer, calls, tmp_path, tmp_path)

    loaded, copied = (
        read_image(image_of(tmp_path, number).with_suffix(".out"), interface) for number in (0, 1)
    )
    assert (loaded["in"].size, loaded["out"].tolist()) == (41, [41])
    assert 41 <= copied["in"].size < 100
    assert copied["out"][:41].tolist() == [1, *range(3, 42), 0]


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """rig.py's `mix`, after a short search, and the board on which it has caches."""
    folder = tmp_path_factory.mktemp("a kernel")
    bench = rig.mix_bench(folder / "numerics")
    bench.interface.save(bench.folder / "interface.json")
    for longest in bench.folder.glob("calls/000005.*"):
        longest.unlink()
    board = load_board("ulx3s")
    part = rig.part_of(bench, of_board(board, TechnologySettings()), folder / "design")
    settings = CoverageSettings(seeds=[1], calls=200, cycles=50_000)
    for name in ("out", "scratch"):
        (folder / name).mkdir()
    campaign = Campaign(part.folder, bench.folder, settings, folder / "out", folder / "scratch")
    campaign.holes.prove = lambda hits: None
    campaign.run()
    return campaign, board, part


def in_shell(searched):
    campaign, board, part = searched
    for earlier in ("calls", "shell"):
        shutil.rmtree(campaign.scratch / earlier, ignore_errors=True)
    return campaign.try_in_shell(board, part)


@pytest.mark.slow
def test_caches_are_covered(searched):
    coverage = in_shell(searched)
    print(coverage.describe(), coverage.notes)
    assert "a3d_cache.v" in {hole.file for hole in coverage.holes}
    assert coverage.shares["line"] >= 0.95
    assert coverage.shares["branch"] >= 0.85


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "before", "after", "message"),
    [
        ("a3d_dma.v", " || (bvalid && bresp[1])", "", "on test|with an error on burst"),
        ("a3d_sequencer.v", "late || cycles == patience", "1'b0", "with a watchdog of 1 cycles"),
        ("a3d_control.v", "start  <= restart", "start <= 0", "it restarts by itself"),
    ],
)
def test_a_faulty_shell_fails(searched, monkeypatch, tmp_path, file, before, after, message):
    faulty = shutil.copytree(generate.VERILOG, tmp_path / "verilog")
    assert before in (faulty / file).read_text()
    (faulty / file).write_text((faulty / file).read_text().replace(before, after))
    monkeypatch.setattr(generate, "VERILOG", faulty)
    with pytest.raises(CheckFailed, match=f"(?s)fails in its shell: .*({message})"):
        in_shell(searched)
