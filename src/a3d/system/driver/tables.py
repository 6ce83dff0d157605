"""The tables that fit the driver to one system: `Slot`, `Core` and `Build` of `native/card.h`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from a3d.hls.design import Scalar
from a3d.support.templates import fill
from a3d.system.memories import slot_bytes
from a3d.system.model import ArrayPlan, Core, System
from a3d.system.shell import header

NATIVE = Path(__file__).parent / "native"
_PATIENCE = 100
"""The watchdog allows this many times the predicted cycles, since other inputs may take longer."""
_LEAST_CYCLES = 200_000


@dataclass(frozen=True)
class HeaderSlot:
    """How one scalar or array gets from its port into the buffer."""

    name: str
    kind: Literal["SCALAR", "ARRAY", "SCRATCH"]
    port: int
    host_bytes: int
    card_bytes: int
    bits: int
    is_signed: bool
    written: bool
    scratch_bytes: int = 0
    is_on_chip: bool = False


def header_slots(core: Core) -> list[HeaderSlot]:
    """In the order of the header."""
    return [_slot(core, each) for each in header.slots(core)]


def patience(core: Core) -> int:
    """The cycles after which the watchdog ends a call."""
    longest = core.prediction.longest_call if core.prediction else 0
    return _PATIENCE * max(longest, core.cycles, _LEAST_CYCLES)


def build_source(system: System, packed: Sequence[Collection[str]] = ()) -> str:
    """The C++ file that defines `BUILD`.

    For each core, `packed` may name ports whose elements already come as the card holds them.
    """
    link = system.board.link
    cores = [
        {
            "kernel": core.kernel,
            "slots": [_packed(slot) if slot.name in names else slot for slot in header_slots(core)],
            "ports": len(core.interface.ports),
            "patience": patience(core),
        }
        for core, names in zip(system.cores, packed or [()] * len(system.cores), strict=True)
    ]
    values = {
        "system": system,
        "cores": cores,
        "gap_bytes": round(1e3 * link.transfer_us * (link.in_gb_s or 0)),
        "memory_bytes": int(system.board.memory.megabytes * 2**20),
        "header_bytes": header.header_bytes(system),
    }
    return fill(NATIVE / "build.cpp.j2", values)


def _packed(slot: HeaderSlot) -> HeaderSlot:
    return replace(slot, host_bytes=slot.card_bytes, bits=8 * slot.card_bytes)


def _slot(core: Core, held: Scalar | ArrayPlan) -> HeaderSlot:
    if isinstance(held, ArrayPlan) and held.memory.local:
        memory = held.memory
        return HeaderSlot(
            name=held.name,
            kind="SCRATCH",
            port=-1,
            host_bytes=0,
            card_bytes=held.slot_bytes,
            bits=memory.element_bits,
            is_signed=False,
            written=True,
            scratch_bytes=memory.depth * memory.lanes * held.slot_bytes,
        )
    number = [port.name for port in core.interface.ports].index(held.name)
    element = core.interface.ports[number].dtype
    bits = held.bits if isinstance(held, Scalar) else held.memory.element_bits
    return HeaderSlot(
        name=held.name,
        kind="SCALAR" if isinstance(held, Scalar) else "ARRAY",
        port=number,
        host_bytes=element.itemsize,
        card_bytes=slot_bytes(bits),
        bits=bits,
        is_signed=element.kind == "i",
        written=held.written if isinstance(held, Scalar) else held.is_written,
        is_on_chip=isinstance(held, ArrayPlan) and not held.is_cached,
    )
