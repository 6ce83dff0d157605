"""The settings of the stages from deps to prepare."""

from pydantic import Field

from a3d.support.records import Record


class ExtractSettings(Record):
    """How calls are recorded, and how much room the prepared kernel has for others."""

    calls: int = Field(6, ge=1, le=1000)
    """How many calls to record: the busiest, the first, the last, the second, then some between."""
    headroom: float = Field(10, ge=1, le=10000)
    """An array's size over the most that a recorded call needed. A call that needs more runs on the original code."""
    max_snapshot_mb: float = Field(256, gt=0)
    """A call that can reach more memory than this is not recorded. With a target, one of up to 2 GB is."""
