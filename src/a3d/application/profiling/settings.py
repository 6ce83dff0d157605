"""Settings for profiling and for choosing kernels."""

from pydantic import Field, NonNegativeFloat, PositiveInt

from a3d.support.records import Record


class ProfileSettings(Record):
    """How long to sample, and how many kernels to choose."""

    kernels: PositiveInt = 1
    """How many of the hottest functions to accelerate when the workload names none."""
    card_kernels: PositiveInt = 8
    """With a target, the most kernels that are chosen for the sake of the application's predicted time."""
    min_share: float = Field(0.05, ge=0, le=1)
    """A function with less than this share of the time is chosen only if none reaches it."""
    min_intensity: NonNegativeFloat = 0.25
    """With fewer operations per byte of a call's data, a kernel counts for less and its callers are tried too."""
    samples: PositiveInt = 400
    """A short run is repeated until there are this many samples and the choice is clear of sampling noise."""
    runs: PositiveInt = 30
    """After this many runs, only an unclear choice is a reason for more."""
    repeat_seconds: NonNegativeFloat = 10
    """The time allowed for those repetitions."""
