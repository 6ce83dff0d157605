"""A package's self-test: one recorded call as memory contents and register writes.

It is laid out here, and not by the driver, so each checks the other's reading of the header.
"""

import json
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from a3d.abi.image import CallFiles, Image, list_calls, read_image
from a3d.system.driver.tables import HeaderSlot, header_slots, patience
from a3d.system.model import Core, System
from a3d.system.shell import header
from a3d.system.shell.geometry import BLOCK_BYTES

SELFTEST = "selftest.json"
_FOLDER = "selftest"
_PORT = "m_axi_gmem0"
_PAGE = 4096
_BUFFER = 2 * _PAGE - 2 * BLOCK_BYTES
_SERIAL = 0xA3D
# The offsets of a3d_control.v.
_ADDRESS, _KERNEL, _CALL, _PATIENCE, _EXPECTED, _STATUS, _OWN = (
    0x10, 0x18, 0x1C, 0x20, 0x28, 0x30, 0x40,
)  # fmt: skip


@dataclass
class _Contents:
    """Pieces of memory, each in a file."""

    package: Path
    stem: str
    pieces: list[dict[str, object]] = field(default_factory=list)

    def add(self, address: int, data: bytes) -> None:
        if data:
            name = f"{_FOLDER}/{self.stem}{len(self.pieces)}.bin"
            (self.package / name).write_bytes(data)
            self.pieces.append({"port": _PORT, "address": address, "file": name})


def write_selftests(
    system: System, calls: Mapping[str, Path], cycles: Mapping[str, Mapping[str, int]], out: Path
) -> None:
    """Write `selftest.json` for the first kernel, and `selftest-N.json` for each later one.

    By kernel, `calls` has the folder of its recorded calls, and `cycles` how long each takes.
    """
    (out / _FOLDER).mkdir()
    for number, core in enumerate(system.cores):
        call = _best_call(core, calls[core.kernel], cycles[core.kernel])
        text = json.dumps(_selftest(system, number, call, out), indent=1)
        name = f"selftest-{number}.json" if number else SELFTEST
        (out / name).write_text(text + "\n", encoding="utf-8")


def _best_call(core: Core, folder: Path, cycles: Mapping[str, int]) -> CallFiles:
    """The shortest that changes something. A NaN's payload is not kept, so one without is better."""

    def drawbacks(call: CallFiles) -> tuple[bool, bool, int]:
        results = read_image(call.after, core.interface).values()
        has_nan = any(values.dtype.kind == "f" and np.isnan(values).any() for values in results)
        return call.before.read_bytes() == call.after.read_bytes(), has_nan, cycles[call.name]

    return min(list_calls(folder), key=drawbacks)


def _selftest(system: System, number: int, call: CallFiles, out: Path) -> dict[str, object]:
    core, build = system.cores[number], int(system.build, 16)
    before, after = (read_image(file, core.interface) for file in (call.before, call.after))
    prefix = f"kernel{number}_" if number else ""
    given, expected = _Contents(out, f"{prefix}in"), _Contents(out, f"{prefix}out")

    slots, results = b"", b""
    scratch = []
    end = _BUFFER + header.HEADER_OFFSET + header.header_bytes(system)
    for slot in header_slots(core):
        if slot.kind == "SCALAR":
            slots += _on_card(slot, before).ljust(header.SLOT_BYTES, b"\0")
            results += (
                _on_card(slot, after).ljust(header.SLOT_BYTES, b"\0") if slot.written else b""
            )
            continue
        # Each array starts just before a boundary that no burst may cross.
        address = (end // _PAGE + 2) * _PAGE - BLOCK_BYTES
        data = _on_card(slot, before) if slot.kind == "ARRAY" else b""
        size = len(data) or slot.scratch_bytes
        slots += struct.pack("<II", (address - _BUFFER) // BLOCK_BYTES, size)
        given.add(address, data)
        if slot.kind == "ARRAY" and slot.written:
            expected.add(address, _on_card(slot, after))
        if slot.kind == "SCRATCH":
            scratch.append({"port": _PORT, "address": address, "bytes": size})
        end = address + size
    given.add(
        _BUFFER, bytes(header.HEADER_OFFSET) + slots.ljust(header.header_bytes(system), b"\0")
    )
    expected.add(_BUFFER + header.HEADER_OFFSET, results)
    expected.add(_BUFFER, struct.pack("<QII", build, 0, _SERIAL))

    return {
        "format": 1,
        "memory": given.pieces,
        "writes": [
            *_wide(_ADDRESS, _BUFFER),
            (_KERNEL, number),
            (_CALL, _SERIAL),
            *_wide(_PATIENCE, patience(core)),
            *_wide(_EXPECTED, build),
        ],
        "expect_registers": [(_STATUS, 0), *_wide(_OWN, build)],
        "expect_memory": expected.pieces,
        "scratch": scratch,
    }


def _wide(offset: int, value: int) -> list[tuple[int, int]]:
    return [(offset, value & 0xFFFFFFFF), (offset + 4, value >> 32)]


def _on_card(slot: HeaderSlot, image: Image) -> bytes:
    """A port's elements as the board's memory holds them, with zeros above their own bits."""
    raw = image[slot.name].view(f"<u{slot.host_bytes}")
    own_bits: NDArray[Any] = raw & ((1 << slot.bits) - 1)
    return own_bits.astype(f"<u{slot.card_bytes}").tobytes()
