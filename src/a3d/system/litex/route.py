"""Synthesis, place and route, and packing: from a system's Verilog to a bitstream for its board."""

import json
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from a3d.support import process
from a3d.support.disk import require_room
from a3d.support.errors import CheckFailed
from a3d.system.litex.model import (
    BITSTREAM,
    NAME,
    NEXTPNR_LOG,
    NEXTPNR_REPORT,
    ROUTING,
    SOC,
    Routing,
    Soc,
)
from a3d.system.litex.soc import CONSTRAINTS, NETLIST, soc_folder
from a3d.system.litex.tools import ECPPACK, NEXTPNR, tool_command, tool_environment, tools_folder
from a3d.system.model import TOP, System
from a3d.technology import yosys
from a3d.technology.resources import Resources

_DESIGN, _CONFIGURATION = "design.json", "design.config"
_SEEDS = (1, 2, 3)
_NEAR_MISS = 0.88
"""Another seed seldom gains more than this leaves."""
_PLL_ERROR = 0.011
"""LiteX sets a PLL to within 1% of the clock that it is asked for."""


@dataclass(frozen=True)
class NextpnrReport:
    """What one run of nextpnr reached."""

    most_mhz: float
    meets_clocks: bool
    longest_path: str
    """Its ends, in words."""
    cells: dict[str, int]
    """Those in use, by type."""

    @property
    def resources(self) -> Resources:
        """The LUTs include those of carry chains and of distributed RAM."""
        return Resources(
            luts=self.cells["TRELLIS_COMB"],
            registers=self.cells["TRELLIS_FF"],
            dsps=self.cells["MULT18X18D"],
            block_rams=self.cells["DP16KD"],
        )


def route(system: System, rtl: Path, out: Path, seconds: float) -> Routing:
    """Put the bitstream, its `Routing`, and nextpnr's report and log into `out`."""
    surroundings = soc_folder(system.board, system.clock_mhz)
    soc = Soc.load(surroundings / SOC)
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryDirectory(dir=out) as name:
        scratch = Path(name)
        try:
            _synthesise(system, rtl, surroundings, scratch, seconds)
            seed, report = _meet_clock(system, soc, scratch, deadline)
        except process.ToolTimedOut:
            raise process.ToolTimedOut(
                f"placing and routing was stopped at its limit of {seconds:g} s"
                " (the setting target.route_seconds)"
            ) from None
        require_whole((scratch / _CONFIGURATION).read_text(encoding="utf-8"), report)
        _run(ECPPACK, ["--compress", _CONFIGURATION, BITSTREAM], scratch, timeout=600)
        require_room(scratch)
        (scratch / BITSTREAM).replace(out / BITSTREAM)

    whole, around = report.resources.amounts(), soc.resources.amounts()
    routing = Routing(
        build=system.build,
        clock_mhz=system.clock_mhz,
        seed=seed,
        most_mhz=round(report.most_mhz, 2),
        whole=report.resources,
        accelerator=Resources(**{name: max(whole[name] - around[name], 0) for name in whole}),
    )
    routing.save(out / ROUTING)
    return routing


def _synthesise(
    system: System, rtl: Path, surroundings: Path, scratch: Path, seconds: float
) -> None:
    files = sorted(Path(shutil.copy(file, scratch)).name for file in rtl.glob("*.v"))
    for name in (NETLIST, CONSTRAINTS):
        shutil.copy(surroundings / name, scratch)
    yosys.map_system(system.board.device, scratch, files, TOP, "accelerator.il", seconds)
    steps = [
        f"read_rtlil accelerator.il {NETLIST}",
        f"{system.board.device.synthesis} -top {NAME} -run begin:coarse",  # It reads the cells.
        "blackbox =A:whitebox",
        "flatten -noscopeinfo",
        "opt_clean -purge",
        f"write_json {_DESIGN}",
    ]
    yosys.run_steps(scratch, steps, "joining the accelerator and the LiteX system", seconds)


