"""One small program for the U250: its shell's coverage, its package on XRT, and Vivado's figures."""

import json
import shutil

import pytest
from flow.driver import ROOT, Flow, command
from system.transports.xclbin import COMPILER, link_options, needs_xrt, noop_device, write_xclbin
from system.vitis.stand_ins import build

from a3d.support import process
from a3d.verification.coverage.model import Coverage

pytestmark = pytest.mark.ci
SETTINGS = [
    f"--set={setting}"
    for setting in (
        *(
            "target=u250",
            "dse.points=1",
            "dse.candidates=1",
            "dse.max_cores=2",
            "coverage.enabled=true",
        ),
        *("coverage.calls=300", "coverage.seeds=[1]", "coverage.faults=0"),
    )
]


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    home = tmp_path_factory.mktemp("a card")
    flow = Flow(shutil.copytree(ROOT / "tests/flow/scramble", home / "app"), home)
    flow.printed = command("a3d", "run", "app", "--cores=1", *SETTINGS, cwd=home).stderr
    command("a3d", "package", "app", "--to", "the package", cwd=home)
    return flow


@pytest.fixture
def package(card, tmp_path):
    return shutil.copytree(card.home / "the package", tmp_path / "my package", symlinks=True)


def test_coverage_reaches_the_shell(card):
    tested = card.kernel["coverage"]
    shell = Coverage.load(card.folder / tested["report"]).shell
    assert tested["shell"] == shell.shares
    assert shell.shares["line"] >= 0.95
    assert shell.shares["branch"] >= 0.9
    assert 0.4 <= shell.shares["toggle"] < 1
    assert {hole.file for hole in shell.holes} >= {"a3d_dma.v", "a3d_cores.v"}
    assert not any("scramble" in hole.file for hole in shell.holes)
    assert "its shell has" in card.printed
    assert shell.describe() in (card.folder / "report.html").read_text()


@needs_xrt
def test_the_application_is_right_on_a_device_that_computes_nothing(card, package, tmp_path):
    process.run(["make", f"CXX={COMPILER}", "CXXFLAGS=-O0"], cwd=package / "driver")
    noop = noop_device(tmp_path / "xrt")

    def message():
        done = process.run([package / "run", "app", "24"], cwd=card.workload, env=noop)
        results = [f"{(37 + n) ^ (0x55 + n)} {(37 * 23 + n) ^ (0x55 + n)}" for n in range(3)]
        assert done.stdout.splitlines()[:3] == results
        (line,) = done.stderr.splitlines()
        return line

    assert "there is no card to run on: cannot read" in message()
    write_xclbin(package / "vitis")
    assert "the card did not answer" in message()


def test_vivados_figures_replace_the_predicted_ones(card, package, tmp_path):
    home = shutil.copytree(card.home, tmp_path / "home", symlinks=True)
    flow = Flow(home / "app", home)

    def read_reports(status):
        words = ("a3d", "package", "app", "--read-reports", package)
        return command(*words, cwd=home, status=status).stderr

    def described(folder):
        return json.loads((folder / "package.json").read_text())

    predicted = flow.summary["card"]["clock_mhz"]
    build(package, slack=-1.25)
    assert "its layout allows 160 MHz\n  Lower the clock in" in read_reports(1)
    assert flow.summary["card"]["clock_mhz"] == predicted
    assert "missed its timing" in flow.summary["card"]["clock_obtained"]

    build(package, period=8.0)
    read_reports(0)
    command("a3d", "package", "app", "--to", "later", cwd=home)
    for figures in (flow.summary["card"], described(package), described(home / "later")):
        assert figures["clock_mhz"] == 125
        assert figures["clock_obtained"] == "placed and routed by Vivado v.2023.2"
        assert figures["resources_obtained"] == figures["clock_obtained"]
    assert flow.summary["card"]["resources"][0]["used"] == 4321
    assert described(package)["resources"]["luts"] == 4321
    assert link_options(home / "later/vitis")["top"]["kernel_frequency"] == "0:125"
    for page in (package / "README.md", flow.folder / "report.html"):
        assert "125 MHz (placed and routed" in page.read_text()

    (package / "package.json").write_text(json.dumps(described(package) | {"build": "0123"}))
    assert "Make a new package" in read_reports(1)
