"""Writes a system's Verilog: the cores with a clock enable, their memories, and the bus shell."""

import itertools
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from a3d.hls.design import RamPort, Scalar
from a3d.rtl.sources import copy_sources
from a3d.support.cache import digest
from a3d.support.errors import A3dError
from a3d.support.templates import fill
from a3d.system.model import TOP, ArrayPlan, Core, Style, System
from a3d.system.shell import header
from a3d.system.shell.clock_enable import with_clock_enable
from a3d.system.shell.geometry import CACHE_LINES, Bus

VERILOG = Path(__file__).parent / "verilog"
CORES = "a3d_cores"
_FIRST_ARRAY_CLIENT = 2
"""The receipt and the header come before."""


@dataclass(frozen=True)
class _WiredArray:
    """An array as the template of the cores needs it."""

    plan: ArrayPlan
    stem: str
    """The start of its signals' names. No user's name is part of it."""
    client: int | None
    """Its number at the DMA."""
    slot: int | None

    @property
    def ports(self) -> list[RamPort | None]:
        """The core's ports, from the highest place in the vectors of a3d_banks to the lowest."""
        memory = self.plan.memory
        present = {2 * port.bank + port.port: port for port in memory.ports}
        return [present.get(number) for number in reversed(range(2 * memory.banks))]

    @property
    def in_line(self) -> int:
        """The bits of a word's address that stay within a cache line."""
        plan, memory = self.plan, self.plan.memory
        row_bytes = memory.banks * memory.lanes * plan.slot_bytes
        return ((plan.line_bytes or 0) // row_bytes).bit_length() - 1

    @property
    def ram_address_bits(self) -> int:
        """Of a word's address in a bank of its RAMs."""
        if self.plan.is_cached:
            return self.in_line + CACHE_LINES.bit_length() - 1
        return self.plan.memory.address_bits

    @property
    def style(self) -> int:
        """As a3d_ram numbers them."""
        return get_args(Style).index(self.plan.style)


@dataclass(frozen=True)
class _WiredCore:
    """The same for a core."""

    core: Core
    stem: str
    scalars: list[Scalar]
    """In the order of their slots."""
    arrays: list[_WiredArray]

    @property
    def caches(self) -> list[_WiredArray]:
        """The arrays for which the core may stall."""
        return [array for array in self.arrays if array.plan.is_cached]

    def moved_whole(self, back: bool) -> int:
        """A mask of the DMA's clients that are loaded before the core runs, or stored after."""
        clients = [
            array.client
            for array in self.arrays
            if array.client and not array.plan.is_cached and (array.plan.is_written or not back)
        ]
        if back and header.results(self.core):
            clients.append(1)
        return sum(1 << client for client in clients)


def write_rtl(system: System, designs: Sequence[Path], out: Path) -> System:
    """Fill the new folder `out`, from each core's folder of Verilog as it is on disk.

    Returns the system with its `build`.
    """
    texts = _core_files(system, designs)
    clients = itertools.count(_FIRST_ARRAY_CLIENT)
    cores = [_wired(core, f"k{number}", clients) for number, core in enumerate(system.cores)]
    values = {
        "bus": Bus(system.board),
        "system": system,
        "cores": cores,
        "arrays": [array for core in cores for array in core.arrays],
        "clients": next(clients),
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
                plain = Path(scratch, name).read_text(encoding="utf-8")
                text = with_clock_enable(plain, str(folder / name))
                if texts.setdefault(name, text) != text:
                    raise A3dError(
                        f"{folder / name} differs from another kernel's {name}, "
                        "and a card can hold only one. Make the same edit in both."
                    )
    return texts


def _wired(core: Core, stem: str, clients: "itertools.count[int]") -> _WiredCore:
    slots = header.slots(core)
    arrays = [
        _WiredArray(
            plan,
            stem=f"{stem}_m{number}",
            client=next(clients) if plan.is_in_buffer else None,
            slot=slots.index(plan) if plan.is_in_buffer else None,
        )
        for number, plan in enumerate(core.arrays)
    ]
    return _WiredCore(core, stem, [slot for slot in slots if isinstance(slot, Scalar)], arrays)
