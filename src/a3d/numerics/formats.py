"""The chosen number formats: their record, their C++ typedefs and the hardware's ports."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from a3d.ports.image import Image
from a3d.ports.interface import Interface, Port
from a3d.records import Record, Stored

Native = Literal["float32", "float64"]
Trait = Literal["EXACT", "PORT", "SIGN"]
RECORD = "formats.json"
HEADER = "formats.h"
EXPONENT_BITS = 8


class Format(Record):
    """The type of one group. `native/a3d_types.h` defines each kind and trait."""

    native: Native
    kind: Literal["fixed", "float", "ieee", "zero", "unreached"]
    width: int
    integer: int = 2
    """The bits before the point, with the sign, of the largest value."""
    traits: list[Trait] = []
    error: int | None = None
    """A decision within 2 to this power of a tie raises the status."""
    floor: int | None = None
    """A divisor, or the argument of a root or a logarithm, below 2 to this power raises the status."""
    reason: str

    @classmethod
    def ieee(cls, native: Native, reason: str) -> "Format":
        """The application's own type."""
        return cls(native=native, kind="ieee", width=8 * np.dtype(native).itemsize, reason=reason)

    @property
    def mantissa(self) -> int:
        """The bits of a narrow float's mantissa, with the sign."""
        return self.width - EXPONENT_BITS

    @property
    def step(self) -> float:
        """The value of the lowest bit, at the lowest exponent."""
        return 2.0 ** (self.integer - (self.mantissa + 255 if self.kind == "float" else self.width))

    @property
    def resolution(self) -> float:
        """The largest error of a tiny value."""
        return {"fixed": self.step, "float": self.limit * 2.0**-255}.get(self.kind, 0.0)

    @property
    def limit(self) -> float:
        """Any input but zero must be smaller than this."""
        return 2.0 ** (self.integer - 1) if self.kind in ("fixed", "float") else 0.0

    def encode(self, values: NDArray[np.float64]) -> NDArray[np.int64]:
        """The codes of values that are within the limit."""
        if self.kind != "float":
            return round_to_odd(values, self.step)
        mantissas, exponents = np.frexp(values)
        halves = mantissas == -0.5
        codes = round_to_odd(np.where(halves, -1, mantissas), 2.0 ** (1 - self.mantissa)) << EXPONENT_BITS
        return np.where(values == 0, 0, codes + (exponents - halves - self.integer + 256).clip(0))

    @property
    def cpp(self) -> str:
        """The C++ type."""
        guards = ["a3d::NONE" if guard is None else str(guard) for guard in (self.error, self.floor)]
        guards = guards[: 2 if self.floor is not None else self.error is not None]
        match self.kind:
            case "fixed" | "float":
                size, guards = (self.width, guards) if self.kind == "fixed" else (self.mantissa, guards[1:])
                traits = " | ".join(f"a3d::{trait}" for trait in self.traits) or "a3d::PLAIN"
                rest = [traits, *guards] if self.traits or guards else []
                return f"a3d::{self.kind.title()}<{', '.join([str(size), str(self.integer), *rest])}>"
            case "ieee":
                return f"a3d::Ieee<{', '.join(['float' if self.native == 'float32' else 'double', *guards])}>"
            case _:
                return f"a3d::{self.kind.title()}"


class PortGuard(Record):
    """What the host checks of the largest magnitude on a real port."""

    least_input: float = 0
    """An input below this, unless it is all zero, is too small for its format."""
    least_output: float = 0
    """A result below this is too close to its own error."""
    may_be_zero: bool = True
    """Whether a call may produce only zeros or change nothing, which rounding could also cause."""


class Coupling(Record):
    """Groups whose errors add up, so that some must be wider than they would be alone."""

    through: str
    groups: list[str]


class Price(Record):
    """The HLS engine's estimate for one choice of formats, with every inner loop pipelined."""

    area: float
    cycles: int


class Formats(Stored):
    """What the numerics stage chose, and what it measured with the compiled kernel."""

    groups: dict[str, Format]
    ports: dict[str, PortGuard] = {}
    coupled: list[Coupling] = []
    prices: dict[str, Price] = {}
    """The choices that were compared, cheapest first."""
    error: float = 0
    """The largest relative error on any recorded call."""
    held_out: list[str] = []
    """The recorded calls that set ranges, but no precision."""
    fallbacks: dict[str, str] = {}
    """The recorded calls that raise the status, and why."""
    unseen_run: int = 0
    """Altered calls that were made after the search and came out within tolerance."""
    unseen_fallbacks: int = 0
    """Altered calls that a guard stopped."""

    @classmethod
    def ieee(cls, groups: dict[str, Native], reason: str) -> "Formats":
        """The application's own types throughout."""
        return cls(groups={name: Format.ieee(native, reason) for name, native in groups.items()})

    def header(self) -> str:
        """The text of `formats.h`."""
        plain = all(f.kind == "ieee" and f.error is None and f.floor is None for f in self.groups.values())
        lines = [f"typedef {f'a3d::{f.native}' if plain else f.cpp} {name};" for name, f in self.groups.items()]
        column = max(map(len, lines), default=0)
        noted = (f"{line:{column}}  // {f.reason}\n" for line, f in zip(lines, self.groups.values(), strict=True))
        return "// The format of each group of real values. a3d_types.h explains the parameters.\n" + "".join(noted)

    def coded(self, port: Port) -> Format | None:
        """The format of a port whose elements the host converts."""
        found = self.groups[port.group] if port.group else None
        return found if found and found.kind != "ieee" else None

    def hardware_interface(self, native: Interface) -> Interface:
        """The prepared kernel's ports, in these formats."""
        ports = [
            port.model_copy(update={"element": "int64", "bits": coded.width}) if (coded := self.coded(port)) else port
            for port in native.ports
        ]
        return Interface(top=native.top, ports=ports)

    def hardware_image(self, native: Interface, image: Image) -> Image:
        """A call's inputs as `native/convert.cpp` sends them."""
        sent = dict(image)
        for port in native.ports:
            if coded := self.coded(port):
                values = widened(image[port.name])
                fits = ((values == 0) | (abs(values) < coded.limit)) & (port.direction != "out")
                codes = coded.encode(np.where(fits, values, 0))
                sent[port.name] = np.where(fits, codes, -(1 << (coded.width - 1)))
        return sent


def widened(values: NDArray[Any]) -> NDArray[np.float64]:
    """Reals as doubles. Elements that a kernel never reads can hold any bits, signalling NaNs too."""
    with np.errstate(invalid="ignore"):
        return values.astype(np.float64)


def round_to_odd(values: NDArray[np.float64], step: float) -> NDArray[np.int64]:
    """The fixed-point codes of values that fit in 63 bits."""
    steps = abs(values) / step
    codes = steps.astype(np.int64)
    codes |= (codes != steps) | ((values != 0) & (codes == 0))
    return np.where(values < 0, -codes, codes)
