"""The chosen number formats: their record, their C++ typedefs and the hardware's ports."""

from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from a3d.abi.image import Image
from a3d.abi.interface import Interface, Native, Port
from a3d.arithmetic.headers import BINARY_ELEMENTARY, ELEMENTARY
from a3d.support.records import Record, Stored

Trait = Literal["EXACT", "PORT", "SIGN", "TRUE_ZERO", "FROM_ZERO"]
RECORD = "formats.json"
HEADER = "formats.h"
EXPONENT_BITS = 8
_NATIVE_CPP = {"float32": "float", "float64": "double"}


class Allowance(Record):
    """The error that a value of an IEEE group in memory is taken to have.

    See `native/a3d_running_error.h`.
    """

    relative: int
    scale: int | None
    checked: bool
    """Every value that is stored must be within it. Otherwise it is only for those that a port
    comes with, and the others keep their own bounds.
    """
    is_limited: bool = False
    """Those own bounds must stay within a few allowances, since the values are results."""

    @property
    def exponents(self) -> str:
        """As the arguments of a C++ template."""
        return f"{self.relative}, {_exponent(self.scale)}"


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
    """A divisor, or the argument of a root or logarithm, below 2 to this power raises it too."""
    least: int | None = None
    """So does being given a value or a term below 2 to this power, other than zero."""
    running_error: Literal["carried"] | Allowance | None = None
    """How an IEEE group keeps a bound on its error, if a decision needs one."""
    margin: int | None = None
    """An IEEE group depends on an order-free sum. A comparison that is within 2 to this power of a
    tie, relative to its operands, raises the status.
    """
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
    def log_step(self) -> int:
        """The power of two that `step` is."""
        span = self.mantissa + 255 if self.kind == "float" else self.width
        return self.integer - span

    @property
    def step(self) -> float:
        """The value of the lowest bit, at the lowest exponent."""
        return 2.0**self.log_step

    @property
    def limit(self) -> float:
        """Any input but zero must be smaller than this."""
        return 2.0 ** (self.integer - 1) if self.kind in ("fixed", "float") else 0.0

    def encode(self, values: NDArray[np.float64]) -> NDArray[np.int64]:
        """The codes of values that are within the limit."""
        if self.kind != "float":
            return round_to_odd(values, self.step)
        mantissas, exponents = np.frexp(values)
        # In two's complement the normal form of -1/2 is -1, with an exponent that is one lower.
        halves = mantissas == -0.5
        mantissa_codes = round_to_odd(np.where(halves, -1, mantissas), 2.0 ** (1 - self.mantissa))
        exponent_codes = (exponents - halves - self.integer + 256).clip(0)
        return np.where(values == 0, 0, (mantissa_codes << EXPONENT_BITS) + exponent_codes)

    @property
    def native_cpp(self) -> str:
        """The application's type."""
        return _NATIVE_CPP[self.native]

    @property
    def cpp(self) -> str:
        """The C++ type."""
        native = self.native_cpp
        match self.kind, self.running_error:
            case "fixed" | "float", _:
                size = self.width if self.kind == "fixed" else self.mantissa
                traits = " | ".join(f"a3d::{trait}" for trait in self.traits) or "a3d::PLAIN"
                guards = map(_exponent, (self.error, self.floor, self.least))
                parameters = [str(size), str(self.integer), traits, *guards]
                while parameters[-1] in ("a3d::NONE", "a3d::PLAIN"):
                    parameters.pop()
                return f"a3d::{self.kind.title()}<{', '.join(parameters)}>"
            case "ieee", Allowance(checked=True) as allowance:
                return f"a3d::running::Stored<{native}, {allowance.exponents}>"
            case "ieee", "carried" | Allowance():
                return f"a3d::running::Carried<{native}>"
            case "ieee", _ if self.margin is not None:
                return f"a3d::Drifting<{native}, {self.margin}>"
            case "ieee", _:
                return f"a3d::Ieee<{native}>"
        return f"a3d::{self.kind.title()}"


def _exponent(guard: int | None) -> str:
    return "a3d::NONE" if guard is None else str(guard)


class Window(Record):
    """The fixed-point window in which doubles are added up."""

    lowest: int
    highest: int
    """The exponent of the largest term must be within these two."""
    digits: int | None
    """Terms of both signs must leave so many bits of the total sure to be the application's."""


