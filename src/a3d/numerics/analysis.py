"""Forward error analysis, to first order: a bound for each narrow group, from its operands'.

Recorded calls cannot show the error on other inputs, so it is derived from the statements. For
`y[i] = a * x[i] + b[i]` in fixed point, where u(g) is the step of group g and limit(g) the top of
its range:

    error(y) = limit(x) u(a) + limit(a) u(x) + u(b) + u(y)

One pass in topological order is enough, since recurrences stay IEEE and leave no cycle. An
accumulator needs none either: it adds exactly, and a guard keeps each term large beside the error
that the term comes with. Its error is then a small share of the sum of its terms' magnitudes,
however many there are. The application's own sum does round at each trip, so either the same guard
bounds that too, or one on the number of trips does. A scatter also takes a few smaller terms where
its results are far above them. That adds a 64th to its bound, which the demands' slack covers.
"""

import math
from collections.abc import Set
from dataclasses import replace

import numpy as np

from a3d.arithmetic.headers import ELEMENTARY, ROUNDINGS, SELECTIONS
from a3d.numerics import bound as bounds
from a3d.numerics.bound import Bound, ErrorSources, Form, times
from a3d.numerics.expression import Expression
from a3d.numerics.flow import Site, StatementKind
from a3d.numerics.ieee import IeeeGroups
from a3d.numerics.signs import Signs
from a3d.numerics.slopes import slope
from a3d.numerics.survey import PRECISION, Survey

SHRINK = 16
"""A divisor may be this many times smaller than any that was recorded."""
_MATH_PRECISION = 2.0**-47
"""The fixed-point functions are within two steps, and no closer than this share of their range."""
_DEVIATIONS = 3
"""A random walk of n steps is taken to end within this many times the root of n."""
_FAR_LESS = 256
"""A sum whose partial sums stay this many times below its terms' total cancels as it goes."""
_FLOAT_OPERATION = 1 / 2
"""The error of an operation on narrow floats, in their units. It keeps two more bits than they
have, and shortens a fixed-point operand to one more.
"""


