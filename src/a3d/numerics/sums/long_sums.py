"""The sums that have enough terms to share among cores, and what the recorded calls saw of them."""

import math
from dataclasses import dataclass

from a3d.numerics.probe import Observation
from a3d.numerics.settings import NumericsSettings
from a3d.numerics.sums.loops import SumLoop

_LONGER = 64
"""A sum may have this many times the terms that the arrays have room for. Not every loop runs over
an array, and each doubling takes one bit.
"""


@dataclass(frozen=True)
class LongSum:
    """A loop's extremes over all recorded calls. `SumObservation` says what the last three mean."""

    loop: SumLoop
    is_outer: bool
    """Whether it runs too seldom in a call for the loops around it to keep many cores busy."""
    least_trip_bits: int
    """The bits that count the terms of its longest run."""
    trip_bits: int
    """The same, with room for longer runs."""
    lowest: float
    highest: float
    lost: float


def long_sums(calls: list[Observation], settings: NumericsSettings, growth: float) -> list[LongSum]:
    """Those with a mean of `long_sum` terms in some call. The arrays have room for `growth` times."""
    found = []
    for loop in dict.fromkeys(loop for call in calls for loop in call.sums):
        seen = [call.sums[loop] for call in calls if loop in call.sums]
        if all(each.trips < settings.long_sum * each.runs for each in seen):
            continue
        most_terms = 1 + max(each.most_trips for each in seen)  # Its start is a term too.
        found.append(
            LongSum(
                loop,
                is_outer=all(each.runs < settings.long_sum for each in seen),
                least_trip_bits=int(most_terms).bit_length(),
                trip_bits=math.ceil(most_terms * growth * _LONGER).bit_length(),
                lowest=min(each.lowest for each in seen),
                highest=max(each.highest for each in seen),
                lost=max(each.lost for each in seen),
            )
        )
    return found
