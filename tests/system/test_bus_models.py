"""Self-tests pass against cocotbext-axi's bus models, and wrong ones do not."""

import json
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from system import rig

from a3d.support import process
from a3d.system.assembly import assemble
from a3d.system.model import TOP
from a3d.system.selftest import write_selftests
from a3d.system.shell.generate import write_rtl
from a3d.technology import yosys
from a3d.technology.board import load_board

SCRIPT = Path(__file__).parent / "bus_models/run.py"


def write_package(bench, part, bits, caches, folder):
    """Its self-test is the bench's first call."""
    board = load_board("u250")
    board.memory.bus_bits = bits
    if caches:
        board.resources.block_rams = board.resources.ultra_rams = 1
    folder.mkdir()
    system = write_rtl(assemble(board, [part]), [part.folder], folder / "rtl")
    assert any(array.is_cached for array in system.cores[0].arrays) == caches
    cycles = defaultdict(lambda: 1, {"000000": 0})
    write_selftests(system, {part.kernel: bench.folder / "calls"}, {part.kernel: cycles}, folder)
    (folder / "package.json").write_text(json.dumps({"top": TOP}))
    return folder


def run_script(package):
    return process.run([sys.executable, SCRIPT, "--cycles=200000", package], check=False)


@pytest.fixture(scope="module")
def mix_part(mix, ecp5, tmp_path_factory):
    pipelines = dict.fromkeys(["COPY", "SCATTER", "SUM"], "min")
    folder = tmp_path_factory.mktemp("designs") / "mix"
    return rig.part_of(mix, ecp5, folder, goal="latency", pipeline=pipelines)


@pytest.mark.ci
@pytest.mark.parametrize("bits", [64, 512])
@pytest.mark.parametrize("caches", [False, True])
def test_a_selftest_passes(mix, mix_part, tmp_path, bits, caches):
    done = run_script(write_package(mix, mix_part, bits, caches, tmp_path / "a package"))
    assert done.status == 0, done.tail(50)
    # The four arrays straddle, and so does the header once it has a slot for the scratch array.
    assert done.stdout.endswith(f"on 10 channels, {4 + caches} buffers across 4 KB\n")


@pytest.mark.ci
def test_several_workers_pass_without_their_proxies_and_yosys_reads_them(mix, ecp5, tmp_path):
    pipelines = dict.fromkeys(["COPY", "SCATTER", "SUM"], "min")
    part = rig.part_of(mix, ecp5, tmp_path / "mix", 3, parallel=["COPY", "SUM"], pipeline=pipelines)
    package = write_package(mix, part, 512, False, tmp_path / "a package")
    done = run_script(package)
    assert done.status == 0, done.tail(50)
    files = " ".join(sorted(file.name for file in (package / "rtl").iterdir()))
    steps = [f"read_verilog -sv -defer {files}", f"hierarchy -check -top {TOP}", "proc"]
    yosys.run_steps(package / "rtl", steps, "reading the system", 600)


def test_a_wrong_byte_a_stray_write_and_a_wrong_register_fail(spin, spin_part, tmp_path):
    package = write_package(spin, spin_part, 64, False, tmp_path / "a package")
    test = json.loads((package / "selftest.json").read_text())
    table, receipt = test["expect_memory"]
    faults = {
        "of selftest/in0.bin is": {
            "expect_memory": [table | {"file": "selftest/in0.bin"}, receipt]
        },
        "a stray write": {"expect_memory": [receipt]},
        "register 0x30 holds 0x0, not 0x1": {"expect_registers": [[0x30, 1]]},
    }
    for number, change in enumerate(faults.values(), 1):
        (package / f"selftest-{number}.json").write_text(json.dumps(test | change))

    done = run_script(package)
    right, *wrong = done.stdout.split("\nFAIL ")
    assert done.status == 1
    assert right.startswith("PASS")
    for message, printed in zip(faults, wrong, strict=True):
        assert message in printed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param("has_room = !wvalid || wready", "has_room = 1", id="ignores stalls"),
        pytest.param("= ~next_beat[IN_BURST-1:0]", "= '1", id="crosses 4 KB"),
    ],
)
def test_a_faulty_shell_fails(mix, mix_part, tmp_path, before, after):
    package = write_package(mix, mix_part, 512, False, tmp_path / "a package")
    dma = package / "rtl/a3d_dma.v"
    assert before in dma.read_text()
    dma.write_text(dma.read_text().replace(before, after))
    done = run_script(package)
    assert done.status == 1
    assert done.stdout.startswith(f"FAIL {package / 'selftest.json'}")
