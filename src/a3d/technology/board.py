"""A board file: what a card leaves for an accelerator, and how its memory and host are reached."""

import functools
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, ValidationError, model_validator

from a3d.support.errors import A3dError
from a3d.support.records import Record, Stored
from a3d.support.validation import explain
from a3d.support.yamlfile import read_yaml
from a3d.technology.devices import DEVICES, Device, DeviceFamily
from a3d.technology.resources import WORDS, Resources

BUNDLED = Path(__file__).parent / "boards"
LUT_FILL, OTHER_FILL = 70, 80
"""The percentage of each resource that a design may take. The router needs the rest."""
UNTIMED_MHZ = 200
"""The highest clock for a family that no open tool can time."""

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
# These names go into Tcl, Makefiles and shell commands.
Word = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]


class BoardResources(Resources):
    """What the board's own system leaves of the device."""

    luts: int = Field(gt=0)
    source: str


class BoardMemory(Record):
    """The memory bank that the accelerator's AXI4 master reaches."""

    bank: Annotated[str, StringConstraints(pattern=r"^\w+(\[\d+(:\d+)?\])?$")]
    """Its name in the platform."""
    megabytes: Positive
    bus_bits: Literal[64, 128, 256, 512]
    gb_s: Positive
    latency_ns: NonNegative
    """From a read address to its first data."""
    source: str


class HostLink(Record):
    """What a call costs between the host and that memory."""

    in_gb_s: Positive | None = None
    """To the card. Without the two rates, the host shares the memory and nothing is copied."""
    out_gb_s: Positive | None = None
    launch_us: NonNegative
    transfer_us: NonNegative = 0
    source: str


class ClockLimit(Record):
    """The fastest clock that the accelerator is given."""

    mhz: int = Field(ge=10, le=1000)
    source: str


class Board(Stored):
    """One card. Each section says where its figures come from."""

    name: Word
    family: DeviceFamily
    """`ecp5` boards get a LiteX system and a bitstream, and `xcup` boards a Vitis project."""
    part: Word
    platform: Word
    """The Vitis platform, or the module of `litex_boards.targets`."""
    resources: BoardResources
    memory: BoardMemory
    link: HostLink
    clock: ClockLimit

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.link.in_gb_s is None) != (self.link.out_gb_s is None):
            raise ValueError("`link` needs both of `in_gb_s` and `out_gb_s`, or neither")
        if self.resources.ultra_rams and not self.device.ultra_ram_shapes:
            raise ValueError(f"the family {self.family} has no URAM")
        return self

    @property
    def device(self) -> Device:
        """Its family's primitives."""
        return DEVICES[self.family]

    @property
    def shares_memory(self) -> bool:
        """Whether the host is the board's own processor, so that nothing crosses a link."""
        return self.link.in_gb_s is None

    @property
    def most_mhz(self) -> int:
        """The highest clock that a design is given."""
        if self.device.is_routed_by_open_tools:
            return self.clock.mhz
        return min(self.clock.mhz, UNTIMED_MHZ)

    @property
    def budget(self) -> Resources:
        """The most that a design may use."""
        fills = dict.fromkeys(WORDS, OTHER_FILL) | {"luts": LUT_FILL}
        amounts = self.resources.amounts()
        return Resources(**{name: amounts[name] * fills[name] // 100 for name in amounts})

    def price(self, used: Resources) -> float:
        """Some resources in LUTs: each counts as the same share of the LUTs as it is of its own."""
        return self.resources.luts * sum(used.shares_of(self.resources).values())

    def misfit(self, used: Resources) -> str:
        """Why a design does not fit, or nothing."""
        needed, allowed = used.amounts(), self.budget.amounts()
        excesses = [
            f"{needed[name]:,} {WORDS[name]}, where {self.name} allows {allowed[name]:,}"
            for name in used.beyond(self.budget)
        ]
        return "it needs " + ", and ".join(excesses) if excesses else ""


_bundled = functools.cache(read_yaml)  # Each of a run's hundreds of jobs is asked for its board.


def load_board(name: str | Path) -> Board:
    """Read a board file, or a bundled board's."""
    path = name if isinstance(name, Path) else BUNDLED / f"{name}.yaml"
    try:
        return Board.model_validate(read_yaml(path) if isinstance(name, Path) else _bundled(path))
    except ValidationError as error:
        raise A3dError(f"{path}: {explain(error, Board)}") from None
