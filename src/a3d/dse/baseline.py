"""The clocks that suit a technology, and the plain design that comes before any exploration."""

from pathlib import Path

from a3d.hls import engine
from a3d.hls.design import Infeasible
from a3d.hls.directives import Directives
from a3d.hls.operators.catalogue import Catalogue
from a3d.hls.rtl.technology import Technology
from a3d.ports.interface import Interface


def clocks(technology: Technology) -> tuple[float, float, float]:
    """A fast, a middling and a slow period: room for about two, three and five 64-bit additions, to 0.5 ns."""
    add_ns = Catalogue(technology, Directives().clock_ns).inline("add", 64).delay_ns
    fast, middle, slow = (round(2 * technology.period(depth * add_ns) + 0.5) / 2 for depth in (2, 3, 5))
    return fast, middle, slow


def make_baseline(numerics: Path, technology: Technology, analysis: Path, out: Path) -> None:
    """Analyse the kernel into the folder `analysis`, and schedule it with no directives into `out`."""
    analysis.mkdir()
    interface = Interface.load(numerics / "interface.json")
    engine.analyse(numerics / "kernel.cpp", interface, numerics / "calls", analysis)
    clock_ns = clocks(technology)[-1]
    try:
        engine.schedule(analysis, Directives(clock_ns=clock_ns), technology, out)
    except Infeasible as infeasible:
        raise Infeasible(f"there is no baseline design at {clock_ns:g} ns: {infeasible.reason}") from None
