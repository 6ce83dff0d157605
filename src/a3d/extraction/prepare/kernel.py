"""A prepared kernel as the later stages read it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from a3d.abi.image import Image, list_calls, read_image
from a3d.abi.interface import Interface, Native, Port
from a3d.arithmetic.headers import ELEMENTARY
from a3d.support.errors import A3dError

SOURCE = "kernel.cpp"
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_BITS = re.compile(r"\ba3d::(to|from)_bits")
_CALL = re.compile(r"\b(\w+)\s*\(")
_ARRAY = re.compile(r"\b(\w+)\s+\w+\s*\[")
_GROUP = re.compile(r"\btypedef\s+a3d::float(32|64)\s+(\w+)\s*;")


def elementary_calls(source: str) -> frozenset[str]:
    """The functions that a kernel calls whose last bit may differ from the C library's."""
    return ELEMENTARY.intersection(_CALL.findall(_COMMENT.sub(" ", source)))


@dataclass(frozen=True, eq=False)
class Sample:
    """The native ports before and after one call, recorded or made up."""

    name: str
    before: Image
    after: Image
    terms: Image = field(default_factory=dict)
    """For each element of a real output, the sum of its terms' magnitudes, from the probe."""


@dataclass(frozen=True)
class PreparedKernel:
    """The contents of a `prepare` folder."""

    folder: Path
    interface: Interface
    groups: dict[str, Native]
    calls: list[Sample]
    uses_bits: bool = False
    """It takes a real's bits as an integer, or the reverse, or writes a real to a mixed union."""
    text: str = ""
    """The source, without its comments."""

    @classmethod
    def load(cls, folder: Path) -> "PreparedKernel":
        """Read the folder, or say what is wrong with it."""
        interface = Interface.load(folder / "interface.json")
        source = (folder / SOURCE).read_text(encoding="utf-8-sig", errors="replace")
        text = _COMMENT.sub(" ", source)
        groups: dict[str, Native] = {
            name: "float32" if bits == "32" else "float64" for bits, name in _GROUP.findall(text)
        }
        for port in interface.ports:
            if port.dtype.kind == "f" and groups.get(port.group or "") != port.element:
                needed = f"typedef a3d::{port.element} {port.group};"
                raise A3dError(f"{folder / SOURCE} lacks `{needed}`, the type of port {port.name}")
        calls = []
        for call in list_calls(folder / "calls"):
            if not call.after.exists():
                raise A3dError(f"{call.after} is missing")
            before, after = read_image(call.before, interface), read_image(call.after, interface)
            calls.append(Sample(call.name, before, after))
        if not calls:
            raise A3dError(f"there is no recorded call in {folder / 'calls'}")
        overlaid = any(port.overlaid and port.direction != "in" for port in interface.ports)
        uses_bits = overlaid or _BITS.search(text) is not None
        return cls(folder, interface, groups, calls, uses_bits, text)

    @property
    def in_memory(self) -> set[str]:
        """The groups of ports and of arrays."""
        on_ports = {port.group for port in self.reals.values() if port.group}
        return on_ports | (self.groups.keys() & set(_ARRAY.findall(self.text)))

    @property
    def reals(self) -> dict[str, Port]:
        """The real-valued ports, by name."""
        return {port.name: port for port in self.interface.ports if port.group}

    @property
    def outputs(self) -> dict[str, Port]:
        """The real-valued ports that the kernel writes, by name."""
        return {name: port for name, port in self.reals.items() if port.direction != "in"}

    @property
    def calls_made(self) -> int:
        """How often the kernel was called. A call is named by number, and the last is kept."""
        return max(int(call.name) + 1 if call.name.isdecimal() else 1 for call in self.calls)

    @property
    def growth(self) -> float:
        """How many times longer than in any recorded call the bounds let the main arrays be."""
        used = {
            port.name: max(call.before[port.name].size for call in self.calls)
            for port in self.interface.ports
        }
        least = max(1, max(used.values(), default=0) // 16)
        main = [port for port in self.interface.ports if used[port.name] >= least]
        return max(((port.depth or 1) / used[port.name] for port in main), default=1)
