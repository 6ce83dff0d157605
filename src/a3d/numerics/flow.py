"""The data-flow graph of a kernel's groups.

It is flow-insensitive: it ignores branches and the order of statements, so it holds on any input.

    t = a * x[i];        a, x -> t
    sum += t;            t -> sum     sum is an accumulator, which makes no cycle
    y[i] = y[i] * t;     y, t -> y    y is a recurrence
"""

import enum
import graphlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass

from a3d.numerics.expression import Expression


class StatementKind(enum.IntEnum):
    """What a statement does. `native/probe.h` has the same values."""

    ASSIGN = 0
    ACCUMULATE = 1
    """`target += expression`. The target is not among the operands."""
    COPY = 2
    """An assignment from one variable or element of the target to another."""
    INPUT = 3
    """A read of a port's element that the kernel has not written."""
    DECIDE = 4
    """A comparison, a rounding to a whole number, or a use of the sign or the bits."""
    POLE = 5
    """A quotient or a function that magnifies errors without bound near some value."""
    NAN_TEST = 6
    """A test for a NaN, which no narrow group holds."""


@dataclass(frozen=True)
class Site:
    """All statements of one shape on the same groups."""

    kind: StatementKind
    target: str
    """The group that is written or, for COPY and INPUT, concerned. The last three have none."""
    expression: Expression

    @property
    def operands(self) -> frozenset[str]:
        """Every group that is read."""
        return self.expression.groups


class DataFlowGraph:
    """An edge leads from each operand of an assignment to its target."""

    def __init__(self, sites: Iterable[Site]) -> None:
        # Sorted, so that no choice depends on the order of a library's initialisers.
        self.sites = sorted(sites, key=repr)
        self.producers: defaultdict[str, list[Site]] = defaultdict(list)
        self.consumers: defaultdict[str, list[Site]] = defaultdict(list)
        for site in self.of_kind(StatementKind.ASSIGN, StatementKind.ACCUMULATE):
            self.producers[site.target].append(site)
        for site in self.of_kind(
            StatementKind.ASSIGN, StatementKind.ACCUMULATE, StatementKind.DECIDE
        ):
            for group in site.operands:
                self.consumers[group].append(site)
        self.accumulators = {site.target for site in self.of_kind(StatementKind.ACCUMULATE)}

    def of_kind(self, *kinds: StatementKind) -> list[Site]:
        """The sites of some kinds."""
        return [site for site in self.sites if site.kind in kinds]

    def tested(self) -> set[str]:
        """The groups that decisions are taken on, with the tests for a NaN."""
        sites = self.of_kind(StatementKind.DECIDE, StatementKind.NAN_TEST)
        return {group for site in sites for group in site.operands}

    def operands(self, group: str) -> set[str]:
        """The groups that a group is computed from directly."""
        return {operand for site in self.producers[group] for operand in site.operands}

    def users(self, group: str) -> set[str]:
        """The groups that are computed from a group directly."""
        return {site.target for site in self.consumers[group] if site.target}

    def upstream(self, groups: Iterable[str]) -> set[str]:
        """Some groups, and all that they are computed from."""
        return closure(groups, self.operands)

    def downstream(self, groups: Iterable[str]) -> set[str]:
        """Some groups, and all that is computed from them."""
        return closure(groups, self.users)

    def recurrences(self) -> set[str]:
        """The groups on a cycle. Accumulating makes none."""
        return {
            group for group in list(self.producers) if group in self.upstream(self.operands(group))
        }

    def poles(self) -> list[tuple[str, Expression]]:
        """Each operator with a pole, and what may come near it. Of a quotient, that is the divisor."""
        poles = (site.expression for site in self.of_kind(StatementKind.POLE))
        return [(pole.op, pole.args[1] if pole.op == "div" else pole) for pole in poles]

    def in_order(self, groups: Set[str]) -> list[str]:
        """Some groups that are on no cycle, each after its operands."""
        graph = {group: sorted(self.operands(group) & groups) for group in sorted(groups)}
        return list(graphlib.TopologicalSorter(graph).static_order())

    def closed(self, groups: Iterable[str], allows: Callable[[Site, set[str]], bool]) -> set[str]:
        """The largest subset of some groups for which every assignment to a member is allowed.

        This is a greatest fixed point: assume a property of all, and drop each group for which
        `allows` cannot derive it from the rest.
        """
        kept = set(groups)

        def holds(group: str) -> bool:
            return all(allows(site, kept) for site in self.producers[group])

        while lost := {group for group in kept if not holds(group)}:
            kept -= lost
        return kept


def closure(start: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    """Some groups, and all that can be reached from them."""
    found = set(start)
    pending = list(found)
    while pending:
        new = set(neighbours(pending.pop())) - found
        found |= new
        pending += new
    return found
