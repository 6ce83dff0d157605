"""The regions that queued output involves: the queue itself, and the streams that it goes to."""

from a3d.extraction.closure.printing import CPP_STREAMS, QUEUE, QUEUED_STREAMS
from a3d.extraction.ir.body import Unsupported
from a3d.extraction.ir.regions import Region
from a3d.extraction.passes.pointsto import PointsTo
from a3d.llvm.types import POINTER


def queue_regions(points: PointsTo) -> set[Region]:
    """Those of the queue's arrays and of their lengths."""
    return _regions_of(points, set(QUEUE))


def stream_regions(points: PointsTo) -> set[Region]:
    """Those of the streams that the host may print to."""
    if not points.body.closure.prints:
        return set()
    queues = _regions_of(points, {QUEUED_STREAMS})
    fields = [field for region in queues for field in region.fields.values()]
    queued = {field.target.region for field in fields if field.target}
    return queued | _regions_of(points, set(CPP_STREAMS))


def check_streams(points: PointsTo) -> None:
    """Raise `Unsupported` for an access to a stream, which would overtake the queued output."""
    streams = stream_regions(points)
    for op in points.body.ops():
        field = points.fields.get(op.name)
        if field and field.region in streams:
            raise Unsupported(op, "a use of the object that holds a stream which is printed to")


def _regions_of(points: PointsTo, variables: set[str]) -> set[Region]:
    closure, regions = points.body.closure, set()
    for position, variable in enumerate(closure.variables):
        slot = points.frame.fields.get((closure.variables_offset + 8 * position, POINTER))
        if variable.symbol in variables and slot and slot.target:
            regions.add(slot.target.region)
    return regions
