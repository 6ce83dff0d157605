"""Pareto fronts in latency and cost, and the choice of the designs that are worth verifying.

Every point has an estimate, but simulation and synthesis take minutes. So each round verifies a few
designs from the estimated front, spread along it by farthest-point sampling, and the next round
corrects the estimates by what was measured.

    (latency, cost)    a (1, 9)   b (2, 4)   c (3, 5)   d (8, 1)
    the front          a, b, d    since b beats c in both
"""

import math
import statistics
from collections import Counter
from collections.abc import Mapping

from a3d.dse.measurement import Measurement, Round, Verified
from a3d.dse.point import Figures, PointResult
from a3d.dse.settings import DseSettings
from a3d.support.errors import A3dError

NEAR = 1.1
"""Estimates are not exact, so a design beaten by less than this factor may reach the front."""


def front(designs: Mapping[str, Figures]) -> list[str]:
    """The designs that no other beats in latency and cost, fastest first. Of equals, one."""
    by_latency = sorted(
        designs, key=lambda name: (designs[name].latency_ns, designs[name].cost, name)
    )
    kept: list[str] = []
    for name in by_latency:
        if not kept or designs[name].cost < designs[kept[-1]].cost:
            kept.append(name)
    return kept


def _place(figures: Figures) -> tuple[float, float]:
    return math.log1p(figures.latency_ns), math.log1p(figures.cost)


def _spread(
    offered: list[str], taken: list[str], designs: Mapping[str, Figures], count: int
) -> list[str]:
    """Farthest-point sampling: up to `count` designs, each as far as can be from those before it.

    With none taken, the first are the fastest, the smallest, and the one with the least product of
    latency and area.
    """
    chosen: list[str] = []
    if offered and not taken:
        efficient = min(offered, key=lambda name: designs[name].latency_ns * designs[name].area)
        chosen = list(dict.fromkeys([offered[0], offered[-1], efficient]))[: max(count, 0)]

    def gap(name: str) -> float:
        place = _place(designs[name])
        distances = (math.dist(place, _place(designs[other])) for other in taken + chosen)
        return min(distances, default=0)

    while len(chosen) < min(count, len(offered)):
        left = (name for name in offered if name not in chosen)
        chosen.append(max(left, key=gap))
    return chosen


def _corrected(
    estimates: Mapping[str, Figures], measured: Mapping[str, Figures]
) -> dict[str, Figures]:
    """The estimates, scaled by how far off those of the measured designs were."""
    pairs = [(estimates[name], figures) for name, figures in measured.items()]
    times = [real.latency_ns / guess.latency_ns for guess, real in pairs if guess.latency_ns]
    areas = [real.area / guess.area for guess, real in pairs if guess.area]
    time, area = statistics.median(times or [1]), statistics.median(areas or [1])
    return {
        name: Figures(
            cycles=guess.cycles,
            clock_ns=guess.clock_ns * time,
            area=guess.area * area,
            rams=guess.rams,
            call_ns=guess.call_ns and guess.call_ns * time,
        )
        for name, guess in estimates.items()
    }


def _beats_clearly(one: Figures, other: Figures) -> bool:
    if one.latency_ns > other.latency_ns or one.cost > other.cost:
        return False
    return NEAR * one.latency_ns < other.latency_ns or NEAR * one.cost < other.cost


def _distinct_estimates(
    results: Mapping[str, PointResult], tried: Mapping[str, Measurement]
) -> dict[str, Figures]:
    """Of the points that give the same Verilog, one: a measured one, or else the simplest."""

    def preference(name: str) -> tuple[bool, int, str]:
        return name not in tried, len(results[name].point.describe()), name

    distinct: dict[str, str] = {}
    for name in sorted(results, key=preference):
        distinct.setdefault(results[name].verilog_digest, name)
    return {name: guess for name in distinct.values() if (guess := results[name].estimate)}


def choose(
    results: Mapping[str, PointResult],
    tried: Mapping[str, Measurement],
    number: int,
    settings: DseSettings,
) -> Round:
    """The designs for round `number`, from 1. `tried` has the earlier rounds' measurements."""
    measured = {name: each.figures for name, each in tried.items() if each.figures}
    estimates = _corrected(_distinct_estimates(results, tried), measured)
    untried = {name: guess for name, guess in estimates.items() if name not in tried}
    designs = untried | measured

    best = front(designs)
    offered = [name for name in best if name not in tried]
    if not offered:  # The whole front is measured, so try those that came close to it.
        offered = [
            name
            for name in front(untried)
            if not any(_beats_clearly(designs[each], designs[name]) for each in best)
        ]

    offered = [
        name for name in offered if name == best[0] or designs[name].cycles <= settings.max_cycles
    ]

    verified = front(measured)
    wanted = settings.candidates
    if number != 1:  # Later rounds only fill the front up.
        wanted = min(wanted, settings.min_designs - len(verified))
    chosen: list[str] = []
    for name in _spread(offered, verified, designs, wanted):
        luts = sum(results[each].synthesised_luts for each in (*tried, *chosen, name))
        if luts <= settings.max_luts or len(measured) + len(chosen) < 2:
            chosen.append(name)
    return Round(designs=chosen, last=not chosen or number >= settings.rounds)


def verified_front(
    results: Mapping[str, PointResult], tried: Mapping[str, Measurement], dropped: list[str]
) -> list[Verified]:
    """The front among the measured designs. Having none is an error.

    `dropped` says why points did not run.
    """
    measured = {name: each.figures for name, each in tried.items() if each.figures}
    if not measured:
        if tried:
            reasons = [each.reason for each in tried.values()]
            problem = "no candidate could be verified"
        else:
            reasons = [each.reason for each in results.values()] + dropped
            problem = f"none of the {len(reasons)} design points is feasible"
        commonest = (
            f"{count} times: {reason}" for reason, count in Counter(reasons).most_common(3)
        )
        raise A3dError("\n  ".join([f"{problem}:", *commonest]))
    return [
        Verified(id=name, figures=measured[name], energy_nj=tried[name].energy_nj)
        for name in front(measured)
    ]
