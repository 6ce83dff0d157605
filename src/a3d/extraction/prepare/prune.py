"""Phase 1, profile-guided pruning: paths for which the recorded calls hold no data become guards.

Nothing says how much room such data would need.

    if (weights) sum += weights[i];     ->      require(!weights);      if it was always null
"""

from a3d.extraction.host.layout import Layout, code_regions
from a3d.extraction.ir.body import Op, known
from a3d.extraction.ir.opcodes import Opcode
from a3d.extraction.ir.regions import Region
from a3d.extraction.passes.escapes import escaping_allocations
from a3d.extraction.passes.names import SourceNames
from a3d.extraction.passes.order import analyse
from a3d.extraction.prepare.recorded import Recorded

_UNMADE = "an allocation that no recorded call made"


def prune(layout: Layout, recorded: Recorded) -> Layout:
    """Afterwards every region and every allocation has a known size.

    Other code stays even if no call reached it.
    """
    layout = _without_unused_heap(layout, recorded)
    body = layout.points.body
    absent = _absent_regions(layout, recorded)
    for op in body.ops():
        if reason := _reason_to_prune(op, layout, recorded, absent):
            body.cut(op, reason)
    points = analyse(body)
    return Layout(points, SourceNames(points))


def _without_unused_heap(layout: Layout, recorded: Recorded) -> Layout:
    """Cut the paths that would change the application's heap, if no call did so.

    Most grow an array on occasion. They would make that array cost more in every call.
    """
    points, body = layout.points, layout.points.body
    cuts = {op: _UNMADE for op in escaping_allocations(points) if not recorded.reached(op)}
    for op in body.ops_of(Opcode.RELEASE):
        place = points.place(op.args[0])
        if not place or place.region not in points.host:
            continue
        if not any(map(recorded.reached, [op, *points.allocations(place.region)])):
            cuts[op] = "freeing memory that no recorded call freed"
    if not cuts:
        return layout
    for op, reason in cuts.items():
        body.cut(op, reason)
    points = analyse(body)
    return Layout(points, SourceNames(points))


def _absent_regions(layout: Layout, recorded: Recorded) -> set[Region]:
    """Those that neither a recorded call nor the kernel itself gave any memory."""
    absent = set()
    for region, sightings in recorded.sightings(layout).items():
        was_seen = any(sighting.segments.size for sighting in sightings)
        if not was_seen and not layout.points.allocations(region):
            absent.add(region)
    return absent - code_regions(layout.points)


def _reason_to_prune(op: Op, layout: Layout, recorded: Recorded, absent: set[Region]) -> str | None:
    if op.kind is Opcode.ALLOCATE and known(op.args[0]) is None and not recorded.reached(op):
        return _UNMADE
    field = layout.points.fields.get(op.name)
    if field is None:
        return None
    if field.region in absent:
        return f"{layout.names.regions[field.region].path} pointed to nothing in the recorded calls"
    stores_absent = op.kind is Opcode.STORE and field.target and field.target.region in absent
    if stores_absent and field.region in layout.points.host and not recorded.reached(op):
        return f"{layout.names.fields[field].path} was never set in the recorded calls"
    return None
