"""The `dse` section of the configuration."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from a3d.hls.directives import MAX_BANKS
from a3d.hls.parallel.team import MAX_CORES
from a3d.support.records import Record

MAX_POINTS = 10_000


class DseSettings(Record):
    """Which designs are tried, and how many of them are verified."""

    space: Path | None = None
    """Your own design space, in place of the generated one. A workload's `dse:` line sets this too."""
    points: int = Field(default=100, ge=1, le=MAX_POINTS)
    """The most points in a generated space."""
    max_area: float = Field(default=110_000, gt=0)
    """A generated space unrolls no further than this logic area, counted in one-bit, two-way multiplexers. The default
    is 7.7 mm2 in osu018, which takes minutes to synthesise."""
    max_banks: int = Field(default=16, ge=1, le=MAX_BANKS)
    """The most dual-port RAMs that one array is spread over, and the most elements in one of its words."""
    max_cores: int = Field(default=MAX_CORES, ge=1, le=MAX_CORES)
    """With a target, the most cores that run a parallel loop. With 1, a generated space has no such loop."""
    search: Literal["auto", "grid", "adaptive"] = "auto"
    """`grid` runs every point, `adaptive` runs those that an optimiser picks, and `auto` decides by `grid_points`."""
    grid_points: int = Field(default=200, ge=1)
    """The largest space that `auto` runs in full."""
    budget: float = Field(default=0.15, gt=0, le=1)
    """The share of a space's points that the adaptive search runs."""
    batches: int = Field(default=8, ge=1, le=50)
    """The rounds that the adaptive search spreads those over."""
    seed: int = Field(default=0, ge=0)
    """The seed of the adaptive search."""
    candidates: int = Field(default=6, ge=1)
    """The most designs that one round simulates and synthesises in full."""
    max_cycles: float = Field(default=1e8, gt=0)
    """A design that takes more cycles than this for a recorded call is verified only if it is the fastest."""
    max_luts: float = Field(default=80_000, gt=0)
    """With a target, the most LUTs that are synthesised for all of a kernel's candidates, once two are verified. The
    default takes about ten processor minutes."""
    min_designs: int = Field(default=5, ge=1)
    """Another round follows while the measured front is shorter than this and other designs could join it."""
    rounds: int = Field(default=3, ge=1, le=10)
    """The most rounds."""
    ram_bank_cost: float = Field(default=200, ge=0, le=1e9)
    """What a RAM bank adds to a design's area in the ranking, in the same unit as `max_area`."""
    ram_port_cost: float = Field(default=40, ge=0, le=1e9)
    """The same for each port that is in use."""
    ram_bit_cost: float = Field(default=0.2, ge=0, le=1e9)
    """The same for each bit of the kernel's own arrays. Those of its arguments are equal in all designs."""
