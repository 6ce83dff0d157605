"""The choices of formats that are worth checking and pricing.

Fixed point is always one. Narrow floats are another if they keep more groups out of IEEE, or
promise much smaller multipliers. Each choice costs a compilation and a schedule, so no more are
offered.
"""

from collections.abc import Set

from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.expression import SUMS
from a3d.numerics.formats import Format, Formats
from a3d.numerics.goal import AccuracyGoal
from a3d.numerics.probe import Observation
from a3d.numerics.search import search
from a3d.numerics.settings import NumericsSettings
from a3d.numerics.survey import PRECISION, Survey

_FLOAT_OPS = SUMS | {
    "group",
    "literal",
    "whole",
    "mul",
    "div",
    "neg",
    "fabs",
    "sqrt",
    "compare",
    "nan",
}
_PROMISE = 0.6
"""Floats are tried if they would shrink the multipliers to this share of their area."""
_MANY_CALLS = 50
"""In a run with so many calls, one may fall back for the sake of narrower formats."""


def candidates(
    kernel: PreparedKernel, calls: list[Observation], goal: AccuracyGoal, settings: NumericsSettings
) -> dict[str, Formats]:
    """By name, the likeliest first. A choice may be IEEE throughout, with the reasons for that."""
    surveys = [Survey(kernel, calls, settings)]
    # A first call is often unlike the others. On a perfect lattice, say, forces cancel to
    # rounding noise.
    first_calls = _first_of_many(calls)
    if first_calls and len(calls) > 2:
        surveys.append(Survey(kernel, calls, settings, excused=first_calls))

    def best(floating: Set[str]) -> Formats:
        found = []
        for survey in surveys:
            excused = [call.sample.name for call in calls if call not in survey.calls]
            formats = search(survey, floating, goal)
            found.append(formats.model_copy(update={"held_out": excused}))
        return max(found, key=rounding_groups)

    floating = _may_float(surveys[0])
    if settings.narrow_floats == "never":
        return {"fixed point": best(set())}
    floats = best(floating)
    if settings.narrow_floats == "always":
        return {"floats": floats}

    fixed = best(set())
    has_floats = any(group.kind == "float" for group in floats.groups.values())
    if not has_floats:
        return {"fixed point": fixed}
    if rounding_groups(fixed) < rounding_groups(floats):
        return {"floats": floats, "fixed point": fixed}
    if _multiplier_area(surveys[0], floats) <= _PROMISE * _multiplier_area(surveys[0], fixed):
        return {"fixed point": fixed, "floats": floats}
    return {"fixed point": fixed}


def _first_of_many(calls: list[Observation]) -> set[str]:
    """The first call of each long run. A call's name is that of its run, if any, and its number."""
    runs: dict[str, dict[int, str]] = {}
    for call in calls:
        run, _, number = call.sample.name.rpartition("_")
        if number.isdecimal():
            runs.setdefault(run, {})[int(number)] = call.sample.name
    return {names[0] for names in runs.values() if 0 in names and max(names) + 1 >= _MANY_CALLS}


def rounding_groups(formats: Formats) -> int:
    """How many groups round in a narrow format."""
    return sum(
        group.kind in ("fixed", "float") and "EXACT" not in group.traits
        for group in formats.groups.values()
    )


def may_lose_to_ieee(formats: Formats) -> bool:
    """Whether a choice needs conversions to IEEE, or nearly as many bits."""
    widest = {"float32": 24, "float64": 48}
    groups = formats.groups.values()
    return any(
        group.kind == "ieee" or _significant_bits(group) > widest[group.native] for group in groups
    )


def _significant_bits(group: Format) -> int:
    if group.kind == "ieee":
        return PRECISION[group.native]
    return group.mantissa if group.kind == "float" else group.width


def _multiplier_area(survey: Survey, formats: Formats) -> int:
    """A rough measure: a multiplier or a divider grows with the square of its width."""
    factors: set[str] = set()
    for site in survey.flow.sites:
        for node in site.expression.nodes():
            if node.op in ("mul", "div"):
                factors |= node.groups
    return sum(_significant_bits(formats.groups[group]) ** 2 for group in factors)


def _may_float(survey: Survey) -> set[str]:
    """The groups that meet only arithmetic, roots and comparisons.

    An accumulator is never one, since a float would round at every trip.
    """
    may_float = survey.largest.keys() - survey.flow.accumulators
    for site in survey.flow.sites:
        if site.operands and not site.expression.ops <= _FLOAT_OPS:
            may_float -= {site.target, *site.operands}
    return may_float
