"""How each region of the application's memory is laid out on a kernel's ports."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from a3d.abi.interface import Element, Port
from a3d.extraction.ir.body import local_name
from a3d.extraction.ir.opcodes import Opcode
from a3d.extraction.ir.regions import Field, Region
from a3d.extraction.passes.names import SourceNames, is_unsigned
from a3d.extraction.passes.pointsto import PointsTo
from a3d.llvm.types import FloatType

MAX_ELEMENTS = 1 << 28
NO_OBJECT, UNKNOWN_OBJECT = -(1 << 30), -(1 << 29)
"""The 32-bit indices that stand for null and for a pointer that the host could not follow, as in
`a3d_host.h`."""


class Pool(NamedTuple):
    """The evenly spaced slots of one allocation, as in `a3d_host.h`."""

    first: int
    spacing: int
    slots: int
    offset: int
    """Where a block begins in its first element."""


@dataclass
class RegionLayout:
    """One region's room. By default it is every allocation that is pointed to, without a limit."""

    window: bool = False
    """It starts at the one pointer that leads to it, which therefore needs no index."""
    required: bool = False
    """The host falls back if that pointer is null."""
    capacity: int = MAX_ELEMENTS
    usual: int = 0
    """Of a window, the elements that are enough for the `production` run; 0 if that is unknown."""
    reserved: int = 0
    count_port: str | None = None
    lists_blocks: bool = False
    """It has a table of its heap blocks, since the kernel resizes some or shares them."""
    block_port: str | None = None
    pools: list[Pool] = field(default_factory=list)
    """Those whose blocks the host may have to make."""


@dataclass
class Layout:
    """The placements of a kernel's regions, and the ports of their fields."""

    points: PointsTo
    names: SourceNames
    placements: dict[Region, RegionLayout] = field(default_factory=dict)
    ports: list[Port] = field(default_factory=list)
    port_of: dict[Field, str] = field(default_factory=dict)
    own_arrays: list[str] = field(default_factory=list)
    """The names of the kernel's own allocations that got their room from the recorded calls."""

    def placement(self, region: Region) -> RegionLayout:
        """A region's placement, made on first use."""
        return self.placements.setdefault(region, RegionLayout())

    def element(self, field: Field) -> Element:
        """A field's type on a port."""
        if field.target:
            return "int32"
        if isinstance(field.type, FloatType):
            kind = "float"
        else:
            kind = "uint" if is_unsigned(self.names.fields[field].declared) else "int"
        return cast(Element, f"{kind}{8 * field.type.size}")


def code_regions(points: PointsTo) -> set[Region]:
    """The regions whose pointers are functions."""
    pointers = [
        op.name if op.kind is Opcode.FUNCTION else local_name(op.args[0])
        for op in points.body.ops_of(Opcode.FUNCTION, Opcode.UNSEEN)
    ]
    return {points.places[name].region for name in pointers if name in points.places}


def element_bounds(fields: Collection[Field]) -> tuple[int, int]:
    """The first byte of an element that is in one of some fields, and the byte after the last."""
    start = min((field.offset for field in fields), default=0)
    return start, max(map(_end, fields), default=0)


def _end(field: Field) -> int:
    """The byte after a field, in the last element of each array around it."""
    last = sum(level.stride * (level.length - 1) for level in field.levels[1:])
    return field.offset + last + field.type.size
