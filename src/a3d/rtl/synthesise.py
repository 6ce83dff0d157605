"""Full synthesis of a design: the figures that replace the engine's estimates."""

import tempfile
from pathlib import Path

from a3d.abi.image import read_image
from a3d.abi.interface import Interface
from a3d.hls.design import Design
from a3d.hls.parallel.team import CHANNELS
from a3d.rtl.energy.estimate import energy
from a3d.rtl.sources import copy_sources
from a3d.support.records import Stored
from a3d.technology import yosys
from a3d.technology.model import Technology
from a3d.technology.static_timing import Mapped


class Synthesis(Stored):
    """A design mapped to a technology, without its RAMs and wires."""

    technology: str
    area: int
    area_unit: str
    logic_ns: float
    """The longest path through logic."""
    clock_ns: float
    """The shortest period that the design meets, to 10 ps."""
    energy_nj: float | None = None
    """For one call at that period, if one was given and the Liberty file has power data."""
    energy_cycles: int = 0
    """How many of the call's cycles were simulated for it."""


def map_core(design: Design, folder: Path, technology: Technology, top: str) -> Mapped:
    """Map one module of the Verilog files in `folder` to a board's device."""
    with tempfile.TemporaryDirectory() as name:
        files = copy_sources(design, folder, Path(name))
        registered = [*design.parallelism.shared, *CHANNELS] if design.parallelism else []
        return yosys.map_to_board(technology, Path(name), files, top, [top], registered)[0]


def synthesise(
    design: Design,
    folder: Path,
    technology: Technology,
    call: tuple[Interface, Path, int] | None = None,
) -> Synthesis:
    """Map the Verilog files in `folder`, as they are on disk.

    `call` is an input image and the cycles that it takes.
    """
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        files = copy_sources(design, folder, scratch)
        (cost,) = yosys.measure(technology, scratch, files, design.top)
        clock_ns = round(technology.period(cost.delay_ns), 2)
        spent = None
        if call and technology.liberty:
            interface, inputs, cycles = call
            image = read_image(inputs, interface)
            gates = scratch / yosys.GATES
            spent = energy(gates, technology.liberty, design, image, cycles, clock_ns)
    return Synthesis(
        technology=technology.name,
        area=round(cost.area),
        area_unit=technology.area_unit,
        logic_ns=cost.delay_ns,
        clock_ns=clock_ns,
        energy_nj=float(f"{spent.nanojoules:.4g}") if spent else None,
        energy_cycles=spent.simulated_cycles if spent else 0,
    )
