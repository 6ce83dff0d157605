"""The groups that keep the application's own type, and why.

A group stays IEEE so as to have the application's bits, and for that all that it is computed from
must have them too. So the set is closed under backward slicing, and the error analysis can take an
IEEE operand to have no error.

    t = a * x[i];
    p = p * t;        p is a recurrence, so it stays IEEE, and with it t, a and x
    y[i] = b * z[i];  y, b and z may still be narrow
"""

import math
from collections.abc import Iterable

from a3d.arithmetic.headers import ELEMENTARY, SELECTIONS
from a3d.numerics.expression import Expression
from a3d.numerics.flow import Site, StatementKind, closure
from a3d.numerics.survey import EXACT_BITS, Survey

_SAFE_RANGE = {"float32": 2.0**40, "float64": 2.0**200}
"""Within this factor of 1, no product in the application overflows or loses bits to underflow."""


class IeeeGroups:
    """A set that only grows. It starts with the groups that no narrow format could serve."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.flow = survey, survey.flow
        self.reasons: dict[str, str] = {}
        self._constants = {
            group for group in [*survey.exact, *survey.zero] if self._is_constant(group)
        }
        """These have the application's bits in any format, so an IEEE statement may share them."""

        self._keep_unusual_ranges()
        self._keep_copies()
        self.keep(
            self.flow.recurrences(), "it is a recurrence, whose errors may grow with every trip"
        )
        single_sums = {
            group for group in self.flow.accumulators if survey.kernel.groups[group] == "float32"
        }
        self.keep(
            single_sums - survey.exact.keys() - survey.zero,
            "the rounding of a `float` sum is part of its value",
        )
        for site in self.flow.sites:
            if not _is_analysed(site):
                self.keep(
                    {site.target, *site.operands} - {""},
                    "it is in an expression whose parts have no groups",
                )

    def __contains__(self, group: str) -> bool:
        return group in self.reasons

    def keep(self, groups: Iterable[str], reason: str) -> None:
        """Add some groups, and all that must follow them."""
        self._add(groups, reason)
        while True:
            before = len(self.reasons)
            self._add(self.approximate(), "it depends on the last bit of an elementary function")
            self._add(self._drifting(), "it depends on a long sum, which may be added in any order")
            self._add(self._stranded(), "it only meets IEEE arithmetic")
            if len(self.reasons) == before:
                return

    def evaluates(self, expression: Expression) -> bool:
        """Whether an operation is done in IEEE arithmetic, which it is if any operand is."""
        return not self.reasons.keys().isdisjoint(expression.groups)

    def is_faithful(self, expression: Expression) -> bool:
        """Whether an expression is evaluated just as the application does it."""
        if not expression.args:
            return expression.group in self or expression.group in self._constants
        return self.evaluates(expression) and all(map(self.is_faithful, expression.args))

    def approximate(self) -> set[str]:
        """The groups that depend on an elementary function of an IEEE operand."""
        assignments = self.flow.of_kind(StatementKind.ASSIGN, StatementKind.ACCUMULATE)
        calls = (site for site in assignments if site.expression.ops & ELEMENTARY)
        return self.flow.downstream(
            site.target for site in calls if self.evaluates(site.expression)
        )

    def _drifting(self) -> set[str]:
        """The groups that depend on an IEEE sum which may lose the application's bits."""
        groups = {each.loop.group for each in self.survey.long_sums} & self.reasons.keys()
        doubles = {group for group in groups if self.survey.kernel.groups[group] == "float64"}
        return self.flow.downstream(doubles)

    def _add(self, groups: Iterable[str], reason: str) -> None:
        """Add some groups and all that feeds them, which names the given group as its reason."""
        pending = [(group, reason) for group in sorted(groups, reverse=True)]
        given = {group for group, _ in pending}
        while pending:
            group, why = pending.pop()
            if group in self or group in self.survey.unreached:
                continue
            self.reasons[group] = reason if group in given else why
            origin = f"it feeds {group}, which stays IEEE" if group in given else why
            for site in self.flow.producers[group]:
                pending += [(operand, origin) for operand in sorted(self._needed(site.expression))]

    def _needed(self, expression: Expression) -> set[str]:
        """The groups that must be IEEE for an expression to be faithful."""
        needed = set(expression.groups - self._constants)
        for node in expression.nodes():
            # An operation on narrow constants alone would be done in narrow arithmetic.
            if node.args and node.groups <= self._constants:
                needed |= node.groups
        return needed

    def _stranded(self) -> set[str]:
        """The groups that would only add conversions, because every use is an IEEE operation."""

        def is_ieee(site: Site) -> bool:
            return site.target in self or self.evaluates(site.expression)

        outputs = {port.group for port in self.survey.kernel.outputs.values()}
        stranded = set()
        for group in self.survey.largest:
            if group in self or group in outputs:
                continue
            if self.flow.operands(group) - self.reasons.keys():
                continue  # It is computed in narrow arithmetic, and still saves that.
            uses = self.flow.consumers[group]
            if uses and all(map(is_ieee, uses)):
                stranded.add(group)
        return stranded

    def _is_constant(self, group: str) -> bool:
        """Whether an exact group is computed from no other, and short enough even for a `float`."""
        survey = self.survey
        if self.flow.operands(group):
            return False
        if group in survey.zero:
            return True
        return survey.integer_bits(group) - 1 + survey.exact[group] <= EXACT_BITS

    def _keep_unusual_ranges(self) -> None:
        survey = self.survey
        self._add(survey.unused - survey.unreached, "no recorded call uses it")
        for group, largest in survey.largest.items():
            safe = _SAFE_RANGE[survey.kernel.groups[group]]
            if math.isinf(largest):
                self._add([group], "it holds an infinity, a NaN or a negative zero")
            elif largest == 0 and group not in survey.zero:
                self._add(
                    [group], "it cancels to zero in every recorded call, so its range is unknown"
                )
            elif largest and not 1 / safe < largest < safe:
                self._add([group], "its values are near the ends of the IEEE range")

    def _keep_copies(self) -> None:
        """A value that is only moved to an output must arrive as it was, as zero always does."""
        survey = self.survey
        inputs = survey.inputs - survey.zero
        moved_within = {site.target for site in self.flow.of_kind(StatementKind.COPY)}

        def is_given(site: Site) -> bool:
            if site.expression.op == "literal":
                return bool(survey.histograms[site].without_zero())
            return site.expression.op == "whole"

        for name, port in survey.kernel.outputs.items():
            assert port.group
            sources = closure([port.group], self._copied_into)
            assignments = [site for group in sources for site in self.flow.producers[group]]
            copied_inputs = inputs & sources
            if port.group not in moved_within:  # An element that is left in place is no copy.
                copied_inputs -= {port.group}
            if port.group not in survey.zero and (copied_inputs or any(map(is_given, assignments))):
                reason = f"an input or a constant is copied to {name}, and must arrive unchanged"
                self._add([port.group], reason)

    def _copied_into(self, group: str) -> Iterable[str]:
        """`sum += x` counts, since a sum may have just that one term."""
        for site in self.flow.producers[group]:
            if site.expression.op in {"group", *SELECTIONS}:
                yield from site.operands


def _is_analysed(site: Site) -> bool:
    """Whether a statement is a sum of products, or one quotient or function of groups.

    a3d writes no others. An edited kernel may have some, whose inner results no guard could watch.
    """
    expression = site.expression
    if site.kind == StatementKind.ACCUMULATE and expression.op == "neg":
        expression = expression.args[0]
    if expression.is_polynomial:
        products = (node for node in expression.nodes() if node.op == "mul")
        return all(product.ops <= {"group", "mul", "neg"} for product in products)
    return all(arg.group for arg in expression.args)
