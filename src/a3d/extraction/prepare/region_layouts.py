"""Choosing the form and the room of each of the application's regions.

A region is a window if one fixed pointer leads to it, and the calls looked only onwards from there.
Its arrays then start at that pointer, and need only cover what was touched. Any other region holds
its allocations whole, one after another, and the pointers into it are indices.

    double *x;          x[i]            ->      x[i]                            a window
    double **rows;      rows[i][j]      ->      rows[rows_index[i] + j]         not one
"""

import math

from a3d.extraction.host.layout import MAX_ELEMENTS, Layout, RegionLayout, code_regions
from a3d.extraction.ir.opcodes import Opcode
from a3d.extraction.ir.regions import Region
from a3d.extraction.passes.escapes import escaping_allocations
from a3d.extraction.passes.pointsto import PointsTo
from a3d.extraction.passes.streams import queue_regions
from a3d.extraction.prepare.recorded import Recorded, Sighting

_UNTOUCHED_ELEMENTS = 64
_USUAL_MARGIN = 1.03
"""For the calls of the `production` run that were not surveyed, and for other seeds."""
_LEAST_QUEUE = 256
"""How much is printed varies more from input to input than the size of an array does."""


def lay_out_regions(
    layout: Layout, sightings: dict[Region, list[Sighting]], recorded: Recorded, headroom: float
) -> None:
    """Set the layout's placements from what the recorded calls held and `production` needed."""
    points, code = layout.points, code_regions(layout.points)
    layout.placements = {points.frame: RegionLayout(window=True, capacity=1)}
    single_objects = {points.frame}
    listed, queues = regions_with_blocks(points, recorded), queue_regions(points)
    for region in points.host[1:]:
        if region in code:
            continue
        calls = sightings[region]
        length = None
        if region not in listed:
            length = _window_length(points, region, calls, single_objects)
        if length is not None and region in queues:
            length = max(length, _LEAST_QUEUE)
        in_production = recorded.production_needs(layout, region, is_window=length is not None)
        if in_production is None:  # Its pointers are only compared or copied, so room is free.
            in_production = MAX_ELEMENTS
        if length is None:
            needed = max(in_production, *(_elements_with_gaps(region, call) for call in calls))
            layout.placements[region] = RegionLayout(capacity=room(needed, headroom))
            continue
        capacity = room(max(length, in_production), headroom) if region.stride else 1
        layout.placements[region] = RegionLayout(window=True, required=True, capacity=capacity)
        if not region.stride:
            single_objects.add(region)
        elif in_production and region not in queues:
            layout.placements[region].usual = room(max(length, in_production), _USUAL_MARGIN)


def regions_with_blocks(points: PointsTo, recorded: Recorded) -> set[Region]:
    """Those in which the kernel resizes a block, hands one back, or frees the application's."""
    body = points.body
    freeing = filter(recorded.freed_given, body.ops_of(Opcode.RELEASE))
    places = [points.place(op.args[0]) for op in [*freeing, *body.ops_of(Opcode.BLOCK_SIZE)]]
    places += [points.places[op.name] for op in escaping_allocations(points)]
    return {place.region for place in places if place}


def _window_length(
    points: PointsTo, region: Region, calls: list[Sighting], single_objects: set[Region]
) -> int | None:
    """The most elements that a call needed; None if the region is no window."""
    pointer, *others = points.pointers_to(region)
    assert pointer.target
    is_fixed = pointer.region in single_objects and pointer.repeats == 1 and not pointer.written
    if others or not is_fixed or points.allocations(region):
        return None
    if not all(call.segments.size for call in calls):
        return None
    spans = [window_span(region, call, pointer.target.offset) for call in calls]
    if any(first < 0 for first, _ in spans):
        return None
    return max(end for _, end in spans)


def _elements_with_gaps(region: Region, call: Sighting) -> int:
    """A call's elements, and one after each array for the pointer past its end."""
    elements = int(call.segments["count"].sum())
    return elements + call.segments.size if region.stride else elements


def window_span(region: Region, call: Sighting, pointer_offset: int) -> tuple[int, int]:
    """Counted from the pointer's element, the first that a call touched and the one after all."""
    if not region.stride:
        return 0, 1
    segment = call.segments[0]
    start = int(segment["pointer"]) - pointer_offset
    if call.touched is None:
        return 0, min(int(segment["count"]), _UNTOUCHED_ELEMENTS)
    low, high = ((address - start) // region.stride for address in call.touched)
    return low, high + 1


def room(needed: int, headroom: float) -> int:
    """The elements that an array gets."""
    return min(math.ceil(max(needed, 1) * headroom), MAX_ELEMENTS)
