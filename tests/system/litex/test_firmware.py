"""An application on the simulated ULX3S: its processor, its SDRAM, the driver and the accelerator."""

import shutil

import pytest
from flow.driver import ROOT, Flow
from system.litex.bench import SimulatedBoard

from a3d.application.app import Application
from a3d.application.workload import locate
from a3d.extraction.deps.model import load_closure
from a3d.flow.host import host_of
from a3d.flow.replacements import finished_run
from a3d.support import process
from a3d.system.driver.sources import write_driver
from a3d.system.hook.package import write_hook
from a3d.system.hook.site import HookSite
from a3d.system.model import System

pytestmark = pytest.mark.slow
ALIGN = ROOT / "benchmarks/workloads/align"


def package_without_bitstream(workload, results, out):
    located = locate(str(workload))
    results = finished_run(located, results)
    app = Application(located, results.job("build").folder, results.plan.config.application)
    system = System.load(results.job("system").folder / "system.json")
    shutil.copytree(results.job("system").folder / "rtl", out / "rtl")
    (host,) = host_of(results, system).sides()
    write_driver(system, [host], out / "driver")
    site = HookSite(host, load_closure(results.kernel_folder(host.slug)))
    hook = write_hook(app, system, [site], out)
    assert (hook.refused, hook.firmware_problem) == ({}, "")
    return system


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    home = tmp_path_factory.mktemp("a board")
    small = [
        "--set=dse.points=6",
        "--set=dse.candidates=1",
        "--set=dse.rounds=1",
        "--set=dse.max_cores=2",
    ]
    Flow(ALIGN, home).run("--set=target=ulx3s", *small, "--until=system", "--cores", 1)
    system = package_without_bitstream(ALIGN, home / "results", home / "package")
    return SimulatedBoard(home / "package", system.clock_mhz, tmp_path_factory.mktemp("model"))


def on_this_machine(seed, folder):
    process.run(["/usr/bin/gcc", *ALIGN.glob("*.c"), "-o", folder / "app"])
    return process.run([folder / "app", seed]).stdout.splitlines()


def test_an_unseen_input_gets_the_right_answer_from_the_accelerator(board, tmp_path):
    printed, said = board.run("A3D_COUNTS=1 7")
    assert printed == on_this_machine("7", tmp_path) != on_this_machine("1", tmp_path)
    assert said == ["a3d: align: 1 of 1 calls offloaded", "a3d: the program ended with status 0"]


def test_a_call_that_the_watchdog_ends_runs_on_the_processor(board, tmp_path):
    printed, said = board.run("A3D_COUNTS=1 A3D_WATCHDOG=3000 8")
    assert printed == on_this_machine("8", tmp_path)
    assert "reached its limit of cycles" in said[0]
    assert said[1] == "a3d: align: 0 of 1 calls offloaded"
