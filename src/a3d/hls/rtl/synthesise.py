"""Full synthesis of a design: the figures that replace the engine's estimates."""

import tempfile
from pathlib import Path

from a3d.hls.design import Design
from a3d.hls.rtl import yosys
from a3d.hls.rtl.sources import copy_sources
from a3d.hls.rtl.technology import Technology
from a3d.records import Stored


class Synthesis(Stored):
    """A design mapped to a technology, without its RAMs and wires."""

    technology: str
    area: int
    area_unit: str
    logic_ns: float
    """The longest path through logic."""
    clock_ns: float
    """The shortest period that the design meets, to 10 ps."""


def synthesise(design: Design, folder: Path, technology: Technology) -> Synthesis:
    """Map the Verilog files in `folder`, as they are on disk."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (cost,) = yosys.measure(technology, scratch, copy_sources(design, folder, scratch), design.top)
    return Synthesis(
        technology=technology.name,
        area=round(cost.area),
        area_unit=technology.area_unit,
        logic_ns=cost.delay_ns,
        clock_ns=round(technology.period(cost.delay_ns), 2),
    )
