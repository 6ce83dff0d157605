"""Saying, in the user's words, where a path leaves what hardware can do.

A place may lie in a system header or in our library. The guard then stands at the last call in the
application's own files, and names the function that was called there.

    main.c:6: inline assembly (in rdtsc, called from tick at main.c:6, from step at main.c:14)
"""

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from a3d.compiler.graphs import reachable
from a3d.extraction.closure.model import Guard
from a3d.llvm.metadata import Location
from a3d.llvm.openmp import is_outlined
from a3d.support.errors import Refusal

_MOST_BLAMED = 16
"""Each candidate costs a search of the graph."""
ADVICE = (
    "Name another function under `kernels:`, or move this construct out of the kernel's usual path."
)


def guard_at(root: Path, place: Location | None, reason: str) -> Guard:
    """A guard at a place in code that may have been inlined."""
    return guard_in(root, list(place.chain()) if place else [], reason)


def guard_in(root: Path, chain: Sequence[Location], reason: str) -> Guard:
    """A guard at the first place of a chain, whose others are the calls that lead there."""
    own = next((n for n, step in enumerate(chain) if Path(step.file).is_relative_to(root)), None)
    if own is None:
        file, line = (chain[0].file, chain[0].line) if chain else ("?", 0)
        return Guard(file=file, line=line, reason=reason)

    def spelt(step: Location) -> str:
        is_own = Path(step.file).is_relative_to(root)
        return str(Path(step.file).relative_to(root)) if is_own else Path(step.file).name

    innermost, *callers = _without_regions(chain[max(own - 1, 0) :])
    calls = ""
    if callers:
        steps = (f"{step.function} at {spelt(step)}:{step.line}" for step in callers)
        calls = f"in {innermost.function.removeprefix('a3d_')}, called from {', from '.join(steps)}"
    return Guard(file=spelt(chain[own]), line=chain[own].line, reason=reason, calls=calls)


def _without_regions(chain: Sequence[Location]) -> list[Location]:
    """An OpenMP region is a function to the compiler, and part of another to the user."""
    steps = [chain[0]]
    for step in chain[1:]:
        if is_outlined(steps[-1].function):
            steps[-1] = replace(steps[-1], function=step.function)
        else:
            steps.append(step)
    return steps


def to_blame(
    start: str,
    failing: Container[str],
    edges: Mapping[str, Sequence[str]],
    returns: Collection[str],
) -> str | None:
    """The block that keeps hardware from getting from `start` to a return.

    One that every path goes through comes first: the user gains nothing by mending any other.
    """
    candidates = [label for label in reachable([start], edges) if label in failing]
    for label in candidates[:_MOST_BLAMED]:
        if set(reachable([start], edges, {label})).isdisjoint(returns):
            return label
    return next(iter(candidates), None)


def refusal(guard: Guard) -> Refusal:
    """The error for a guard that no call gets past."""
    reason = f"{guard.reason} ({guard.calls})" if guard.calls else guard.reason
    return Refusal(guard.file, guard.line, reason, ADVICE)
