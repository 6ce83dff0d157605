"""How each region of the application's memory is laid out on a kernel's ports."""

from dataclasses import dataclass, field

from a3d.extract.body import local_name
from a3d.extract.names import Names
from a3d.extract.pointsto import PointsTo
from a3d.extract.regions import Field, Region
from a3d.ports.interface import Port

MAX_ELEMENTS = 1 << 28
"""Indices are 32-bit, and those of null and of unknown objects lie beyond this on the negative side."""


@dataclass
class Placement:
    """One region's room. By default it is every allocation that is pointed to, without a limit."""

    window: bool = False
    """It starts at the one pointer that leads to it, so the kernel needs no index for that pointer."""
    required: bool = False
    """The host falls back if that pointer is null."""
    capacity: int = MAX_ELEMENTS
    reserved: int = 0
    count_port: str | None = None


@dataclass
class Layout:
    """The placements of a kernel's regions, and the ports of their fields."""

    points: PointsTo
    names: Names
    placements: dict[Region, Placement] = field(default_factory=dict)
    ports: list[Port] = field(default_factory=list)
    port_of: dict[Field, str] = field(default_factory=dict)

    def placement(self, region: Region) -> Placement:
        """A region's placement, made on first use."""
        return self.placements.setdefault(region, Placement())


def code_regions(points: PointsTo) -> set[Region]:
    """The regions whose pointers are functions."""
    pointers = [op.name if op.kind == "function" else local_name(op.args[0]) for op in points.body.ops() if op.kind in ("function", "unseen")]
    return {points.places[name].region for name in pointers if name in points.places}


def element_bounds(region: Region) -> tuple[int, int]:
    """The first byte of an element that is in a field, and the byte after the last."""
    ends = [
        field.offset + field.type.size + sum(level.stride * (level.count - 1) for level in field.levels[1:])
        for field in region.fields.values()
    ]
    return min((offset for offset, _ in region.fields), default=0), max(ends, default=0)
