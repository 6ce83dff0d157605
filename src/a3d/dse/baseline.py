"""The clocks and the unit of area that suit a technology, and the plain design that comes before any exploration."""

import math
from pathlib import Path

from a3d.abi.interface import Interface
from a3d.hls import engine
from a3d.hls.design import Infeasible
from a3d.hls.directives import Directives
from a3d.hls.operators.catalogue import Catalogue
from a3d.technology.model import Technology


def clocks(technology: Technology) -> list[float]:
    """Five periods, each about half as long again as the last. The first is that of the RAMs or of a 64-bit adder.

    A board has two: its own limit, and one at which more fits into a cycle.
    """
    if technology.board:
        return [math.ceil(100 * factor * technology.ram_cycle_ns) / 100 for factor in (1, 1.25)]
    add_ns = Catalogue(technology, Directives().clock_ns).inline("add", 64).delay_ns
    return [round(factor * max(technology.period(0), add_ns), 2) for factor in (1, 1.32, 2, 3, 4.4)]


def unit_area(technology: Technology) -> float:
    """The area of a one-bit, two-way multiplexer. Settings count in these, and so hold in any technology."""
    return Catalogue(technology, Directives().clock_ns).mux(64).area / 64


def make_baseline(numerics: Path, technology: Technology, analysis: Path, out: Path) -> None:
    """Analyse the kernel into the folder `analysis`, and schedule it with no directives into `out`."""
    analysis.mkdir()
    interface = Interface.load(numerics / "interface.json")
    engine.analyse(
        numerics / "kernel.cpp",
        interface,
        numerics / "calls",
        analysis,
        for_card=technology.board is not None,
    )
    clock_ns = clocks(technology)[-1]
    try:
        engine.schedule(analysis, Directives(clock_ns=clock_ns), technology, out)
    except Infeasible as infeasible:
        raise Infeasible(
            f"there is no baseline design at {clock_ns:g} ns: {infeasible.reason}"
        ) from None
