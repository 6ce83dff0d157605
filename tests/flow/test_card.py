"""From an application to a card: the production run, the simulated system and the package."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from flow.driver import Flow, assert_same_output, command

from a3d.system.model import System
from a3d.system.simulation.card import build_simulator

pytestmark = pytest.mark.ci
UNSEEN = "./app 2 9500"


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    home = tmp_path_factory.mktemp("a card")
    flow = Flow(shutil.copytree(Path(__file__).parent / "card", home / "two kernels"), home)
    flow.run()
    return flow


@pytest.fixture(scope="module")
def expected(card):
    return card.offload("original", "--run", UNSEEN)[0]


@pytest.fixture(scope="module")
def package(card):
    """It is moved once it is made, and its driver is built by the machine's own compiler."""
    command("a3d", "package", card.workload, "--to", "first", cwd=card.home)
    folder = (card.home / "first").rename(card.home / "my package")
    make = ["make", "-C", folder / "driver", "TRANSPORT=simulator", "CXX=/usr/bin/g++"]
    subprocess.run(make, check=True, capture_output=True)
    return folder


def run_packaged(package, expected, **variables):
    """The driver's messages, once it is checked that the answer is right."""
    environment = {"PATH": "/usr/bin:/bin", "A3D_COUNTS": "1", **variables}
    words = [package / "run", "app", *UNSEEN.split()[1:]]
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
    assert_same_output(done.stdout, expected)
    return done.stderr


def altered_simulator(card, package, folder, file, old, new):
    rtl = shutil.copytree(package / "rtl", folder / "rtl")
    text = (rtl / file).read_text()
    assert old in text
    (rtl / file).write_text(text.replace(old, new))
    system = System.load(card.folder / "system/system.json")
    return str(build_simulator(system, rtl, folder / "simulator.so"))


def test_a_run_of_production_size_is_offloaded_whole(card, expected):
    printed, counts = card.offload("system", "--run", UNSEEN)
    assert_same_output(printed, expected)
    assert counts == (6, 0)

    stats = json.loads((card.home / "stats.json").read_text())
    assert stats["launches"] == 6
    assert 12 <= stats["transfers"] <= 18
    assert stats["bytes_to_device"] > stats["bytes_from_device"] > 3 * 9500 * 4
    assert stats["cycles"] > stats["bytes_to_device"] / 64  # the width of the bus
    assert stats["clock_mhz"] == card.summary["card"]["clock_mhz"] <= 200
    assert stats["host_seconds"] > 0


def test_arrays_have_room_for_what_production_uses_and_little_more(card):
    for kernel in card.summary["kernels"]:
        interface = json.loads(
            (card.folder / kernel["folder"] / "prepare/interface.json").read_text()
        )
        depths = [port["depth"] for port in interface["ports"] if port["depth"]]
        assert depths
        assert all(9000 * 1.5 <= depth < 9100 * 1.5 for depth in depths)


def test_formats_hold_productions_values(card):
    formats = json.loads((card.folder / card.kernel["formats"]).read_text())
    assert {group["kind"] for group in formats["groups"].values()} & {"fixed", "float"}


def test_the_prediction_is_for_production(card):
    card.offload("system", "--run", "./app 1 9000")
    stats = json.loads((card.home / "stats.json").read_text())
    predicted = sum(kernel["speedup"]["compute_seconds"] for kernel in card.summary["kernels"])
    assert predicted == pytest.approx(stats["cycles"] / stats["clock_mhz"] / 1e6, rel=0.15)

    dry_run = json.loads((card.folder / "system/dry_run.json").read_text())
    for key in ("launches", "transfers", "bytes_to_device", "bytes_from_device"):
        assert sum(use[key] for use in dry_run["link"].values()) == stats[key]
    outlook = card.summary["outlook"]
    on_host = sum(outlook["time"][part] for part in ("host", "copying", "fallbacks"))
    assert on_host == pytest.approx(dry_run["host_seconds"], rel=0.01)
    assert outlook["original_build"].endswith("-O3 -march=native")


def test_the_report_shows_each_resource(card):
    uses = {use["name"]: use for use in card.summary["card"]["resources"]}
    assert uses["luts"]["allowed"] == 966_000
    assert uses["dsps"]["used"] > 0
    assert uses["block_rams"]["used"] + uses["ultra_rams"]["used"] > 0
    page = (card.folder / "report.html").read_text()
    assert "DSP blocks" in page
    assert "MHz (predicted)" in page


def test_the_reports_open_with_the_whole_applications_time(card):
    outlook, gains = card.summary["outlook"], [each["speedup"] for each in card.summary["kernels"]]
    time = outlook["time"]
    assert time["launches"] == pytest.approx(6 * 70e-6)
    assert time["card"] == pytest.approx(sum(each["compute_seconds"] for each in gains), rel=1e-2)
    speedup = outlook["original_seconds"] / sum(time.values())
    assert card.summary["speedup"] == pytest.approx(speedup, rel=1e-3)
    page = (card.folder / "report.html").read_text()
    assert page.index("is predicted to") < page.index("Where that time goes") < page.index("<h2>")
    assert "share of the card and speed-up" in page


