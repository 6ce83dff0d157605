"""Simulates a repeated worker with one copy of its code.

Verilator makes code for every instance, so 256 workers would take 256 times as long to compile. The
module around a worker is therefore translated by itself. In the system a proxy takes its place,
which passes each clock edge on to one object of that class. All its outputs are registers, so that
changes nothing about what happens in which cycle.
"""

from pathlib import Path

from a3d.support.templates import fill
from a3d.system.shell.wiring import TilePort, WiredTeam

_NATIVE = Path(__file__).parent / "native"


def write_wrappers(teams: list[WiredTeam], scratch: Path) -> None:
    """Write `TILE_alone.sv` and `TILE_proxy.sv` for each team, and `tiles.h` for all."""
    for team in teams:
        for form in ("alone", "proxy"):
            text = fill(_NATIVE / f"tile_{form}.sv.j2", {"team": team}, words=_words)
            (scratch / f"{team.tile}_{form}.sv").write_text(text, encoding="utf-8")
    (scratch / "tiles.h").write_text(
        fill(_NATIVE / "tiles.h.j2", {"teams": teams}, words=_words), encoding="utf-8"
    )


def _words(ports: list[TilePort]) -> int:
    """The bits that some ports take in a vector, where each has whole words of 32."""
    return sum(-(-port.bits // 32) * 32 for port in ports)
