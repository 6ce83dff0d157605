"""Writes a system's Verilog: the cores with a clock enable, their memories, and the bus shell."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from a3d.hls.parallel import team as channels
from a3d.rtl.sources import copy_sources
from a3d.support.cache import digest
from a3d.support.errors import A3dError
from a3d.support.templates import fill
from a3d.system.model import TOP, System
from a3d.system.shell import header
from a3d.system.shell.clock_enable import with_clock_enable
from a3d.system.shell.geometry import CACHE_LINES, Bus
from a3d.system.shell.wiring import FIRST_ARRAY_CLIENT, wire

VERILOG = Path(__file__).parent / "verilog"
CORES = "a3d_cores"


def write_rtl(system: System, designs: Sequence[Path], out: Path) -> System:
    """Fill the new folder `out`, from each core's folder of Verilog as it is on disk.

    Returns the system with its `build`.
    """
    texts = _core_files(system, designs)
    cores = wire(system)
    arrays = [array for core in cores for array in core.arrays]
    values = {
        "bus": Bus(system.board),
        "system": system,
        "cores": cores,
        "arrays": arrays,
        "clients": FIRST_ARRAY_CLIENT + sum(array.plan.is_in_buffer for array in arrays),
        "names": channels,
        "cache_lines": CACHE_LINES,
        "header_bytes": header.header_bytes(system),
        "result_bytes": header.SLOT_BYTES * max(len(header.results(c)) for c in system.cores),
    }
    texts[f"{CORES}.v"] = fill(VERILOG / f"{CORES}.v.j2", values)
    modules = ["a3d_control", "a3d_dma", "a3d_sequencer"]
    if any(core.arrays for core in cores):
        modules += ["a3d_banks", "a3d_ram"]
    if any(core.caches for core in cores):
        modules.append("a3d_cache")
    for team in filter(None, (core.team for core in cores)):
        texts[f"{team.name}.v"] = fill(VERILOG / "a3d_team.v.j2", values | {"team": team})
        texts[f"{team.tile}.v"] = fill(VERILOG / "a3d_tile.v.j2", values | {"team": team})
        if team.shared:
            modules += ["a3d_link", "a3d_network", "a3d_switches", "a3d_shared"]
    texts |= {f"{name}.v": (VERILOG / f"{name}.v").read_text(encoding="utf-8") for name in modules}

    # The same Verilog may stand for other number formats, so the ports count too.
    interfaces = [core.interface.model_dump_json() for core in system.cores]
    build = digest([VERILOG / f"{TOP}.v.j2", *texts.values(), *interfaces])
    texts[f"{TOP}.v"] = fill(VERILOG / f"{TOP}.v.j2", values | {"build": build})
    out.mkdir()
    for name, text in texts.items():
        (out / name).write_text(text, encoding="utf-8")
    return system.model_copy(update={"build": build})


def _core_files(system: System, designs: Sequence[Path]) -> dict[str, str]:
    """By name. The cores share the files of their operators."""
    texts: dict[str, str] = {}
    for core, folder in zip(system.cores, designs, strict=True):
        with tempfile.TemporaryDirectory() as scratch:
            for name in copy_sources(core.design, folder, Path(scratch)):
                if core.design.parallelism and name == f"{core.design.top}.v":
                    continue  # The shell joins the master and its workers itself.
                plain = Path(scratch, name).read_text(encoding="utf-8")
                text = with_clock_enable(plain, str(folder / name))
                if texts.setdefault(name, text) != text:
                    raise A3dError(
                        f"{folder / name} differs from another kernel's {name}, "
                        "and a card can hold only one. Make the same edit in both."
                    )
    return texts
