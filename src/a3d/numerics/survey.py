"""Range analysis by simulation: what the recorded calls say about each group.

Nothing here is trusted. Each figure becomes the limit of a format or a guard, which stops a call
that passes it. A group that held up to 9.5 has room for 38 with a `range_margin` of 4. So it gets
7 integer bits with the sign, and a value of 64 raises the status.
"""

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass

import numpy as np

from a3d.arithmetic.headers import ROUNDINGS
from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.expression import SUMS, Expression
from a3d.numerics.flow import DataFlowGraph, Site, StatementKind
from a3d.numerics.formats import widened
from a3d.numerics.histogram import Histogram
from a3d.numerics.probe import GroupObservation, Observation
from a3d.numerics.settings import NumericsSettings
from a3d.numerics.sums.long_sums import long_scatters, long_sums, side_sums

PRECISION = {"float32": 24, "float64": 53}
"""The significant bits of the application's types."""
EXACT_BITS = 24
"""Only groups whose recorded values are this short are taken to be exact."""


@dataclass(frozen=True)
class WrittenValues:
    """The elements that the calls wrote to one output."""

    values: Histogram
    terms: Histogram
    """The sums of the magnitudes of their terms."""


class Survey:
    """Ranges, data flow, and the groups that never round.

    Ranges come from all `calls`. Guards are placed so as to stop none but the `excused` ones.
    """

    def __init__(
        self,
        kernel: PreparedKernel,
        calls: list[Observation],
        settings: NumericsSettings,
        excused: Container[str] = (),
    ) -> None:
        self.kernel, self.settings = kernel, settings
        self.calls = [call for call in calls if call.sample.name not in excused]
        used = {group for call in calls for group in call.states}
        self.states = {group: _merged(calls, group) for group in kernel.groups if group in used}
        self.largest = {group: state.largest for group, state in self.states.items()}
        self.cancelled = {
            group for call in self.calls for group, state in call.states.items() if state.cancelled
        }
        """Groups in which terms cancelled to exactly zero."""
        self.histograms = {
            site: _total(call.histograms[site] for call in self.calls)
            for site in calls[0].histograms
        }
        self.on_ports = {port.group for port in kernel.reals.values() if port.group}
        self.inputs = {port.group for port in kernel.reals.values() if port.direction != "out"}

        self.unused = kernel.groups.keys() - self.states.keys()
        self.unreached = self.unused if len(self.unused) > settings.unreached_groups else set()
        """Groups whose every use raises the status."""
        self.flow = DataFlowGraph(
            site for site in self.histograms if not self.unreached & {site.target, *site.operands}
        )
        """The statements that the hardware contains."""

        wholes = {
            site.target for site in self.flow.sites if site.target and site.expression.op == "whole"
        }
        self.growing = self.flow.downstream(self.flow.accumulators | wholes)
        """Groups whose values can grow with the length of the arrays."""
        self.growth = kernel.growth
        self.long_sums = long_sums(calls, settings, self.growth)
        """Those that may become order-free."""
        self.long_sums += side_sums(calls, settings, self.growth)
        self._scatters = long_scatters(calls, settings, self.growth)
        seen_zero = [group for group, largest in self.largest.items() if largest == 0]
        self.zero = self.flow.closed(seen_zero, _gives_zero)
        """Groups that are zero because their operands are, and not because terms cancel."""
        self.exact = self._exact(self.flow.downstream(wholes))
        """The fraction bits of each other group that rounds neither here nor in the application."""

    def integer_bits(self, group: str) -> int:
        """The bits before the point, with the sign, the margin and any headroom."""
        headroom = self.settings.range_margin * (self.growth if group in self.growing else 1)
        # A scatter's guard is on the magnitudes of an element's terms, and not on their sum.
        magnitudes = [each.magnitudes for each in self._scatters if each.loop.group == group]
        scattered = self.settings.range_margin * max(magnitudes, default=0)
        return math.frexp(max(self.largest[group] * headroom, scattered))[1] + 1

    def limit(self, group: str) -> float:
        """The magnitude that no value in the group's format passes."""
        return 0.0 if group in self.zero else 2.0 ** (self.integer_bits(group) - 1)

    def entries(self, group: str) -> Histogram:
        """The values and terms other than zero that the kernel or the host gave a group."""
        from_host = Site(StatementKind.INPUT, group, Expression("none"))
        sites = [*self.flow.producers[group], from_host]
        return _total(self.histograms.get(site, Histogram()) for site in sites).without_zero()

    def results(self, port: str) -> WrittenValues:
        """What the calls wrote to a real output."""
        values = [widened(call.sample.after[port][call.written[port]]) for call in self.calls]
        terms = [call.sample.terms[port][call.written[port]] for call in self.calls]
        return WrittenValues(
            Histogram.of(np.concatenate(values)), Histogram.of(np.concatenate(terms))
        )

    def clearance(self, histogram: Histogram) -> float:
        """The widest guard around zero that stops no recorded call, and few calls like them."""
        return histogram.clearance(self.settings.fallback_rate * len(self.calls))

    def _exact(self, counted: set[str]) -> dict[str, int]:
        """Guess from the recorded values which groups are exact, and keep those that can be shown.

        `counted` are the groups that depend on a converted integer, as `0.5 * i` does.
        """
        bits = {
            group: 1 - math.frexp(state.finest)[1]
            for group, state in self.states.items()
            if group not in self.on_ports and 0 < state.largest / 2**EXACT_BITS < state.finest
        }
        # Another integer may be odd where the recorded ones were even, so the constants decide.
        for group in sorted(bits.keys() & counted):
            constants = self.flow.upstream([group]) - counted
            from_constants = sum(max(bits.get(each, 0), 0) for each in constants)
            bits[group] = max(bits[group], min(from_constants, EXACT_BITS))

        def is_exact(site: Site, exact: set[str]) -> bool:
            natives = {self.kernel.groups[group] for group in (site.target, *site.operands)}
            precision = min(PRECISION[native] for native in natives)
            if self.integer_bits(site.target) - 1 + bits[site.target] > precision:
                return False
            if site.expression.op in ROUNDINGS:
                return True
            if not site.expression.is_polynomial or not site.operands <= exact | self.zero:
                return False
            # Every intermediate result must fit the application's type too.
            extents = (self._extent(node, bits) for node in site.expression.nodes() if node.args)
            return all(limit * 2.0**fraction <= 2.0**precision for limit, fraction in extents)

        return {group: bits[group] for group in sorted(self.flow.closed(bits, is_exact))}

    def _extent(self, expression: Expression, bits: dict[str, int]) -> tuple[float, int]:
        """The limit and the fraction bits of a polynomial in exact groups."""
        if expression.group:
            return self.limit(expression.group), bits.get(expression.group, 0)
        limits, fractions = zip(*(self._extent(arg, bits) for arg in expression.args), strict=True)
        if expression.op in SUMS:
            return sum(limits), max(fractions)
        return math.prod(limits), sum(fractions)


def _merged(calls: list[Observation], group: str) -> GroupObservation:
    states = [call.states[group] for call in calls if group in call.states]
    largest, finest, terms, trips, cancelled = zip(*states, strict=True)
    return GroupObservation(max(largest), min(finest), max(terms), max(trips), max(cancelled))


def _total(histograms: Iterable[Histogram]) -> Histogram:
    total = Histogram()
    for histogram in histograms:
        total.update(histogram)
    return total


def _gives_zero(site: Site, zero: set[str]) -> bool:
    """Whether an assignment gives zero as long as some groups are zero.

    Literals and integers count as zero, since a guard checks them.
    """

    def is_zero(expression: Expression) -> bool:
        match expression.op:
            case "literal" | "whole":
                return True
            case "group":
                return expression.group in zero
            case "mul":
                return any(map(is_zero, expression.args))
            case "add" | "sub" | "neg" | "fabs" | "sqrt":
                return all(map(is_zero, expression.args))
            case "div":
                return is_zero(expression.args[0])
        return False

    return is_zero(site.expression)
