"""The route stage: a bitstream, or a clear reason for none."""

import json
from pathlib import Path

import pytest
from flow.driver import command
from system.hook.own_build import OwnBuild

from a3d.support import process
from a3d.support.errors import CheckFailed
from a3d.system.litex import route
from a3d.system.litex.model import Soc
from a3d.system.litex.progress import route_phase
from a3d.system.model import System
from a3d.technology.board import load_board
from a3d.technology.resources import Resources

CELLS = {"TRELLIS_COMB": 7000, "TRELLIS_FF": 4000, "MULT18X18D": 0, "DP16KD": 1, "EHXPLLL": 1}
WHOLE = (
    ".device X\n\n.tile A\narc: B C\n\n.tile_group RAM\nenum: D E\n\n.tile_group PLL\nenum: F G\n\n"
)


class Tools:
    """In place of Yosys, nextpnr and ecppack. Each run of nextpnr reaches the next of some clocks."""

    def __init__(self, monkeypatch, folder):
        self.folder, self.reached, self.configuration, self.constraint = folder, [], WHOLE, 50
        Soc(sources=[], device=[], resources=Resources(luts=5000)).save(folder / "soc.json")
        monkeypatch.setattr(route, "soc_folder", lambda *_: folder)
        monkeypatch.setattr(route, "_synthesise", lambda *_: None)
        monkeypatch.setattr(route, "_run", self.run)

    def run(self, name, options, scratch, **_):
        if name == route.ECPPACK:
            (scratch / options[-1]).write_text("bits")
            return None
        mhz = self.reached.pop(0)
        steps = [{"delay": 1, "to": {"cell": cell}} for cell in ("first", "between", "last")]
        report = {
            "fmax": {"clk": {"achieved": mhz, "constraint": self.constraint}},
            "critical_paths": [{"from": "posedge clk", "to": "posedge clk", "path": steps}],
            "utilization": {cell: {"used": used} for cell, used in CELLS.items()},
        }
        (scratch / options[options.index("--report") + 1]).write_text(json.dumps(report))
        (scratch / options[options.index("--textcfg") + 1]).write_text(self.configuration)
        return process.Finished(int(mhz < self.constraint), "", "")

    def route(self, *reached):
        self.reached = list(reached)
        system = System(
            board=load_board("ulx3s"), clock_mhz=50, critical_ns=16, cores=[], resources=Resources()
        )
        return route.route(system, Path("rtl"), self.folder, seconds=60)

    @property
    def has_bitstream(self):
        return (self.folder / "accelerator.bit").exists()


@pytest.fixture
def tools(monkeypatch, tmp_path):
    return Tools(monkeypatch, tmp_path)


def test_a_near_miss_gets_another_seed(tools):
    routing = tools.route(49.9, 51)
    assert (routing.seed, routing.most_mhz, routing.accelerator.luts) == (2, 51, 2000)
    assert tools.has_bitstream


@pytest.mark.parametrize(
    ("reached", "shown"), [((49, 48, 47), "49.0, 48.0, 47.0"), ((30,), "30.0")]
)
def test_a_missed_clock_is_a_failure(tools, reached, shown):
    message = f"(?s)misses its clock of 50 MHz: it reaches {shown} MHz.*from first to last"
    with pytest.raises(CheckFailed, match=message):
        tools.route(*reached)
    assert not tools.has_bitstream


def test_a_clock_that_was_not_constrained_is_a_failure(tools):
    tools.constraint = 12  # nextpnr's default
    with pytest.raises(CheckFailed, match="timed no clock of 50 MHz"):
        tools.route(20)


def test_a_configuration_that_is_cut_anywhere_is_not_packed(tools):
    for length in range(len(WHOLE)):
        tools.configuration = WHOLE[:length]
        with pytest.raises(CheckFailed, match="cut short"):
            tools.route(60)
    assert not tools.has_bitstream


def test_progress_follows_the_log(tmp_path):
    assert route_phase(tmp_path) == "synthesising"
    (tmp_path / "nextpnr.log").write_text("Info: Packing carries...\n")
    assert route_phase(tmp_path) == "placing"
    (tmp_path / "nextpnr.log").write_text(
        "Info: Routing 40000 arcs.\n"
        "Info:       1000 |      567        432 |  567   432 |     39000|      19.55      19.55|\n"
        "Info:      20000 |     5670      14320 |  567   432 |     30000|       1.00      40.00|\n"
    )
    assert route_phase(tmp_path) == "routing, 25%"


def test_a_board_that_no_open_tool_routes(fresh):
    done = fresh.run("--set=target=u250", "--until=route", status=1)
    assert "no open tool can place and route u250" in done.stderr


@pytest.mark.ci
def test_a_small_workload_reaches_a_bitstream(fresh):
    fresh.run("--set=target=ulx3s", "--set=dse.points=1", "--set=dse.max_cores=2", "--cores", 1)
    card = fresh.summary["card"]
    assert card["clock_obtained"] == "placed and routed"
    assert card["routed_mhz"] >= card["clock_mhz"] == 50
    estimate = System.load(fresh.folder / "system/system.json")
    used = {each["name"]: each["used"] for each in card["resources"]}
    assert used["luts"] == pytest.approx(estimate.resources.luts, rel=0.2)
    assert used["block_rams"] == estimate.resources.block_rams
    assert card["routed_mhz"] == pytest.approx(1000 / estimate.critical_ns, rel=0.25)

    package = fresh.home / "a package"
    done = command("a3d", "package", fresh.workload, "--to", package, cwd=fresh.home)
    assert "Placing and routing" not in done.stderr
    bitstream = (package / "accelerator.bit").read_bytes()
    assert bitstream == (fresh.folder / card["bitstream"]).read_bytes()
    assert b"LFE5U-85F" in bitstream[:100]
    assert (
        json.loads((package / "package.json").read_text())["clock_obtained"] == "placed and routed"
    )
    assert (package / "firmware/firmware.bin").stat().st_size
    assert "3 of 3 calls offloaded" in OwnBuild(fresh, package, fresh.home / "own").run("100")
