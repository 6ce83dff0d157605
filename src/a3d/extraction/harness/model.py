"""What harness.json holds."""

from a3d.extraction.closure.model import Guard
from a3d.support.records import Record, Stored

FILE = "harness.json"
Trace = dict[str, tuple[int, int]]
"""By operation, the least and the greatest address that it touched or size that it asked for.

A release has 1 for a block of the application's, and an allocation a further entry for the number
of its blocks that were live."""


class Extent(Record):
    """The most of one region that a call of the `production` run was seen to need."""

    accesses: list[str]
    """The operations that use the region. Their names outlast its later joining with others."""
    objects: int
    bytes: int
    """Of all elements that could be reached."""
    touched_bytes: int
    """If it has one object: from its pointer up to the last element that was used."""


class Production(Record):
    """What the survey of the `production` run found."""

    calls: int
    busiest: int
    operations: float
    """The arithmetic of a call, as the mean of all calls."""
    busiest_operations: int
    extents: list[Extent]
    allocations: dict[str, int]
    """The greatest value of each entry of a `Trace` that is no address."""

    @property
    def reach(self) -> int:
        """The bytes of the largest call's data."""
        return sum(each.touched_bytes if each.objects == 1 else each.bytes for each in self.extents)


class Replays(Stored):
    """The outcome of each recorded call, by name."""

    traces: dict[str, Trace]
    """The calls that replayed bit for bit."""
    set_aside: dict[str, Guard]
    """The calls that take a path which only the original code has."""
    production: Production | None = None
