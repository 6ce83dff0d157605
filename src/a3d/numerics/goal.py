"""What a choice of formats is for."""

import math
from dataclasses import dataclass

from a3d.abi.tolerance import Tolerance
from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.settings import NumericsSettings
from a3d.numerics.trip_counter import can_count_trips

_LONGER = 4
"""A run may be this many times longer than the profiled one."""
_MOST_COMPOUNDING = 2**16
"""Rounding to odd has no bias, so past this many calls errors are taken to grow more slowly."""
_TRIPS_PER_TOLERANCE = 2**47
"""With so many trips, the rounding of a `double` sum can take a 64th of the tolerance."""
_TRIPS_PER_STATEMENT = 16
"""A strict tolerance must still leave room for calls that fill the arrays. The counter takes each
trip of a loop to add all of the kernel's terms, so it needs more than the statements that are run.
"""
_COARSEST = 2.0**-6
"""The analysis is to first order, so it aims no higher than this, whatever is tolerated."""


@dataclass(frozen=True)
class AccuracyGoal:
    """A tolerance for each call, and a stricter aim for a typical result.

    An application feeds one call's results into the next, so errors add up over a run.
    """

    tolerance: Tolerance
    margin: float
    """How many times below the tolerance the error of a typical result is kept."""
    most_calls: int
    """The calls that the margin provides for."""
    most_trips: float
    """The terms that a guard may hold a call's sums to. It is infinite if they cannot be counted."""

    @classmethod
    def of(
        cls, kernel: PreparedKernel, tolerance: Tolerance, settings: NumericsSettings, work: int
    ) -> "AccuracyGoal":
        """The goal for a workload's tolerance. `work` is that of the largest recorded call."""
        calls = max(_LONGER * kernel.calls_made, settings.longest_run)
        margin = max(settings.error_margin, min(calls, _MOST_COMPOUNDING))
        capped = Tolerance(relative=min(tolerance.relative, _COARSEST), absolute=tolerance.absolute)
        needed = _TRIPS_PER_STATEMENT * work * kernel.growth
        trips = max(capped.relative * _TRIPS_PER_TOLERANCE, needed, 1)
        most_trips = trips if can_count_trips(kernel) else math.inf
        return cls(capped, margin, max(calls, int(margin)), most_trips)

    def is_negligible(self, magnitude: float) -> bool:
        """Whether the absolute bound covers this size, so that no smaller value needs a guard."""
        return self.tolerance.absolute >= self.tolerance.relative * magnitude