class Convergence(Record):
    """What a call must show of a residual. See `sums/convergence.py`."""

    fall_bits: int
    """The largest term of its last run is at least so many binades below the largest of all."""
    most_runs: int

    @property
    def cpp(self) -> str:
        """The C++ type of the guard."""
        return f"a3d::Convergence<{self.fall_bits}, {self.most_runs}>"


class OrderFreeSum(Record):
    """A variable whose terms one loop adds as integers. See `native/a3d_sums.h`."""

    variable: str
    group: str
    loop: int
    """The number of the loop, in the order of the prepared kernel's text."""
    trip_bits: int
    """Fewer than 2 to this power of its terms may be other than zero."""
    window: Window | None = None
    """An IEEE group needs one. A fixed-point group has the same bits in any order."""
    is_beside_scatter: bool = False
    """Its variable is only read if the loop adds to it. See `native/a3d_scatter.h`."""
    convergence: Convergence | None = None
    """Set for the residual of a recurrence that order-free sums reach."""

    @property
    def cpp(self) -> str:
        """The C++ type of the accumulator."""
        if self.is_beside_scatter:
            return f"a3d::SideSum<{self.group}, {self.trip_bits}>"
        if not self.window:
            return f"a3d::FixedSum<{self.group}, {self.trip_bits}>"
        limits = f"{self.window.lowest}, {self.window.highest}, {self.trip_bits}"
        return f"a3d::RealSum<{self.group}, {limits}, {_exponent(self.window.digits)}>"


class OrderFreeScatter(Record):
    """An array to whose elements one loop only adds integers. See `native/a3d_scatter.h`."""

    array: str
    group: str
    loop: int
    """The number of the loop, in the order of the prepared kernel's text."""
    entry_bits: int
    """Of the ledger that bounds each element's terms."""

    @property
    def entry(self) -> str:
        """The C++ type of the ledger's elements."""
        return f"uint{self.entry_bits}_t"

    @property
    def cpp(self) -> str:
        """The C++ type of the accumulator."""
        return f"a3d::ScatterSum<{self.group}, {self.entry}>"


class Contrast(Record):
    """Some result of a call must be far enough from what the host might subtract from it.

    That is `least` away, or else `absolute` plus `relative` times its magnitude.
    """

    ONE: ClassVar[str] = "1"
    EACH_OTHER: ClassVar[str] = "each other"

    against: str
    """One of those two, which are held against magnitudes, or an input array of the same length."""
    least: float
    absolute: float
    relative: float


class PortGuard(Record):
    """What the host checks of the elements of a narrow port."""

    least_input: float = 0
    """An input below this, other than zero, is too small for its format."""
    least_output: float = 0
    """A result below this, other than zero, is too close to its own error."""
    may_be_zero: bool = True
    """Whether a result of zero is known to be the application's too."""
    cancels: bool = False
    """The results are sums that may cancel, so the tolerance applies to their terms' magnitudes."""
    contrasts: list[Contrast] = []


class Coupling(Record):
    """Groups whose errors add up, so that they share what one output or decision allows."""

    through: str
    groups: list[str]


