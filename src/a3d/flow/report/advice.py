"""What a predicted time says to the user: what limits it, what would match it, what would help."""

import math
from dataclasses import dataclass

from a3d.flow.report.summary import ResourceUse
from a3d.support.wording import duration, with_prefix
from a3d.system.model import Breakdown
from a3d.technology.resources import WORDS

WORTHWHILE = 1.05
"""The least speed-up to which the report says yes."""
PARTS = {
    "host": "the rest of the application",
    "copying": "the host's copying",
    "link": "data on the link",
    "launches": "launches",
    "card": "cycles on the card",
    "fallbacks": "fallbacks",
}
"""The fields of `Breakdown`, in words."""


@dataclass(frozen=True)
class Facts:
    """Totals for the run that the accelerator is for."""

    time: Breakdown
    original_seconds: float
    share: float
    """The kernels', of the original's time."""
    calls: int
    moved_bytes: float
    fallbacks: int
    hottest_on_host: str
    design_limit: str
    fullest: ResourceUse
    """The resource of which the card has the least left."""
    roomy_off_chip: tuple[str, ...] = ()
    """Arrays in the board's memory that were sized without a `production` run, and so generously."""


def matching_cores(share: float, speedup: float) -> int | None:
    """By Amdahl's law, the processor cores that match a speed-up if `share` scales perfectly.

    None if no number does.
    """
    if speedup <= 1:
        return 1
    room = 1 / speedup - (1 - share)
    return math.ceil(round(share / room, 6)) if room > 0 else None


def limit(facts: Facts) -> str:
    """A sentence on the largest part of the time."""
    part, seconds = max(facts.time.parts().items(), key=lambda item: item[1])
    opening = f"{seconds / facts.time.total:.0%} of the time goes on {PARTS[part]}"
    return f"{opening}: {_cause(part, facts)}."


def _cause(part: str, facts: Facts) -> str:
    calls = f"{facts.calls:,} {'call' if facts.calls == 1 else 'calls'}"
    if part == "host":
        hottest = f", most of all {facts.hottest_on_host}" if facts.hottest_on_host else ""
        return f"{1 - facts.share:.1%} of the original stays on the processor{hottest}"
    if part == "launches":
        return f"{calls}, at {duration(facts.time.launches / facts.calls)} each"
    if part == "fallbacks":
        return f"{facts.fallbacks:,} of {calls} run on the original code"
    if part == "card":
        return "; ".join(filter(None, [facts.design_limit, _use(facts.fullest)]))
    return f"{with_prefix(facts.moved_bytes, 'B')} in {calls}"


def _use(fullest: ResourceUse) -> str:
    return f"the accelerator takes {fullest.share:.1%} of the card's {WORDS[fullest.name]}"


def remedies(facts: Facts) -> list[str]:
    """What would turn a no into a yes. There is nothing to say of a yes."""
    parts, goal = facts.time.parts(), facts.original_seconds / WORTHWHILE
    excess = facts.time.total - goal
    if excess <= 0:
        return []
    if parts["host"] >= goal:
        return [
            f"No card would: the rest of the application alone takes {duration(parts['host'])},"
            f" and a yes needs {duration(goal)} in all. The kernels are {facts.share:.1%} of the"
            " original; name more functions, or their caller, under `kernels`."
        ]

    del parts["host"]
    needed, factor = _cuts(parts, excess)
    best = facts.original_seconds / facts.time.host if facts.time.host else math.inf
    bound = f" With free kernels the speed-up would be {best:,.2f}." if best < math.inf else ""
    how = "this" if len(needed) == 1 else "all of these"
    return [
        f"A yes needs {duration(goal)} in all, which {how} would give.{bound}",
        *(_remedy(part, factor, facts) for part in needed),
    ]


def _cuts(parts: dict[str, float], excess: float) -> tuple[list[str], float]:
    """The largest parts, and the factor by which each must shrink to save `excess` together.

    Parts are added until the factor is within twice what it would be with all of them.
    """

    def factor(seconds: float) -> float:
        return seconds / (seconds - excess) if seconds > excess else math.inf

    least, needed, together = factor(sum(parts.values())), [], 0.0
    for part in sorted(parts, key=lambda part: -parts[part]):
        needed.append(part)
        together += parts[part]
        if factor(together) <= 2 * least:
            break
    return needed, factor(together)


def _remedy(part: str, factor: float, facts: Facts) -> str:
    seconds = facts.time.parts()[part]
    cut = f"Cut {PARTS[part]} from {duration(seconds)} to {duration(seconds / factor)}"
    if part == "card":
        room = facts.fullest.allowed / max(facts.fullest.used, 1)
        means = f"The card has room for one {room:,.1f} times as large."
        if facts.roomy_off_chip:
            means = (
                f"With their room for larger inputs, some arrays ({', '.join(facts.roomy_off_chip)})"
                " do not fit on the chip, which keeps their loops on one core. Give the workload a"
                " `production` run, even the same command as `run`, to size them for that."
            )
        return f"{cut}: a design {factor:,.2f} times as fast. {means}"
    if part == "launches":
        if most := int(facts.calls / factor):
            means = "Name the function that loops over them under `kernels`."
            return f"{cut}: {most:,} in place of {facts.calls:,}. {means}"
        return f"{cut}. Even one takes longer, so give `production` a longer run."
    if part == "fallbacks":
        means = "Give `run` an input that is more like that of `production`."
        return f"{cut}: {int(facts.fallbacks / factor):,} in place of {facts.fallbacks:,}. {means}"
    before, after = (with_prefix(facts.moved_bytes / each, "B") for each in (1, factor))
    means = "A kernel that does more with its data, such as a caller, moves less."
    return f"{cut}: {after} in place of {before}. {means}"
