"""The one Yosys recipe, which measures both single operators and whole designs."""

import json
import re
import shutil
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

from a3d.support import process
from a3d.support.errors import A3dError
from a3d.technology import fpga
from a3d.technology.devices import Device
from a3d.technology.model import Cost, Technology
from a3d.technology.resources import Resources
from a3d.technology.static_timing import Mapped, analyse_netlist

GATES = "gates.blif"
"""The netlist that mapping to a Liberty file leaves in the scratch folder."""
_ABC_SCRIPT = "+strash;map;topo;buffer,-p;upsize;dnsize;stime,-p"
"""It keeps the logic's structure, where ABC's default script makes slow ripple-carry adders."""


def measure(
    technology: Technology,
    scratch: Path,
    files: Sequence[str],
    top: str,
    modules: Sequence[str] = (),
) -> list[Cost]:
    """Map files in `scratch`; give the delay and area of `top`, or of its unflattened `modules`."""
    modules = modules or [top]
    if technology.board:
        mapped = map_to_board(technology, scratch, files, top, modules)
        return [Cost(each.delay_ns, each.resources.luts) for each in mapped]
    if technology.fpga:
        command = fpga.FABRICS[technology.fpga].command
        netlists = _fpga_netlists(technology, scratch, files, f"{command} -top {top}", top, modules)
        figures = (fpga.area_and_delay(technology.fpga, netlist) for netlist in netlists)
        return [Cost(delay, area) for area, delay in figures]

    assert technology.liberty
    shutil.copyfile(technology.liberty, scratch / "cells.lib")
    driver = f"set_driving_cell {technology.driving_cell}\n" if technology.driving_cell else ""
    # ABC takes the load in femtofarads, whatever the library's own unit.
    load = f"set_load {technology.load_ff:g}\n"
    (scratch / "abc.constr").write_text(driver + load, encoding="utf-8")
    abc = f"abc -liberty cells.lib -constr abc.constr -script {_ABC_SCRIPT}"
    steps = [_read(files), f"synth -noabc -flatten -top {top}", "dfflibmap -liberty cells.lib"]
    steps += [f"tee -q -o {number}.timing {abc} {module}" for number, module in enumerate(modules)]
    steps += ["opt_clean -purge", f"write_blif -conn -impltf {GATES}"]
    steps += [
        f"tee -q -o {number}.area stat -liberty cells.lib {module}"
        for number, module in enumerate(modules)
    ]
    _run(technology, scratch, top, steps)
    return [_read_reports(scratch / str(number)) for number in range(len(modules))]


def map_to_board(
    technology: Technology,
    scratch: Path,
    files: Sequence[str],
    top: str,
    modules: Sequence[str],
    registered: Container[str] = (),
) -> list[Mapped]:
    """The same for a core on a board's device. Its constant tables stay in logic."""
    assert technology.board
    device = technology.board.device
    mapping = _mapping(device, f"-nobram -nolutram -top {top}")
    netlists = _fpga_netlists(technology, scratch, files, mapping, top, modules)
    return [analyse_netlist(device, netlist, registered) for netlist in netlists]


def map_system(
    device: Device, scratch: Path, files: Sequence[str], top: str, out: str, seconds: float
) -> Resources:
    """Map cores with their shell, as `map_to_board` does but with RAMs. `out` gets the netlist."""
    steps = [
        _read(files),
        f"hierarchy -top {top}",
        "proc",
        # The shell states the style of each of its RAMs. Any other is a core's constant table.
        'setattr -set ram_style "logic" m:* a:ram_style %d',
    ]
    return _map_with_rams(device, scratch, steps, top, out, seconds)


def map_surroundings(
    device: Device, scratch: Path, files: Sequence[str], top: str, out: str
) -> Resources:
    """The same for a board's own system, in which the accelerator is a black box."""
    return _map_with_rams(device, scratch, [f"read_verilog {' '.join(files)}"], top, out, 1800)


def _map_with_rams(
    device: Device, scratch: Path, steps: Sequence[str], top: str, out: str, seconds: float
) -> Resources:
    uram = "-uram" if device.ultra_ram_shapes else ""
    mapping = [_mapping(device, f"{uram} -top {top}"), "tee -q -o cells.json stat -json"]
    write = [f"select {top}", f"write_rtlil -selected {out}"]
    run_steps(scratch, [*steps, *mapping, *write], f"synthesising {top}", seconds)
    cells = json.loads((scratch / "cells.json").read_bytes())["design"]["num_cells_by_type"]
    return device.resources_of(cells)


def _mapping(device: Device, options: str) -> str:
    ending = f" -run :map_luts; {device.lut_mapping}" if device.lut_mapping else ""
    return f"{device.synthesis} {options}{ending}"


def _fpga_netlists(
    technology: Technology,
    scratch: Path,
    files: Sequence[str],
    mapping: str,
    top: str,
    modules: Sequence[str],
) -> list[dict[str, Any]]:
    write = f"json -o netlist.json {' '.join(modules)}"
    _run(technology, scratch, top, [_read(files), mapping, write])
    netlist = json.loads((scratch / "netlist.json").read_bytes())["modules"]
    return [netlist[module] for module in modules]


def _read(files: Sequence[str]) -> str:
    return f"read_verilog -sv -defer {' '.join(files)}"


def _run(technology: Technology, scratch: Path, top: str, steps: Sequence[str]) -> None:
    what = f"synthesising {top} for {technology.name}"
    run_steps(scratch, steps, what, technology.synthesis_seconds)


def run_steps(scratch: Path, steps: Sequence[str], what: str, seconds: float) -> None:
    """Run Yosys's commands in `scratch`."""
    process.run(
        ["yosys", "-q", "-p", "; ".join(steps)],
        cwd=scratch,
        env={"TMPDIR": "."},  # ABC's scripts cannot name a folder with a space in it
        what=what,
        timeout=seconds,
    )


def _read_reports(stem: Path) -> Cost:
    timing = stem.with_suffix(".timing").read_text(encoding="utf-8")
    statistics = stem.with_suffix(".area").read_text(encoding="utf-8")
    if unmapped := re.search(r"Area for cell type (\$_\w+) is unknown", statistics):
        raise A3dError(
            f"the design needs a {unmapped[1]} cell, and the Liberty file has nothing to build it from"
        )
    delays = re.findall(r"Delay\s*=\s*([\d.]+) ps", timing)
    if not delays and "nothing to map" not in timing:
        raise A3dError(
            "ABC reported no delay; the Liberty file needs timing tables\n" + timing[-1000:]
        )
    areas = re.findall(r"Chip area for .*: ([\d.]+)", statistics)
    return Cost(max(map(float, delays), default=0) / 1000, float(areas[-1]) if areas else 0)
