"""The constraints of word-length optimisation: linear inequalities in the formats' units.

    an output    error(y) <= what the tolerance allows, and less for a typical result
    a decision   error(x) <= how near to a tie the guard on `x < limit` may stand
    any group    error(x) <= a small share of x, so that first order is enough

A demand that even the widest formats would fail sends groups back to IEEE. Some demands hold only
behind a guard, and those are noted here for `guards` to place.
"""

import math
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

from a3d.abi.interface import Port
from a3d.numerics.analysis import ErrorAnalysis, Estimate
from a3d.numerics.bound import Bound, ErrorSources, Form, times
from a3d.numerics.flow import Site, StatementKind
from a3d.numerics.goal import AccuracyGoal
from a3d.numerics.ieee import IeeeGroups
from a3d.numerics.signs import Signs
from a3d.numerics.survey import Survey, WrittenValues
from a3d.numerics.widths import ErrorConstraint, Widths

SLACK = 2
"""Every bound is taken to be this many times larger, for the terms of second order."""
_SMALL = 2.0**-7
"""No error may be a larger share of its value, or first order would not do."""
_FEW_RESULTS = 512
"""With no more in a call, a guard can afford to hold each result to its own magnitude."""
_STRETCH = 16
"""To keep a format narrow, a guard on tiny values may stop this many times `fallback_rate`."""
_AFFORDABLE = 2.0**-30
"""That is done where the error would otherwise have to be below this share of the terms."""


@dataclass(frozen=True)
class NarrowOutput:
    """What is known of a narrow output before any width is."""

    clearance: float
    """The host may refuse results below this."""
    may_be_zero: bool


