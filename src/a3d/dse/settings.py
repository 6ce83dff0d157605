"""The `dse` section of the configuration."""

from pathlib import Path

from pydantic import Field

from a3d.hls.directives import MAX_BANKS
from a3d.records import Record

MAX_POINTS = 10_000


class DseSettings(Record):
    """Which designs are tried, and how many of them are verified."""

    space: Path | None = None
    """Your own design space, in place of the generated one. A workload's `dse:` line sets this too."""
    points: int = Field(default=48, ge=1, le=MAX_POINTS)
    """The most points in a generated space."""
    max_banks: int = Field(default=16, ge=1, le=MAX_BANKS)
    """The most dual-port RAMs that one array is spread over."""
    candidates: int = Field(default=6, ge=1)
    """The most designs that one round simulates and synthesises in full."""
    min_designs: int = Field(default=5, ge=1)
    """Another round follows while the measured front is shorter than this and other designs could join it."""
    rounds: int = Field(default=3, ge=1, le=10)
    """The most rounds."""