class LibraryFunction(Record):
    """An elementary function that has the C library's own bits. See `c_library.py`."""

    name: str
    native: Native
    samples: list[str]
    """Two arguments and the result, as C literals, by which the host knows that library."""

    @property
    def native_cpp(self) -> str:
        """The type of its arguments."""
        return _NATIVE_CPP[self.native]

    @property
    def symbol(self) -> str:
        """Its name in the library."""
        return f"{self.name}f" if self.native == "float32" else self.name

    @property
    def is_binary(self) -> bool:
        """Whether it takes two arguments."""
        return self.name in BINARY_ELEMENTARY

    @property
    def cpp(self) -> str:
        """The line that puts it in use."""
        macro = "A3D_AS_GLIBC_BINARY" if self.is_binary else "A3D_AS_GLIBC"
        return f"{macro}({self.name}, {self.native_cpp})\n"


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
    """The largest error of any value in a recorded call, over its magnitude or its terms'."""
    held_out: list[str] = []
    """The recorded calls that set ranges, but no guards, and so may fall back."""
    most_calls: int | None = None
    """Errors may add up from call to call, so the host offloads no more than this in one run."""
    most_trips: int | None = None
    """The application's sums round at each trip, so the hardware stops a call that adds more terms."""
    sums: list[OrderFreeSum] = []
    scatters: list[OrderFreeScatter] = []
    extremes: list[str] = []
    """The variables whose maximum or minimum some loop finds with integers, to the same bits."""
    library_functions: list[LibraryFunction] = []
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

    @property
    def reordered(self) -> set[str]:
        """The IEEE groups that have an order-free sum, and so not the application's bits."""
        return {each.group for each in self.sums if each.window}

    @property
    def inexact_functions(self) -> frozenset[str]:
        """The elementary functions whose last place may not be the C library's."""
        natives = {group.native for group in self.groups.values()}
        exact = {(each.name, each.native) for each in self.library_functions}
        return frozenset(
            name for name in ELEMENTARY if any((name, native) not in exact for native in natives)
        )

    def header(self) -> str:
        """The text of `formats.h`."""
        heading = (
            "// The format of each group of real values. a3d_types.h explains the parameters.\n"
        )
        types = {name: group.cpp for name, group in self.groups.items()}
        if any(group.running_error for group in self.groups.values()):
            heading = (
                "// How each group of real values keeps a bound on its error.\n"
                '#include "a3d_running_error.h"\n\n'
            )
            types = {
                name: cpp.replace("a3d::Ieee", "a3d::running::Plain") for name, cpp in types.items()
            }
        elif all(group.kind == "ieee" and group.margin is None for group in self.groups.values()):
            types = {name: f"a3d::{group.native}" for name, group in self.groups.items()}
        if self.scatters:
            heading = f'#include "a3d_scatter.h"\n\n{heading}'
        elif self.sums or self.extremes:
            heading = f'#include "a3d_sums.h"\n\n{heading}'
        if self.library_functions:
            chosen = "".join(each.cpp for each in self.library_functions)
            heading = f'#include "a3d_glibc.h"\n\n{chosen}\n{heading}'
        lines = {name: f"typedef {cpp} {name};" for name, cpp in types.items()}
        column = max(map(len, lines.values()), default=0)
        return heading + "".join(
            f"{line:{column}}  // {self.groups[name].reason}\n" for name, line in lines.items()
        )

    def coded(self, port: Port) -> Format | None:
        """The format of a port whose elements the host converts."""
        found = self.groups[port.group] if port.group else None
        return found if found and found.kind != "ieee" else None

    def hardware_interface(self, native: Interface) -> Interface:
        """The prepared kernel's ports, in these formats."""
        ports = []
        for port in native.ports:
            if coded := self.coded(port):
                ports.append(port.model_copy(update={"element": "int64", "bits": coded.width}))
            else:
                ports.append(port)
        return Interface(top=native.top, ports=ports)

    def hardware_image(self, native: Interface, image: Image) -> Image:
        """A call's inputs as `native/convert.cpp` sends them."""
        sent = dict(image)
        for port in native.ports:
            if coded := self.coded(port):
                values = widened(image[port.name])
                least = self.ports.get(port.name, PortGuard()).least_input
                in_range = (least <= abs(values)) & (abs(values) < coded.limit)
                has_code = np.where(values == 0, ~np.signbit(values), in_range)
                fits = has_code & (port.direction != "out")
                codes = coded.encode(np.where(fits, values, 0))
                # The lowest code stands for no value. Reading it raises the status.
                no_value = -(1 << (coded.width - 1))
                sent[port.name] = np.where(fits, codes, no_value)
        return sent


def widened(values: NDArray[Any]) -> NDArray[np.float64]:
    """Reals as doubles. An element that is never read can hold any bits, even a signalling NaN."""
    with np.errstate(invalid="ignore"):
        return values.astype(np.float64)


def round_to_odd(values: NDArray[np.float64], step: float) -> NDArray[np.int64]:
    """The fixed-point codes of values that fit in 63 bits.

    Rounding to odd truncates, and sets the last bit if anything was lost. With a step of 1, both
    2.25 and 3.75 give 3, and 0.01 gives 1. It has no bias, keeps every sign, and makes no zero.
    """
    steps = abs(values) / step
    codes = steps.astype(np.int64)
    inexact = codes != steps
    underflowed = (values != 0) & (codes == 0)
    codes |= inexact | underflowed
    return np.where(values < 0, -codes, codes)
