"""The sums that have enough terms to share among cores, and what the recorded calls saw of them."""

import math
from dataclasses import dataclass

from a3d.numerics.probe import Observation, SumObservation
from a3d.numerics.settings import NumericsSettings
from a3d.numerics.sums.loops import SumLoop
from a3d.numerics.sums.scatters import ScatterLoop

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
    most_runs: int
    """In one call, with room for longer arrays."""
    least_fall: float
    """By how many binades the largest term of a call's last run was below that of any run, less
    what `convergence` asks of a call with so many runs.
    """
    lowest: float
    highest: float
    lost: float


@dataclass(frozen=True)
class LongScatter:
    """A scatter with enough terms to be worth its ledger."""

    loop: ScatterLoop
    most_trips: float
    """The terms of the call that had most."""
    magnitudes: float
    """The largest sum of the magnitudes of one element's start and terms."""
    element_trips: float
    """The most terms that one element of its group had, with room for longer arrays."""


def long_scatters(
    calls: list[Observation], settings: NumericsSettings, growth: float
) -> list[LongScatter]:
    """Those with a mean of `long_sum` terms in some call, and no fewer terms than elements."""
    found = []
    for loop in dict.fromkeys(loop for call in calls for loop in call.scatters):
        seen = [call.scatters[loop] for call in calls if loop in call.scatters]
        is_outer = all(each.runs < settings.long_sum for each in seen)
        if is_outer and any(
            each.trips >= max(settings.long_sum * each.runs, each.swept) for each in seen
        ):
            states = [call.states[loop.group] for call in calls if loop.group in call.states]
            found.append(
                LongScatter(
                    loop,
                    most_trips=max(each.trips for each in seen),
                    magnitudes=max(each.magnitudes for each in seen),
                    element_trips=growth * max(state.trips for state in states),
                )
            )
    return found


def side_sums(calls: list[Observation], settings: NumericsSettings, growth: float) -> list[LongSum]:
    """The outer sums of a kernel with a long scatter: the long ones, and any that shares its loop.

    Even a sum that had no term would keep that loop on one core.
    """
    scatters = long_scatters(calls, settings, growth)
    found = []
    for loop, seen in _by_loop(calls).items() if scatters else ():
        beside = [each.most_trips for each in scatters if loop.loop in each.loop.nest]
        if beside or _is_long(seen, settings):
            found.append(_summary(loop, seen, settings, growth, max(beside, default=0)))
    return [each for each in found if each.is_outer]


def long_sums(calls: list[Observation], settings: NumericsSettings, growth: float) -> list[LongSum]:
    """Those with a mean of `long_sum` terms in some call. The arrays have room for `growth` times."""
    return [
        _summary(loop, seen, settings, growth)
        for loop, seen in _by_loop(calls).items()
        if _is_long(seen, settings) and not loop.is_element
    ]


def _by_loop(calls: list[Observation]) -> dict[SumLoop, list[SumObservation]]:
    loops = dict.fromkeys(loop for call in calls for loop in call.sums)
    return {loop: [call.sums[loop] for call in calls if loop in call.sums] for loop in loops}


def _is_long(seen: list[SumObservation], settings: NumericsSettings) -> bool:
    return any(each.trips >= settings.long_sum * each.runs for each in seen)


def _fall(seen: SumObservation) -> float:
    if seen.last == -math.inf:
        return math.inf
    slowness = (int(seen.runs) // 8).bit_length()  # As in `native/a3d_sums.h`.
    return seen.highest - seen.last - 4 * slowness


def _summary(
    loop: SumLoop,
    seen: list[SumObservation],
    settings: NumericsSettings,
    growth: float,
    least_trips: float = 0,
) -> LongSum:
    most_terms = 1 + max(least_trips, *(each.most_trips for each in seen))  # Its start is a term.
    return LongSum(
        loop,
        is_outer=all(each.runs < settings.long_sum for each in seen),
        least_trip_bits=int(most_terms).bit_length(),
        trip_bits=math.ceil(most_terms * growth * _LONGER).bit_length(),
        most_runs=math.ceil(growth * max(each.runs for each in seen)),
        least_fall=min(map(_fall, seen)),
        lowest=min(each.lowest for each in seen),
        highest=max(each.highest for each in seen),
        lost=max(each.lost for each in seen),
    )