class Demands:
    """The demands for one choice of IEEE groups and of narrow floats.

    They are only complete once `needs_ieee` is empty.
    """

    def __init__(
        self, survey: Survey, ieee: IeeeGroups, floating: Set[str], goal: AccuracyGoal
    ) -> None:
        self.survey, self.ieee, self.goal = survey, ieee, goal
        never_round = ieee.reasons.keys() | survey.exact.keys() | survey.zero
        self.units = ErrorSources([group for group in survey.largest if group not in never_round])
        self.floating = floating - never_round
        self.widths = Widths(survey, self.units, self.floating)
        self.signs = Signs(survey, ieee, self.floating)
        self.term_floors = {
            group: self._term_floor(group)
            for group in self.units.groups
            if group in survey.flow.accumulators
        }
        self.analysis = ErrorAnalysis(self.signs, self.units, self.term_floors, goal.most_trips)
        self.estimate = Estimate(self.signs, self.units, self.term_floors, goal.most_trips)

        self.demands: list[ErrorConstraint] = []
        self.outputs: dict[str, NarrowOutput] = {}
        self.true_zero: set[str] = set()
        """Groups that must raise the status when terms cancel to exactly zero."""
        self.sign_tested: set[str] = set()
        """Groups that are compared with zero, and whose sign is sure to be right."""
        self.tie_guarded: set[str] = set()
        """Groups that must raise the status when a decision is close."""
        self.needs_ieee: defaultdict[str, set[str]] = defaultdict(set)
        """By reason, the groups that must stay IEEE too."""

        for group, reason in self.analysis.needs_ieee.items():
            self.needs_ieee[reason].add(group)
        if not self.needs_ieee:
            self._collect()

    def tie_error(self, group: str) -> Form:
        """How far one side of a decision may be from the application's."""
        bound = self.analysis.groups[group]
        if group in self.floating:  # the other side is rounded to its precision
            return bound.total + self.units.of(group) * bound.size
        return bound.total

    def cancelled_error(self, port: str) -> Form:
        """An estimate of the largest error in a result of a sum that may cancel."""
        estimate = self.estimate.groups[self.survey.kernel.outputs[port].group or ""]
        largest_terms = 2 * max(self.survey.results(port).terms, default=0)
        return estimate.absolute + times(estimate.relative, largest_terms)

    def _collect(self) -> None:
        for name, port in self.survey.kernel.outputs.items():
            self._output(name, port)
        for site in self.survey.flow.of_kind(StatementKind.DECIDE):
            self._decision(site)
        for group, bound in self.analysis.groups.items():
            self._first_order(group, bound)
        self._require_true_zero(
            self.analysis.needs_true_zero, "a zero that rounding made would pass a guard"
        )
        for demand in self.demands:
            if culprits := self.widths.culprits(demand):
                reason = f"{demand.subject} needs more bits than a narrow format has"
                self.needs_ieee[reason] |= culprits

    def _first_order(self, group: str, bound: Bound) -> None:
        """Keep a group's error small beside its values, both the largest and the least."""
        share = bound.relative + bound.absolute / bound.size
        self._demand(f"the value of {group}", group, share, _SMALL)
        if floor := self.analysis.floors.get(group):
            self._demand(f"the least value of {group}", group, bound.above(floor).relative, _SMALL)
        if group in self.floating:
            near_underflow = 2.0 ** (self.widths.least(group) + 8)
            if self.survey.entries(group).smallest < near_underflow:
                self.needs_ieee["its values span more than a narrow float's exponent"].add(group)

    def _demand(self, subject: str, group: str, error: Form, allowed: float) -> None:
        self.demands.append(ErrorConstraint(subject, group, error, allowed))

    def _require_true_zero(self, groups: Set[str], reason: str) -> None:
        guarded, failed = self.signs.true_zero_guards(groups)
        self.true_zero |= guarded
        if failed:
            self.needs_ieee[reason] |= failed

    def _output(self, name: str, port: Port) -> None:
        group, tolerance = port.group or "", self.goal.tolerance
        is_narrow_zero = group in self.survey.zero and group not in self.ieee
        if is_narrow_zero and group not in self.signs.plus_zero:
            self.needs_ieee[f"{name} may be a negative zero"].add(group)
        if group not in self.units:
            return

        results = self.survey.results(name)
        values = results.values.without_zero()
        typical = values.median if values else self.survey.largest[group]
        clearance = self.survey.clearance(values) if values else typical * _SMALL
        subject, bound = f"output {name}", self.analysis.groups[group]

        # The promise. An element whose code comes back unchanged keeps its old value, which may
        # be one unit further.
        if port.direction == "inout" and group not in self.term_floors:
            if group in self.floating:
                bound = bound.plus(relative=self.units.of(group))
            else:
                bound = bound.plus(absolute=self.units.of(group))
        if tolerance.relative:
            # The absolute part weighs most in the least result that the host accepts.
            least_allowed = tolerance.allowed(clearance)
            share = bound.relative / tolerance.relative + bound.absolute / least_allowed
            self._demand(subject, group, SLACK * share, 1)
        else:
            self._demand(subject, group, SLACK * bound.total, tolerance.absolute)

        # The aim, which leaves room for errors to add up from call to call.
        estimate = self.estimate.groups[group]
        typical_error = estimate.absolute + estimate.relative * typical
        self._demand(subject, group, typical_error, tolerance.allowed(typical) / self.goal.margin)

        if bound.cancelling and values:
            clearance = self._cancellation(name, group, results, clearance)
        may_be_zero = self._zeros(name, port, clearance, has_zeros=0 in results.values)
        self.outputs[name] = NarrowOutput(clearance, may_be_zero)

    def _cancellation(
        self, name: str, group: str, results: WrittenValues, clearance: float
    ) -> float:
        """Demand a sum's own digits, which the application may need whatever its terms are.

        Return the least result to accept.
        """
        tolerance, values = self.goal.tolerance, results.values.without_zero()
        if results.values.total() > _FEW_RESULTS * len(self.survey.calls):
            # Among so many, some always cancel far. Nearly all still get the tolerance of their
            # own magnitude.
            estimate = self.estimate.groups[group]
            error = estimate.absolute + estimate.relative * results.terms.without_zero().median
            allowed = tolerance.allowed(values.median) / self.survey.settings.error_margin
            self._demand(f"output {name}", group, error, allowed)
            return clearance

        affordable = _AFFORDABLE * 2 * max(results.terms)
        if not self.goal.is_negligible(clearance):
            # A wider guard saves bits, as long as it stops no recorded call and few others.
            wider = min(affordable / tolerance.relative, _STRETCH * clearance, values.smallest / 2)
            clearance = max(clearance, wider)
        self._demand(
            f"output {name}", group, self.cancelled_error(name), tolerance.allowed(clearance)
        )
        return clearance

    def _zeros(self, name: str, port: Port, clearance: float, has_zeros: bool) -> bool:
        """Whether the host may accept a result of zero, with the guards that this takes."""
        group = port.group or ""
        if self.goal.is_negligible(clearance):
            return True
        is_plus = group in self.signs.plus_zero
        # On a port that is read too, the host cannot tell a zero that was written from one that
        # was left alone.
        if has_zeros or port.direction == "inout":
            if not is_plus:
                self.needs_ieee[f"{name} may be a negative zero"].add(group)
            self._require_true_zero({group}, f"a zero in {name} might come from rounding")
            return True
        guarded, failed = self.signs.true_zero_guards({group})
        if not is_plus or failed or not guarded <= self.term_floors.keys():
            return False
        # With these guards an empty sum, which no recorded call had, need not fall back.
        self.true_zero |= guarded
        return True

    def _decision(self, site: Site) -> None:
        subject = f"the decision on {' and '.join(sorted(site.operands))}"
        inexact = sorted(group for group in site.operands if group in self.units)
        narrow = site.operands - self.ieee.reasons.keys()
        if site.expression.op == "sign" and not inexact and not narrow <= self.signs.plus_zero:
            self.needs_ieee[f"{subject} may turn on the sign of a zero"] |= narrow
        if not inexact:
            return

        # A comparison with zero needs no guard if rounding cannot change the sign.
        if site.expression.op == "compare" and narrow & self.survey.zero:
            tested = inexact[0]
            if tested in self.signs.signed or self.analysis.groups[tested].is_relative:
                self.sign_tested.add(tested)
                return
        clearance = self.survey.clearance(self.survey.histograms[site])
        if not clearance:
            self.needs_ieee[f"{subject} has ties"] |= set(inexact)
            return
        self.tie_guarded.update(inexact)
        # A guard is rounded up to a power of two, and doubled if both sides have one.
        allowed = clearance / (2 * len(inexact))
        for group in inexact:
            self._demand(subject, group, SLACK * self.tie_error(group), allowed)

    def _term_floor(self, group: str) -> float:
        """The least term that an accumulator takes, as a power of two."""
        terms = self.survey.entries(group)
        floor = self.survey.clearance(terms) if terms else self.survey.largest[group] * _SMALL
        if relative := self.goal.tolerance.relative:
            # A higher floor is taken if that lets the widest format meet the tolerance.
            finest_step = 2.0 ** -self.widths.most[group]
            needed = 4 * SLACK * finest_step / relative
            if needed <= min(_STRETCH * floor, terms.smallest / 2):
                floor = max(floor, needed)
        return 2.0 ** math.floor(math.log2(max(floor, 2.0**-1000)))
