"""The record of a design's coverage."""

from typing import Literal

from a3d.support.records import Record, Stored
from a3d.verification.coverage.points import Kind

COVERAGE, REPRODUCER = "coverage.json", "reproducer.json"
Cause = Literal[
    "tied off", "defensive", "debug", "protocol sequencing", "pipeline warm-up", "narrow timing"
]
Group = Literal["methodology-bound", "reasoning frontier"]
Basis = Literal["proved unreachable by Yosys", "a model's opinion", "a guess from the source text"]
PROVED: Basis = "proved unreachable by Yosys"


def group_of(cause: Cause) -> Group:
    """Whether no stimulus is expected to close a hole, or a better one might."""
    return (
        "methodology-bound" if cause in ("tied off", "defensive", "debug") else "reasoning frontier"
    )


class PointCount(Record):
    """The points of one kind."""

    hit: int
    total: int
    unreachable: int = 0
    """Those that Yosys has proved so."""

    @property
    def raw(self) -> float:
        """The share that was hit, with nothing left out."""
        return self.hit / self.total if self.total else 1

    @property
    def of_reachable(self) -> float:
        """The share without the unreachable ones."""
        return self.hit / (self.total - self.unreachable) if self.total > self.unreachable else 1


class Hole(Record):
    """Points on one source line that were not hit, and that share a class."""

    file: str
    line: int
    source: str
    kind: Kind
    what: str
    """The arm, or the signal with its bits."""
    points: int
    group: Group
    cause: Cause
    basis: Basis
    reason: str = ""


class Survivor(Record):
    """An injected fault that no test caught. It may change no output at all."""

    file: str
    line: int
    change: str


class Mutation(Record):
    """A seeded sample of the faults that could be injected, each tried alone."""

    possible: int
    injected: int
    survivors: list[Survivor]

    @property
    def score(self) -> float | None:
        """The share that was caught."""
        return 1 - len(self.survivors) / self.injected if self.injected else None


class Coverage(Stored):
    """`coverage.json`."""

    top: str
    tallies: dict[Kind, PointCount]
    mutation: Mutation | None = None
    notes: list[str] = []
    holes: list[Hole] = []
    shell: "Coverage | None" = None
    """With a target, that of the shell's modules around the design."""

    @property
    def shares(self) -> dict[str, float]:
        """The raw share of each kind of point."""
        return {kind: tally.raw for kind, tally in self.tallies.items()}

    def describe(self) -> str:
        """The figures in one line."""
        parts = [
            f"{kind} {each.raw:.1%} ({each.hit:,} of {each.total:,})"
            for kind, each in self.tallies.items()
        ]
        if self.mutation and (injected := self.mutation.injected):
            parts.append(
                f"{injected - len(self.mutation.survivors)} of {injected} injected faults caught"
            )
        return ", ".join(parts)

    def describe_reachable(self) -> list[str]:
        """A line with the figures without the points proved unreachable, if there are any."""
        proved = sum(tally.unreachable for tally in self.tallies.values())
        shares = ", ".join(
            f"{kind} {tally.of_reachable:.1%}" for kind, tally in self.tallies.items()
        )
        return (
            [f"Without {proved:,} points that Yosys proved unreachable: {shares}"] if proved else []
        )
