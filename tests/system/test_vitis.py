"""The Vitis project under stand-ins for AMD's tools, and the reports that come back from it."""

import re
import xml.etree.ElementTree as xml

import pytest
from system.transports.xclbin import link_options
from system.vitis.stand_ins import build

from a3d.support import process
from a3d.support.errors import A3dError
from a3d.system.assembly import assemble
from a3d.system.driver.tables import NATIVE
from a3d.system.shell.generate import write_rtl
from a3d.system.vitis.project import write_project
from a3d.system.vitis.reports import read_figures
from a3d.technology.board import load_board
from a3d.technology.resources import Resources


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "a [package] of $mine {"
    folder.mkdir()
    return folder


def project(part, package, board="u250"):
    system = write_rtl(assemble(load_board(board), [part]), [part.folder], package / "rtl")
    write_project(system, package)
    return system


def calls(package):
    return [line.split("\t") for line in (package / "vitis/calls.log").read_text().splitlines()]


def test_the_kernel_is_described_as_the_verilog_has_it(spin_part, package):
    project(spin_part, package, "kv260")
    assert build(package).status == 0
    kernel = xml.parse(package / "vitis/kernel.xml").find("kernel")

    # Yosys reads the top as the IP packager does, as plain Verilog.
    top = package / "rtl/a3d_accelerator.v"
    dump = process.run(["yosys", "-p", f"read_verilog {top.name}; dump"], cwd=top.parent).stdout
    for port in kernel.iter("port"):
        wire = rf"wire width {port.get('dataWidth')} \w+ \d+ \\{port.get('name')}_wdata$"
        assert re.search(wire, dump, re.MULTILINE)
    typed = {call[3] for call in calls(package) if call[1:3] == ["file_type", "SystemVerilog"]}
    assert typed == {str(file) for file in top.parent.iterdir() if file != top}

    registers = dict(re.findall(r"(\w+) = (0x\w+),", (NATIVE / "registers.h").read_text()))
    order = ["BUFFER", "KERNEL", "SERIAL", "PATIENCE", "EXPECTED_BUILD", "STATUS"]
    bounds = [int(registers[name], 16) for name in order]
    settings = {tuple(call[1::2]): call[2] for call in calls(package) if call[0] == "set_property"}
    for argument, start, end in zip(kernel.iter("arg"), bounds[:-1], bounds[1:], strict=True):
        name, offset, size = (argument.get(key) for key in ("name", "offset", "size"))
        assert (int(offset, 16), int(size, 16)) == (start, end - start)
        assert settings["address_offset", name] == offset
        assert settings["size", name] == str(8 * (end - start))


@pytest.mark.parametrize(("board", "bank"), [("u250", "DDR[0]"), ("u55c", "HBM[0:7]")])
def test_an_alveo_card_is_linked_at_its_clock(spin_part, package, board, bank):
    system = project(spin_part, package, board)
    options = link_options(package / "vitis")
    assert options["connectivity"]["sp"] == f"a3d_{system.build}.m_axi_gmem0:{bank}"
    assert options["top"]["kernel_frequency"] == f"0:{system.clock_mhz}"
    assert build(package).status == 0
    assert (package / "vitis/a3d_accelerator.xclbin").read_text() == system.board.platform + "\n"


def test_an_embedded_board_gets_a_fixed_clock_and_firmware(spin_part, package):
    system = project(spin_part, package, "kv260")
    options = link_options(package / "vitis")
    assert not options["top"]
    assert options["clock"]["freqHz"] == f"{system.clock_mhz}000000:a3d_{system.build}.ap_clk"
    assert build(package, {"PLATFORM": "/my own.xpfm"}, device="xck26-sfvc784").status == 0
    assert (package / "vitis/firmware/a3d_accelerator.bit.bin").read_text() == "/my own.xpfm\n"
    assert read_figures(package / "vitis/reports", system).is_met


def test_a_failed_link_leaves_its_reports_and_no_earlier_xclbin(spin_part, package):
    system = project(spin_part, package)
    build(package)
    assert build(package, {"LINK_STATUS": "3"}, slack=-0.5).status == 3
    assert not (package / "vitis/a3d_accelerator.xclbin").exists()
    assert not read_figures(package / "vitis/reports", system).is_met


def test_no_reports_are_written_for_another_compute_unit(spin_part, package):
    system = project(spin_part, package)
    options = package / "vitis/link.cfg"
    options.write_text(options.read_text().replace(system.build, "other"))
    assert "from another build" in build(package).stderr
    assert not (package / "vitis/reports").exists()


@pytest.mark.parametrize(
    ("reported", "figures"),
    [
        ({}, (200, 217, True)),
        ({"period": 3.333, "slack": 0}, (300, 300, True)),
        ({"slack": -0.5}, (200, 181, False)),
        ({"hold": -0.02}, (200, 217, False)),
    ],
)
def test_the_figures_are_those_of_the_accelerator(spin_part, package, reported, figures):
    system = project(spin_part, package)
    build(package, **reported)
    found = read_figures(package / "vitis/reports", system)
    assert (found.clock_mhz, found.reached_mhz, found.is_met) == figures
    assert found.resources == Resources(
        luts=4321, registers=2345, dsps=3, block_rams=10, ultra_rams=2
    )
    assert ("predicted" in found.clock_obtained) != found.is_met
    clock_mhz = found.clock_mhz if found.is_met else system.clock_mhz
    assert found.applied_to(system).clock_mhz == clock_mhz


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "message"),
    [
        ("timing", r"unit a3d_\w+", "unit a3d_0123", "another build"),
        ("utilization", r"unit a3d_\w+", "unit a3d_0123", "another build"),
        ("timing", "xcu250-figd2104", "xcu55c-fsvh2892", "for the device xcu55c"),
        ("timing", r"(?s)\| Inter Clock.*", "", "cut short"),
        ("timing", r"has the clock \w+", "has the clock io_clk_freerun", "Intra Clock Table"),
        ("timing", "All user specified.*", "", "Design Timing Summary"),
        ("timing", r" 0\.400 ", " 5.000 ", "damaged"),
        ("utilization", "Routed", "Partially Routed", "not routed"),
        ("utilization", r"\| URAM +\| +2 .*", "", "number of `URAM`"),
        ("utilization", None, None, "cannot read"),
    ],
)
def test_other_reports_are_refused(spin_part, package, name, pattern, replacement, message):
    system = project(spin_part, package)
    build(package)
    report = package / f"vitis/reports/{name}.rpt"
    if pattern:
        report.write_text(re.sub(pattern, replacement, report.read_text()))
    else:
        report.unlink()
    with pytest.raises(A3dError, match=message):
        read_figures(report.parent, system)
