"""What a choice of formats must satisfy, and how far an emulated choice is from that."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Literal

import numpy as np

from a3d.numerics.flow import Does, Kind, Site
from a3d.numerics.judge import deviation
from a3d.numerics.probe import Observation, Probe, Rounding
from a3d.numerics.survey import Survey

SAFETY = 4
"""A guard allows for errors this many times larger than any that was measured."""
_RUN_OVERHEAD = 20_000


@dataclass(frozen=True)
class Check:
    """One demand on the error of some groups."""

    kind: Literal["output", "decision", "value"]
    subject: str
    groups: frozenset[str]
    allowed: float
    """A relative error of an output, a guard's width, or an absolute error of a value."""

    def __str__(self) -> str:
        return {"output": "output ", "decision": "the decision on ", "value": "the value of "}[self.kind] + self.subject


@dataclass(frozen=True)
class Measurement:
    """The worst of some emulated calls."""

    ratios: dict[Check, float]
    """What each check found, over what it allows."""
    errors: dict[str, float]
    """A bound on the error of each group, without any safety factor."""
    output_errors: dict[str, float]
    """The largest absolute error of each real output."""

    @property
    def worst(self) -> float:
        """At most 1 if every check passes."""
        return max(self.ratios.values(), default=0)


def decision(survey: Survey, site: Site) -> Check:
    """The check that a decision's guard seldom stops a call."""
    return Check("decision", " and ".join(sorted(site.operands)), site.operands, survey.clearance(site))


class Bench:
    """Emulates formats on a fixed set of calls, and counts the work."""

    def __init__(
        self, probe: Probe, survey: Survey, calls: list[Observation], target: float, floating: Set[str]
    ) -> None:
        self.floating = floating
        """The groups that are narrow floats, unless they stay IEEE."""
        self.probe, self.survey, self.calls, self.target = probe, survey, list(calls), target
        self.work = 0
        # The host's guard has one threshold, so where floats can cancel, a large call's error must suit a small one.
        self._may_cancel = survey.flow.downstream(floating) - survey.signed
        self._costs = {call: call.work + _RUN_OVERHEAD for call in calls}
        # Disturbing the inputs does not move what is computed from integers and constants alone.
        computed = {site.target for site in survey.flow.sites if site.operands or site.does & Does.WHOLE}
        still = sorted(computed - survey.flow.downstream(survey.on_ports))
        random = np.random.default_rng(1)
        self._shifts = {call: {group: random.uniform(0, 2) for group in still} for call in calls}
        self.keep_ieee(survey.ieee.keys())

    def keep_ieee(self, ieee: Set[str]) -> None:
        """Set the groups that stay IEEE. A check that depends on no other group lapses."""
        survey = self.survey
        self.ieee, self.faithful = set(ieee), survey.faithful(ieee)
        outputs = survey.kernel.outputs.items()
        checks = [Check("output", name, frozenset([port.group or ""]), self.target) for name, port in outputs]
        checks += [decision(survey, s) for s in survey.reached.of_kind(Kind.DECIDE) if not survey.is_sign_test(s, ieee)]
        # An error may not swamp a value. It must be small where the recorded outputs may not show its effect:
        # in code that was not reached, in the loser of a minimum, and beside an IEEE factor, which has no bound.
        hidden = {
            group
            for site in survey.flow.sites
            if not survey.distances[site] or site.does & Does.SELECTS or site.multiplied & self.ieee
            for group in site.operands
        }
        checks += [
            Check("value", group, frozenset([group]), largest * (self.target if group in hidden else 1 / 2))
            for group, largest in survey.largest.items()
            if 0 < largest < math.inf and (group in hidden or group not in ieee)
        ]
        self.checks = [check for check in checks if survey.flow.upstream(check.groups) - self.ieee - survey.unreached]

    def guard(self, group: str, error: float) -> float:
        """How close to a tie a value of this group may come."""
        return SAFETY * error * (self.survey.growth if group in self.survey.growing else 1)

    def telling(self, group: str, work: float) -> list[Observation]:
        """All calls if emulating them is no more than this work, or else at least two in which a group is largest."""
        share = work / sum(self._costs.values())
        ranked = sorted(self.calls, key=lambda call: -call.largest.get(group, -1))
        kept = ranked[: max(2, int(share * len(ranked)))]
        return [call for call in self.calls if call in kept]

    def measure(
        self, fractions: Mapping[str, int], *, stop_early: bool = False, only: Sequence[Observation] = ()
    ) -> Measurement:
        """Round some groups to so many fraction bits, and give all others that are not IEEE endless precision."""
        survey, names = self.survey, self.probe.names
        steps = {g: 2.0 ** -fractions[g] if g in fractions else 0.0 for g in names if g not in self.ieee}
        least = [0 if g in self.faithful else steps.get(g) or _last_bit(survey.largest.get(g, 0)) for g in names]
        roundings = {
            g: Rounding(0, survey.mantissa_bits(g, fractions[g])) if step and g in self.floating else Rounding(step)
            for g, step in steps.items()
        }
        errors, smallest = np.array(least, float), dict.fromkeys(survey.kernel.outputs, math.inf)
        relative, absolute = dict.fromkeys(survey.kernel.outputs, 0.0), dict.fromkeys(survey.kernel.outputs, 0.0)
        measurement = Measurement({}, dict(zip(names, least, strict=True)), absolute)
        for number, call in enumerate(only or self.calls):
            self.work += self._costs[call]
            emulated, sample = self.probe.emulate(call.sample, roundings, self._shifts[call]), call.sample
            errors = np.maximum(errors, emulated.errors)
            for name, port in survey.kernel.outputs.items():
                found = deviation(port, sample.before[name], sample.after[name], emulated.outputs[name])
                relative[name], absolute[name] = max(relative[name], found.relative), max(absolute[name], found.error)
                smallest[name] = min(smallest[name], found.scale or math.inf)
                if port.group in self._may_cancel:
                    relative[name] = max(relative[name], absolute[name] / smallest[name])
            bounds = dict(zip(names, errors.tolist(), strict=True))
            measurement = Measurement({c: self._ratio(c, relative, bounds) for c in self.checks}, bounds, absolute)
            if stop_early and measurement.worst > 1:
                self.calls.insert(0, self.calls.pop(number))  # it is likely to fail the next choice too
                break
        return measurement

    def _ratio(self, check: Check, relative: Mapping[str, float], errors: Mapping[str, float]) -> float:
        if check.kind == "decision":
            # A guard is rounded up to a power of two, and doubled if both sides of a comparison have one.
            sides = 1 if len(check.groups) == 2 and check.groups & self.faithful else 2
            found = 2 * sides * max(self.guard(group, errors[group]) for group in check.groups)
        else:
            found = (relative if check.kind == "output" else errors)[check.subject]
        return found / check.allowed if check.allowed else math.inf if found else 0.0


def _last_bit(largest: float) -> float:
    return largest * 2.0**-53 if largest < math.inf else 0.0
