"""The choices of formats that are worth pricing: fixed point, and floats where they could be cheaper."""

from collections.abc import Set

from a3d.numerics import trials
from a3d.numerics.checks import Bench
from a3d.numerics.formats import Formats
from a3d.numerics.guards import guarded_formats
from a3d.numerics.probe import Observation, Probe
from a3d.numerics.search import Search
from a3d.numerics.settings import NumericsSettings
from a3d.numerics.survey import Survey

_WORTH = 5
"""The bits by which a float must narrow a multiplier's input to pay for its shifts."""
_PROMISE = 0.6
"""Floats are tried if they would shrink multipliers, whose area grows with the square of the width, to this share."""


def candidates(
    probe: Probe,
    recorded: list[Observation],
    held_out: list[Observation],
    tolerance: float,
    target: float,
    settings: NumericsSettings,
    priced: bool,
) -> dict[str, Formats]:
    """Searches that aim at an error of `target`, by name. There is only one unless they will be `priced`."""
    kept = [call for call in recorded if call not in held_out]
    altered = trials.neighbours(probe, recorded, kept)
    survey = Survey(probe.kernel, recorded + altered, settings)
    may_float = survey.may_float() if settings.narrow_floats != "never" else set()

    def search(floating: Set[str]) -> Search:
        return Search(Bench(probe, survey, kept + altered, target, floating), tolerance)

    def finish(unfinished: Search) -> Formats:
        unfinished.run()
        names = [call.sample.name for call in held_out]
        return guarded_formats(unfinished).model_copy(update={"held_out": names})

    fixed, floats = search(set()), search(may_float)
    if settings.narrow_floats == "always":
        return {"floats": finish(floats)}
    found = {"fixed point": finish(fixed)}
    if not priced:
        return found
    failed = may_float & fixed.ieee.keys()
    factors = may_float & {group for site in survey.reached.sites for group in site.multiplied} - failed
    widths = {group: (fixed.width_alone(group), floats.width_alone(group)) for group in sorted(factors)}
    narrower = {group for group, (width, mantissa) in widths.items() if mantissa + _WORTH <= width}
    if sum(min(pair) ** 2 for pair in widths.values()) > _PROMISE * sum(width**2 for width, _ in widths.values()):
        narrower = set()
    if set() < narrower | failed < may_float:
        found["mixed"] = finish(search(narrower | failed))
    if failed or (narrower and narrower == may_float):
        found["floats"] = finish(floats)
    found = {name: each for name, each in found.items() if name == "fixed point" or "float" in _kinds(each)}
    if _is_wide(found["fixed point"]):
        found["IEEE"] = Formats.ieee(probe.kernel.groups, "IEEE arithmetic is cheaper")
    return found


def _kinds(formats: Formats) -> set[str]:
    return {group.kind for group in formats.groups.values()}


def _is_wide(formats: Formats) -> bool:
    """Whether fixed point needs conversions to IEEE, or nearly as many bits."""
    widest = {"float32": 24, "float64": 48}
    fixed = [group for group in formats.groups.values() if group.kind == "fixed"]
    return bool(fixed) and ("ieee" in _kinds(formats) or any(group.width > widest[group.native] for group in fixed))