class ErrorAnalysis:
    """The bounds that hold on any call which passes the guards.

    `term_floors` has, for each accumulator, the magnitude that its terms are guarded to reach.
    """

    def __init__(
        self, signs: Signs, units: ErrorSources, term_floors: dict[str, float], most_trips: float
    ) -> None:
        self.survey: Survey = signs.survey
        self.ieee: IeeeGroups = signs.ieee
        self.floating: Set[str] = signs.floating
        self.signs, self.units, self.term_floors = signs, units, term_floors
        self.most_trips = most_trips
        self.needs_trip_limit = False
        """Whether a bound rests on `most_trips`."""
        self._nearest = _nearest_to_poles(self.survey)
        self.floors: dict[str, float] = {}
        """How near to a pole a group may come, where a bound rests on that."""
        self.needs_ieee: dict[str, str] = {}
        """Groups that the analysis can only go on with if they are IEEE, and why."""
        self.needs_true_zero: set[str] = set()
        """Groups whose zeros pass a guard on small values."""
        self.groups: dict[str, Bound] = {}
        for group in self.survey.flow.in_order(set(units.groups)):
            self.groups[group] = self._of_group(group)

    def size(self, group: str) -> float:
        """The largest magnitude in a group."""
        return math.inf if group in self.ieee else self.survey.limit(group)

    def of(self, expression: Expression) -> Bound:
        """The bound of an expression, before it is given to a group."""
        if expression.group:
            return self.groups.get(expression.group) or self._exact(self.size(expression.group))
        if not expression.args or expression.op in ROUNDINGS or self.ieee.is_faithful(expression):
            return self._exact(math.inf)
        operands = [self.of(arg) for arg in expression.args]
        match expression.op:
            case "neg" | "fabs" | "copysign":
                return operands[0]
            case "add" | "sub":
                return self._rounded(expression, self._sum(expression, *operands))
            case "mul":
                return self._rounded(expression, self._product(*operands))
        assert expression.op in SELECTIONS
        return bounds.either([operand.flattened() for operand in operands])

    def _exact(self, size: float) -> Bound:
        return Bound(self.units.constant(), self.units.constant(), size, size)

    def _of_group(self, group: str) -> Bound:
        entries = [self._entry(site) for site in self.survey.flow.producers[group]]
        ports = [port for port in self.survey.kernel.reals.values() if port.group == group]
        # The host's conversion of an input is one more rounding into the group.
        if not entries or any(port.direction != "out" for port in ports):
            entries.append(self._stored(group, self._exact(self.size(group))))
        if group in self.survey.flow.accumulators:
            return self._accumulated(group, entries)
        return bounds.either(entries)

    def _entry(self, site: Site) -> Bound:
        """The bound of a value or a term, once it has the format of its group."""
        expression, size = site.expression, self.size(site.target)
        if site.kind == StatementKind.ACCUMULATE and expression.op == "neg":
            expression = expression.args[0]
        if self.ieee.is_faithful(expression):
            value = self._exact(size)
        elif expression.op == "div":
            value = self._quotient(expression, site.target)
        elif expression.op in ELEMENTARY or expression.op == "sqrt":
            value = self._function(expression, site.target)
        else:
            value = self.of(expression)
        if site.target in self.survey.flow.accumulators and value.absolute.any():
            # A zero passes the guard on tiny terms, so rounding must not have made it. A product
            # is only zero where an operand is.
            is_product = expression.op in ("group", "mul", "div")
            self.needs_true_zero |= expression.groups if is_product else {site.target}
        return self._stored(site.target, value)

    def _stored(self, group: str, value: Bound) -> Bound:
        """A value after it is rounded to its group, here and in the application."""
        size = self.size(group)
        value = replace(value, size=size, terms=value.terms if value.cancelling else size)
        native = self._native_rounding({group})
        if group in self.floating:
            return value.plus(relative=self.units.of(group) + native)
        if group in self.survey.flow.accumulators:
            return value.plus(relative=native, absolute=self.units.of(group))
        return value.plus(absolute=self.units.of(group) + times(native, size))

    def _accumulated(self, group: str, entries: list[Bound]) -> Bound:
        """The bound of a sum of any number of terms, each of which is above the group's floor."""
        term = bounds.either(entries)
        relative = term.relative + times(term.absolute, 1 / self.term_floors[group])
        size = self.size(group)
        # At each trip the application rounds by up to half a last place of the partial sum. That
        # sum is below the terms' total, which gives one rounding of the total for each trip. It is
        # also below `size`, so the rounding is a small share of even the least term.
        roundings = size / (2 * self.term_floors[group])
        # An order-free sum has no guard on its partial sums. They pass `size` by no more than the
        # total of its terms, which it counts.
        order_free = [each for each in self.survey.long_sums if each.loop.group == group]
        roundings += max((2**each.trip_bits for each in order_free if each.is_outer), default=0)
        if roundings > self.most_trips:
            roundings, self.needs_trip_limit = self.most_trips, True
        relative = relative + times(self._native_rounding({group}), roundings)
        if group in self.signs.never_negative and not term.cancelling:
            return Bound(relative, self.units.constant(), size, size)
        return Bound(relative, self.units.constant(), size, math.inf, term.cancelling | {group})

    def _sum(self, expression: Expression, a: Bound, b: Bound) -> Bound:
        if self.signs.is_never_negative(expression):
            return bounds.of_sum(a, b, frozenset())
        is_floating = expression.groups & self.floating or self.ieee.evaluates(expression)
        narrow = (group for group in expression.groups if group in self.groups)
        cancelling = frozenset(
            group for group in narrow if is_floating or self.groups[group].relative.any()
        )
        if cancelling:
            return bounds.of_sum(a, b, cancelling)
        # Cancellation magnifies only relative errors. Absolute ones just add up.
        return bounds.of_sum(a.flattened(), b.flattened(), frozenset())

    def _product(self, a: Bound, b: Bound) -> Bound:
        if a.cancelling and b.cancelling:
            # Both factors may have lost all their digits, and the product has no terms that would
            # excuse it. The factor that draws fewer groups with it goes back to IEEE.
            upstream = self.survey.flow.upstream
            cheaper = min(a.cancelling, b.cancelling, key=lambda groups: len(upstream(groups)))
            reason = "it enters a sum that may cancel, and that is multiplied by one"
            self.needs_ieee |= dict.fromkeys(cheaper, reason)
            a = a.flattened()
        return bounds.of_product(a, b)

    def _quotient(self, expression: Expression, target: str) -> Bound:
        """The product with a reciprocal, which has the divisor's relative error."""
        dividend, divisor = map(self.of, expression.args)
        is_scale_free = dividend.is_relative and divisor.is_relative
        floor = 0.0 if is_scale_free else self._floor(expression.args[1].group)
        size = 1 / floor if floor else math.inf
        reciprocal = replace(divisor.above(floor), size=size, terms=size)
        quotient = bounds.of_product(dividend, reciprocal)
        if expression.groups & self.floating or self.ieee.evaluates(expression):
            rounding = self._rounding(expression, 1) + self._native_rounding(expression.groups)
            return quotient.plus(relative=rounding)
        return self._evaluated_for(target, quotient, steps=1)

    def _function(self, expression: Expression, target: str) -> Bound:
        """The arguments' errors times the function's slope, and the error of its evaluation."""
        arguments = [self.of(arg) for arg in expression.args]
        first = expression.args[0].group
        if expression.op in ("sqrt", "cbrt", "pow") and not arguments[0].is_relative:
            self.needs_true_zero.add(first)  # The guard on the pole lets a zero through.
        if expression.op == "sqrt" and (first in self.floating or arguments[0].is_relative):
            # A root magnifies no relative error.
            radicand = arguments[0]
            if not radicand.is_relative:
                radicand = radicand.above(self._floor(first))
            root = radicand.plus(relative=self._rounding(expression, 1))
            return self._evaluated_for(target, root, steps=1)

        is_exact = all(argument.is_exact for argument in arguments)
        floor = 0.0 if is_exact else max(map(self._floor, _pole_operands(expression)))
        size = self.size(target)
        gain = slope(expression.op, size, floor)
        if expression.op == "pow":
            exponent = arguments.pop()
            gain *= exponent.size
            if not exponent.is_exact:
                reason = "it is an exponent, which decides a power's domain"
                self.needs_ieee[expression.args[1].group] = reason

        no_error = self.units.constant()
        inherited = sum((times(argument.total, gain) for argument in arguments), no_error)
        reach = max(1, size, *(argument.size for argument in arguments))
        own = self.units.constant(_MATH_PRECISION * reach)
        return self._evaluated_for(target, Bound(no_error, inherited + own, size, size), steps=2)

    def _evaluated_for(self, target: str, exact: Bound, steps: int) -> Bound:
        """A quotient or a function, which is evaluated to within some steps of its destination."""
        error = steps * self.units.of(target)
        return exact.plus(relative=error) if target in self.floating else exact.plus(absolute=error)

    def _rounded(self, expression: Expression, exact: Bound) -> Bound:
        """A sum or a product, with the roundings of the hardware and of the application."""
        native = self._native_rounding(expression.groups)
        if self.ieee.evaluates(expression):
            return exact.plus(relative=3 * native)  # a narrow operand is converted first
        if expression.groups & self.floating or not exact.absolute.any():
            return exact.plus(relative=self._rounding(expression, _FLOAT_OPERATION) + native)
        return exact.plus(absolute=times(native, exact.size))

    def _rounding(self, expression: Expression, units: float) -> Form:
        """So many units of the narrow floats among the operands, at whose finest it is done."""
        floats = sorted(expression.groups & self.floating)
        return units * self.units.of(floats[0]) if floats else self.units.constant()

    def _native_rounding(self, groups: Set[str]) -> Form:
        """The relative error of one operation in the application."""
        precision = min(PRECISION[self.survey.kernel.groups[group]] for group in groups)
        return self.units.constant(2.0**-precision)

    def _floor(self, group: str) -> float:
        """How near to a pole a group may come. Asking for it puts the guard there."""
        if group in self.ieee or group not in self._nearest:
            return 0.0
        is_literal = all(
            site.expression.op == "literal" for site in self.survey.flow.producers[group]
        )
        # A constant is the same in every call, and needs no room.
        shrink = 2 if is_literal and group not in self.survey.on_ports else SHRINK
        return self.floors.setdefault(group, self._nearest[group] / shrink)


