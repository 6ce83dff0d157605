"""Static allocation: each of the kernel's own allocations gets a fixed part of its region's arrays.

    double *t = malloc(n * 8);      ->      static double t[400];   a3d::require(n * 8 <= 3200);

A constant size gets exactly its room; any other gets headroom over the most that a call asked for.
Where several blocks from one allocation were live at once, it gets a pool of such slots.
"""

from dataclasses import dataclass

from a3d.compiler.loops import natural_loops
from a3d.extraction.host.layout import MAX_ELEMENTS, Layout, Pool, RegionLayout
from a3d.extraction.ir.body import Op, Unsupported, known
from a3d.extraction.ir.opcodes import Opcode, Qualifier
from a3d.extraction.ir.regions import Region
from a3d.extraction.prepare.recorded import Recorded
from a3d.extraction.prepare.region_layouts import regions_with_blocks, room

_NO_LIMIT = 1 << 62
_LARGEST_LISTED = (1 << 31) - 2
"""An entry of a table of blocks has 32 bits."""


@dataclass(frozen=True)
class Slot:
    """The elements of a region that one allocation always gets."""

    index: int
    """The index that its pointer carries."""
    bytes: int
    """The most that it may ask for. For a `depth`, these are levels."""
    reused: bool
    """It is on the heap and in a loop, so a slot must be free when it is made again."""
    copies: int = 1
    spacing: int = 1
    """The elements from one copy to the next."""
    first: int = 0
    """The element in which the block begins."""
    is_listed: bool = False
    """Its region's table of blocks must know it."""


def reserve(layout: Layout, recorded: Recorded, headroom: float) -> dict[Op, Slot]:
    """Give each allocation room at the start of its region."""
    return _Allocator(layout, recorded, headroom).run()


class _Allocator:
    def __init__(self, layout: Layout, recorded: Recorded, headroom: float) -> None:
        self.layout, self.recorded, self.headroom = layout, recorded, headroom
        self.points, self.body = layout.points, layout.points.body
        self.loops = natural_loops(self.body.edges())
        self.homes = {op: label for label, ops in self.body.blocks.items() for op in ops}
        self.levels: dict[str, int] = {}
        """The room of each recursion, by its `depth`."""

    def run(self) -> dict[Op, Slot]:
        slots = {}
        for op in self.body.ops_of(Opcode.DEPTH):
            self.levels[op.name] = room(self.recorded.largest(op) + 1, self.headroom)
            slots[op] = Slot(0, self.levels[op.name], reused=False)
        self.layout.own_arrays = ["the stack of its recursion"] if self.levels else []
        listed = regions_with_blocks(self.points, self.recorded)
        for region in self.points.regions:
            if region not in self.points.host:
                self.layout.placements[region] = RegionLayout(capacity=0)
            placement = self.layout.placement(region)
            placement.lists_blocks = region in listed
            for op in self.points.allocations(region):
                slots[op] = self._slot(op, region)
            if placement.lists_blocks and not placement.reserved:
                # Freeing null reads the table's first entry.
                placement.capacity += 1
                placement.reserved = 1
        return slots

    def _slot(self, op: Op, region: Region) -> Slot:
        headers = [header for header, loop in self.loops.items() if self.homes[op] in loop]
        on_heap = op.qualifier is Qualifier.HEAP
        if headers and not on_heap and self._may_outlive_iteration(region, headers):
            raise Unsupported(op, "stack memory from a loop that may be used in a later iteration")
        placement = self.layout.placement(region)
        first, count, limit, skipped = placement.reserved, 1, _NO_LIMIT, 0
        start = self.points.places[op.name].offset
        if region.stride:
            skipped, start = divmod(start, region.stride)
            count = self._elements(op, region, start)
            if op.name not in self.body.frames:
                limit = count * region.stride - start
            if placement.reserved:
                # A gap, so that a pointer past the end of one allocation is not one to the next.
                first += 1
        reused, is_listed = bool(headers) and on_heap, placement.lists_blocks and on_heap
        copies = self._copies(op, region) if reused else 1
        spacing = count + 1 if region.stride else 1
        end = first + (copies - 1) * spacing + count
        if end > MAX_ELEMENTS:
            raise Unsupported(op, f"blocks that would need more than {MAX_ELEMENTS:,} elements")
        placement.capacity += end - placement.reserved
        placement.reserved = end
        if is_listed:
            limit = min(limit, _LARGEST_LISTED)
            placement.pools.append(Pool(first, spacing, copies, start))
        return Slot(first - skipped, limit, reused, copies, spacing, first, is_listed)

    def _copies(self, op: Op, region: Region) -> int:
        """An array that grows needs two: it is copied before the old one is freed."""
        live = self.recorded.most_live(op)
        if live <= 1 or (live == 2 and known(op.args[0]) is None):
            return max(live, 1)
        return self._with_headroom(live, region)

    def _elements(self, op: Op, region: Region, start: int) -> int:
        """The room of an allocation that begins `start` bytes into an element."""
        size = known(op.args[0])
        frames = self.body.frames.get(op.name)
        if frames and frames.depth in self.levels:
            size = frames.size * self.levels[frames.depth]
        end = start + (size or self.recorded.largest(op) or 1)
        count = (end + region.stride - 1) // region.stride
        if size is not None:
            return count
        return self._with_headroom(count, region)

    def _with_headroom(self, count: int, region: Region) -> int:
        name = f"its own array {self.layout.names.regions[region].path}"
        if name not in self.layout.own_arrays:
            self.layout.own_arrays.append(name)
        return room(count, self.headroom)

    def _may_outlive_iteration(self, region: Region, headers: list[str]) -> bool:
        """Whether a pointer into a region is kept in memory, or passed round one of some loops."""
        phis = [phi for header in headers for phi in self.body.phis(header)]
        carried = [self.points.places.get(phi.name) for phi in phis]
        is_carried = any(place and place.region is region for place in carried)
        return is_carried or bool(self.points.pointers_to(region))
