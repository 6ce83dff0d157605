"""A design as nets and the elements that drive them."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from a3d.hls.design import Memory, Scalar
from a3d.hls.ir.model import NO_ARRAY, Array
from a3d.hls.operators.model import Implementation
from a3d.hls.scheduling.bits import ONE, ZERO, Bit, Bits, whole


@dataclass(eq=False)
class Net:
    """A named vector."""

    name: str
    width: int
    direction: Literal["input", "output"] | None = None

    @property
    def bits(self) -> "Signal":
        """All of it."""
        return whole(self, self.width)


type Signal = Bits[Net]
type When = tuple[Bit[Net], ...]
"""A condition: all these bits are high."""


def when(*bits: Bit[Net]) -> When:
    """The condition that all of some bits are high."""
    return (ZERO,) if ZERO in bits else tuple(bit for bit in dict.fromkeys(bits) if bit != ONE)


class MuxInputs(dict[Signal, list[When]]):
    """Signals, and the conditions under which each is wanted. No two are wanted at once."""

    def offer(self, signal: Signal, condition: When) -> None:
        """Add a case."""
        self.setdefault(signal, []).append(condition)

    def conditions(self) -> list[When]:
        """Those of all the signals."""
        return [condition for conditions in self.values() for condition in conditions]


@dataclass(eq=False)
class Logic:
    """An operation of the IR that is a Verilog expression."""

    net: Net
    op: str
    operands: list[Signal]
    note: str = ""
    table: Array = NO_ARRAY


@dataclass(eq=False)
class Select:
    """A multiplexer.

    When no signal is wanted its output does not matter, unless it is `quiet`: then it is zero.
    """

    net: Net
    choice: MuxInputs
    quiet: bool = False


@dataclass(eq=False)
class AnyOf:
    """One bit that is high when any condition holds."""

    net: Net
    conditions: list[When]


@dataclass(eq=False)
class Register:
    """Keeps its value when no signal is wanted."""

    net: Net
    choice: MuxInputs
    control: bool = False
    """Reset and a failed check clear it."""
    lut_share: float = 0
    """As a stage of a shift register in LUTs, what each of its bits takes of one."""


@dataclass(eq=False)
class Instance:
    """A library module."""

    net: Net
    name: str
    variant: Implementation
    go: Bit[Net]
    operands: list[Signal]


Element = Logic | Select | AnyOf | Register | Instance


@dataclass
class Section:
    """Elements that belong together.

    Each reads only registers, instances, inputs and the elements before it.
    """

    title: str
    elements: list[Element] = field(default_factory=list)

    def add[E: Element](self, element: E) -> E:
        """Append an element."""
        self.elements.append(element)
        return element


@dataclass
class Netlist:
    """All of a design but the logic of `done` and `status`, which reads `returns` and `raised`."""

    start: Net = field(default_factory=lambda: Net("start", 1, "input"))
    returns: Net = field(default_factory=lambda: Net("returns", 1))
    raised: Net = field(default_factory=lambda: Net("raised", 8))
    ports: list[Net] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    scalars: list[Scalar] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    _names: Counter[str] = field(default_factory=Counter)

    def name(self, hint: str) -> str:
        """A new name. It ends in `_` and a number, so it is no keyword and no port's."""
        plain = re.sub(r"[^A-Za-z0-9]+", "_", hint)
        stem = plain.lstrip("0123456789_").rstrip("_")[:60] or "value"
        self._names[stem] += 1
        return f"{stem}_{self._names[stem] - 1}"

    def net(self, hint: str, width: int) -> Net:
        """A new net inside the module."""
        return Net(self.name(hint), width)

    def port(self, name: str, width: int, direction: Literal["input", "output"]) -> Net:
        """A new port of the module."""
        self.ports.append(Net(name, width, direction))
        return self.ports[-1]

    def section(self, title: str) -> Section:
        """A new section, after the others."""
        self.sections.append(Section(title))
        return self.sections[-1]

    def elements(self) -> list[Element]:
        """Those of all sections."""
        return [element for section in self.sections for element in section.elements]