def _nearest_to_poles(survey: Survey) -> dict[str, float]:
    """The least recorded distance from a pole, other than zero, of each group that has one."""
    nearest: dict[str, float] = {}
    for site in survey.flow.of_kind(StatementKind.POLE):
        distance = survey.histograms[site].without_zero().smallest
        for group in _pole_operands(site.expression):
            nearest[group] = min(nearest.get(group, math.inf), distance)
    for group, distance in nearest.items():
        if math.isinf(distance):  # no recorded call came there
            nearest[group] = 2.0 ** math.frexp(survey.largest.get(group, 1) / SHRINK)[1]
    return nearest


def _pole_operands(expression: Expression) -> list[str]:
    """The groups whose floor guards the pole of a quotient or a function."""
    groups = [arg.group for arg in expression.args]
    if expression.op == "div":
        return groups[1:]
    if expression.op == "pow":
        return groups[:1]
    return groups


class Estimate(ErrorAnalysis):
    """The bounds on calls like the recorded ones, from their ranges and trip counts.

    No guard backs them, so they only set aims beyond the promise.
    """

    def size(self, group: str) -> float:
        """The largest magnitude that was recorded in a group."""
        return self.survey.largest.get(group, math.inf)

    def _accumulated(self, group: str, entries: list[Bound]) -> Bound:
        term, state = bounds.either(entries), self.survey.states[group]
        # A computed value is rounded afresh for each term, so those errors add up like a random
        # walk. An input may be a factor of every term, so its error counts in full.
        walk = min(1, _DEVIATIONS / math.sqrt(state.trips + 1))
        inputs = self.survey.on_ports - {group}
        by_source = [1 if source in inputs else walk for source in self.units.groups]
        shares = np.array([*by_source, 1])  # The last entry of a form belongs to no group.

        relative = shares * term.relative
        absolute = shares * term.absolute * (state.trips + 1)
        # At each trip the application rounds a partial sum. That is at most the total of the terms,
        # and far less where they cancel as they come.
        roundings = times(self._native_rounding({group}), state.trips)
        if state.largest * _FAR_LESS < state.terms:
            absolute = absolute + times(roundings, state.largest)
        else:
            relative = relative + roundings
        cancelling = term.cancelling
        if group not in self.signs.never_negative:
            cancelling |= {group}
        return Bound(relative, absolute, state.largest, state.terms, cancelling)

    def _floor(self, group: str) -> float:
        return self._nearest.get(group, 0.0)
