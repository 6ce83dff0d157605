"""How real values flow between a kernel's groups."""

import enum
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass


class Kind(enum.IntEnum):
    """What a statement does with its operands. `native/probe.h` has the same values."""

    ASSIGN = 0
    DECIDE = 1
    """A comparison, or a rounding to a whole number."""
    DIVISOR = 2
    """A use that magnifies errors without bound near some value."""


class Does(enum.IntFlag):
    """What an assigned expression contains. `native/probe.h` has the same values."""

    ADDS = 1
    ROUNDS = 2
    MATH = 4
    """A function that the hardware and the C library may round differently."""
    WHOLE = 8
    SELECTS = 16


@dataclass(frozen=True)
class Site:
    """All statements of one shape on the same groups."""

    kind: Kind
    target: str
    does: Does
    added: frozenset[str]
    """The operands that are only added, compared or copied."""
    multiplied: frozenset[str]
    """The operands of products, quotients and math functions."""

    @property
    def operands(self) -> frozenset[str]:
        """Every group that is read."""
        return self.added | self.multiplied


class Flow:
    """The graph that some sites make."""

    def __init__(self, sites: Iterable[Site]) -> None:
        self.sites = list(sites)
        self.producers: defaultdict[str, list[Site]] = defaultdict(list)
        self.consumers: defaultdict[str, list[Site]] = defaultdict(list)
        for site in self.sites:
            if site.kind == Kind.ASSIGN:
                self.producers[site.target].append(site)
            for group in site.operands if site.kind != Kind.DIVISOR else ():
                self.consumers[group].append(site)

    def of_kind(self, kind: Kind) -> list[Site]:
        """The sites of one kind."""
        return [site for site in self.sites if site.kind == kind]

    def upstream(self, groups: Iterable[str]) -> set[str]:
        """Some groups, and all that they are computed from."""
        return _closure(groups, lambda group: (each for site in self.producers[group] for each in site.operands))

    def downstream(self, groups: Iterable[str]) -> set[str]:
        """Some groups, and all that is computed from them."""
        return _closure(groups, lambda group: (site.target for site in self.consumers[group] if site.target))

    def accumulators(self) -> set[str]:
        """The groups that are added to their own earlier values, directly or through others."""

        def terms(group: str) -> Iterable[str]:
            return (each for site in self.producers[group] for each in site.added)

        return {s.target for s in self.sites if s.does & Does.ADDS and s.target in _closure(s.added, terms)}

    def closed(self, groups: Iterable[str], allows: Callable[[Site, set[str]], bool]) -> set[str]:
        """The largest subset of some groups for which every assignment to a member is allowed."""
        kept = set(groups)
        while lost := {group for group in kept if not all(allows(site, kept) for site in self.producers[group])}:
            kept -= lost
        return kept


def _closure(start: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(start)
    pending = list(found)
    while pending:
        new = set(neighbours(pending.pop())) - found
        found |= new
        pending += new
    return found