def _meet_clock(
    system: System, soc: Soc, scratch: Path, deadline: float
) -> tuple[int, NextpnrReport]:
    """The first seed with which every clock is met."""
    reached = []
    for seed in _SEEDS:
        report = _place_and_route(system, soc, scratch, seed, deadline)
        if report.meets_clocks:
            return seed, report
        reached.append(report.most_mhz)
        if max(reached) < _NEAR_MISS * system.clock_mhz:
            break
    figures = ", ".join(f"{mhz:.1f}" for mhz in reached)
    raise CheckFailed(
        f"the routed system misses its clock of {system.clock_mhz} MHz: it reaches {figures} MHz,"
        " so there is no bitstream\n"
        f"  The longest path runs {report.longest_path}.\n"
        "  `a3d package --design ID` routes another design of pareto.csv."
    )


def _place_and_route(
    system: System, soc: Soc, scratch: Path, seed: int, deadline: float
) -> NextpnrReport:
    report_file = scratch.parent / NEXTPNR_REPORT
    report_file.unlink(missing_ok=True)
    # WebAssembly has a /tmp of its own, so every path is relative.
    options = [*soc.device, "--json", _DESIGN, "--lpf", CONSTRAINTS, "--seed", str(seed)]
    options += ["--textcfg", _CONFIGURATION, "--report", f"../{NEXTPNR_REPORT}"]
    options += ["--quiet", "--log", f"../{NEXTPNR_LOG}"]
    seconds = max(deadline - time.monotonic(), 0.1)
    finished = _run(NEXTPNR, options, scratch, timeout=seconds, check=False)
    require_room(scratch)
    report = read_report(report_file, system.clock_mhz) if report_file.exists() else None
    # A missed clock is the only failure after which it writes a report.
    if report is None or (finished.status and report.meets_clocks):
        raise process.ToolFailed(f"nextpnr cannot place and route the system\n{finished.tail()}")
    return report


def read_report(file: Path, clock_mhz: int) -> NextpnrReport:
    """That of a system whose clock should have been constrained to `clock_mhz`."""
    report = json.loads(file.read_bytes())
    clocks = list(report["fmax"].values())
    own = [each for each in clocks if abs(each["constraint"] / clock_mhz - 1) <= _PLL_ERROR]
    if not own:
        raise CheckFailed(f"nextpnr has timed no clock of {clock_mhz} MHz; {file} lists its clocks")
    paths = (each["path"] for each in report["critical_paths"] if each["from"] == each["to"])
    steps = max(paths, key=lambda path: sum(step["delay"] for step in path))
    return NextpnrReport(
        longest_path=f"from {steps[0]['to']['cell']} to {steps[-1]['to']['cell']}",
        most_mhz=min(each["achieved"] for each in own),
        meets_clocks=all(each["achieved"] >= each["constraint"] for each in clocks),
        cells={cell: counts["used"] for cell, counts in report["utilization"].items()},
    )


def require_whole(configuration: str, report: NextpnrReport) -> None:
    """Refuse a configuration that has been cut short, which ecppack would pack without a word.

    Its last sections are a group of tiles for each block RAM, DSP block and PLL, and a blank line
    ends each section.
    """
    groups = sum(report.cells[cell] for cell in ("DP16KD", "MULT18X18D", "EHXPLLL"))
    if configuration.count("\n.tile_group ") < groups or not configuration.endswith("\n\n"):
        raise CheckFailed("nextpnr's configuration of the chip is cut short, so it is not packed")


def _run(
    name: str, options: list[str], scratch: Path, timeout: float, check: bool = True
) -> process.Finished:
    tools = tools_folder()
    command = [*tool_command(tools, name), *options]
    environment = tool_environment(tools)
    return process.run(
        command, what=name, cwd=scratch, env=environment, timeout=timeout, check=check
    )