def test_another_design_can_be_chosen(card, expected):
    used = {core["design"] for core in card.summary["card"]["cores"]}
    verified = {path.parent.name for path in card.folder.glob("kernels/*/full_synthesis/*/*.json")}
    other = min(verified - used)
    words = ("a3d", "offload", card.workload, "--with", "system", "--run", UNSEEN, "--design")
    done = command(*words, other, cwd=card.home)
    assert f"as design {other}" in done.stderr
    assert_same_output(done.stdout, expected)
    assert "no verified design `ffff`" in command(*words, "ffff", cwd=card.home, status=1).stderr


def test_the_package_runs_without_a3d(card, package, expected):
    description = json.loads((package / "package.json").read_text())
    assert (description["format"], description["target"]) == (1, "u250")
    assert f"module {description['top']} " in (package / "rtl/a3d_accelerator.v").read_text()
    said = run_packaged(package, expected, A3D_SIMULATOR=str(card.folder / "system/simulator.so"))
    assert sorted(said.splitlines()) == [
        "a3d: blend: 3 of 3 calls offloaded",
        "a3d: tally: 3 of 3 calls offloaded",
    ]
    environment = os.environ | {"LD_LIBRARY_PATH": f"{package}/driver:{package}/lib"}
    loaded = subprocess.check_output(
        ["ldd", package / "application/app"], env=environment, text=True
    )
    for name, path in re.findall(r"(\S+) => (.*) \(0x", loaded):
        is_shipped = (package / "lib" / name).exists() or (package / "driver" / name).exists()
        assert is_shipped or path.startswith(("/lib", "/usr/lib"))
    assert "liba3d_driver.so" in loaded
    assert "not found" not in loaded


def test_a_missing_card_is_said_once(package, expected):
    said = run_packaged(package, expected)
    assert said.count("there is no card to run on") == 1
    assert said.count("0 of 3 calls offloaded") == 2


def test_a_bus_error_costs_one_call(card, package, expected):
    simulator = str(card.folder / "system/simulator.so")
    said = run_packaged(package, expected, A3D_SIMULATOR=simulator, A3D_BUS_ERROR="5")
    assert (
        "a call of blend runs on the processor: the board's memory answered with a bus error"
        in said
    )
    assert "blend: 2 of 3 calls offloaded" in said


def test_a_hung_core_reaches_the_watchdog(card, package, expected, tmp_path):
    edit = ("blend_kernel_worker.v", "done <= ~rst & ends;", "done <= 0;")
    simulator = altered_simulator(card, package, tmp_path, *edit)
    said = run_packaged(package, expected, A3D_SIMULATOR=simulator, A3D_WATCHDOG="400000")
    assert (
        "a call of blend runs on the processor: the accelerator reached its limit of cycles" in said
    )
    assert "the card keeps failing" in said
    assert "tally: 2 of 3 calls offloaded" in said


def test_a_bitstream_from_another_build_is_not_started(card, package, expected, tmp_path):
    build = json.loads((package / "package.json").read_text())["build"]
    simulator = altered_simulator(card, package, tmp_path, "a3d_accelerator.v", build, build[::-1])
    said = run_packaged(package, expected, A3D_SIMULATOR=simulator)
    assert said.count("the card holds a bitstream from another build") == 1


def test_nothing_is_overwritten_or_packaged_stale(card, package, tmp_path):
    words = ("a3d", "package", card.workload, "--to")
    assert "not an empty folder" in command(*words, package, cwd=card.home, status=1).stderr

    file = card.workload / "workload.yaml"
    text = file.read_text()
    try:
        file.write_text(text.replace("9000", "90000"))
        refusal = command(*words, tmp_path / "new", cwd=card.home, status=1).stderr
    finally:
        file.write_text(text)
    assert "the `production` of two kernels has changed" in refusal
    assert not (tmp_path / "new").exists()


def test_a_run_without_a_target_has_no_card(finished):
    words = ("a3d", "offload", finished.workload, "--with", "system")
    assert "run without a target" in command(*words, cwd=finished.home, status=1).stderr


def test_calls_too_large_to_keep_leave_arithmetic_exact(tmp_path):
    flow = Flow(shutil.copytree(Path(__file__).parent / "card", tmp_path / "app"), tmp_path)
    file = flow.workload / "workload.yaml"
    file.write_text(file.read_text().replace("[blend, tally]", "[blend]"))
    source = flow.workload / "main.c"
    source.write_text(source.read_text().replace("(n + 2000000)", "n"))
    flow.run("--until=numerics", "--set=extract.max_snapshot_mb=0.05")
    assert any("blend keeps exact arithmetic" in note for note in flow.summary["notes"])
    assert flow.offload("numerics", "--run", UNSEEN)[1] == (3, 0)


def test_a_call_past_the_limit_of_a_snapshot_is_recorded_once_for_a_card(fresh):
    words = ("--until=snapshot", "--set=extract.max_snapshot_mb=0.0001")
    assert "raise extract.max_snapshot_mb" in fresh.run(*words, status=1).stderr
    fresh.run(*words, "--set=target=u250")
    assert len(list(fresh.folder.glob("kernels/scramble_kernel/snapshot/*.snap"))) == 1
