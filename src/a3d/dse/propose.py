"""Proposes a design space from a kernel's loops and access patterns."""

import itertools
import math
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from a3d.dse.baseline import clocks, unit_area
from a3d.dse.estimate import estimated_figures
from a3d.dse.parallel_plans import parallel_plans
from a3d.dse.settings import DseSettings
from a3d.dse.space import CompoundValue, Dimension, Kind, Space, usable_banks
from a3d.hls import engine
from a3d.hls.design import Design, Infeasible
from a3d.hls.directives import MAX_II
from a3d.hls.plans import DirectivePlan, ladder
from a3d.support.activity import announce
from a3d.technology.model import Technology

_WORTH = 0.9
"""An alternating plan takes at most this share of the time of the one that it is made from."""


@dataclass(frozen=True)
class Options:
    """What the scheduler says that a kernel can do."""

    clocks: list[float]
    """Periods that it can meet, shortest first."""
    plans: list[DirectivePlan]
    """Ways to pipeline its hot loops, from the plainest to the fastest. There may be none."""
    safe_ii: int
    """An interval that the plainest meets at every one of the clocks."""
    alternating: list[DirectivePlan] = field(default_factory=list)
    """Forms of the fastest and the plainest that are faster at some clock."""
    both_goals: bool = True
    """Whether the goal changes the design."""
    unroll: list[str] = field(default_factory=list)
    """Hot loops to unroll, for a tool that cannot pipeline them."""
    parallel: list[DirectivePlan] = field(default_factory=list)
    """Ways to run its loops on many cores, the fastest first."""


def survey(analysis: Path, technology: Technology, settings: DseSettings) -> Options:
    """Try the kernel in the folder `analysis` on the scheduler."""

    def trial(
        plan: DirectivePlan, goal: Literal["area", "latency"], clock_ns: float
    ) -> Design | None:
        announce(f"scheduling for {goal} at {clock_ns:g} ns")
        with tempfile.TemporaryDirectory() as scratch, suppress(Infeasible):
            return engine.schedule(
                analysis, plan.directives(goal, clock_ns), technology, Path(scratch)
            )
        return None

    def fits(plan: DirectivePlan) -> bool:
        design = trial(plan, "latency", middle)
        if design is None or design.area > settings.max_area * unit_area(technology):
            return False
        try:
            estimated_figures(design, analysis, technology, settings)
        except Infeasible:
            return False
        return True

    def least_time(plan: DirectivePlan, periods: list[float]) -> float:
        designs = (
            trial(replace(plan, pipeline=[*plan.pipeline, *plan.flatten]), "latency", ns)
            for ns in periods
        )
        return min(
            (design.cycles * design.clock_ns for design in designs if design), default=math.inf
        )

    def alternating(plan: DirectivePlan) -> list[DirectivePlan]:
        """Its lower II may need a slower clock, so each form is judged at its best. The slowest is the quick test."""
        form = replace(plan, flatten=(), alternate=plan.around)
        tests = (
            least_time(form, some) < _WORTH * least_time(plan, some)
            for some in (periods[-1:], periods[:-1])
        )
        return [form] if plan.around and all(tests) else []

    periods = clocks(technology)
    # On a board the first try is at its fastest clock, which the kernel may not meet at all.
    banks = usable_banks(settings.max_banks)
    parallel: list[DirectivePlan] = []
    for middle in periods if technology.board else [periods[_middle(periods)]]:
        if technology.board and settings.max_cores > 1:
            plans = ladder(analysis, banks, technology, middle, rungs=1)
            parallel = (
                parallel_plans(analysis, plans[0], technology, settings, middle) if plans else []
            )
        # Where cores can be repeated, that gains far more than making one of them larger.
        if parallel or (plans := ladder(analysis, banks, technology, middle)):
            break
    plans[1:] = itertools.takewhile(fits, plans[1:])
    for start, period in enumerate(periods):
        if design := trial(plans[0] if plans else DirectivePlan({}, {}, []), "area", period):
            ends = [] if parallel else plans[1:][-1:] + plans[:1]
            forms = [form for plan in ends for form in alternating(plan)]
            return Options(
                periods[start:],
                plans,
                max((loop.ii or 1 for loop in design.loops), default=1),
                forms,
                parallel=parallel,
            )
    return Options(periods[-1:], [], 1)


def _middle(periods: list[float]) -> int:
    """The place of the clock that is tried first. Of only two, it is the faster."""
    return len(periods) // 2 if len(periods) > 2 else 0


def _at_least_ii(plan: DirectivePlan) -> CompoundValue:
    return CompoundValue(
        value="min",
        unroll=plan.unroll,
        interleave=plan.interleave,
        pack=plan.pack,
        flatten=list(plan.flatten),
        alternate=list(plan.alternate),
        parallel=list(plan.parallel),
        threads=plan.threads,
        slide=list(plan.slide),
        spread=list(plan.spread),
        replicate=list(plan.replicate),
    )


def _pipelines(options: Options) -> tuple[list[CompoundValue], list[CompoundValue]]:
    """Each plan at its least II, fastest first; and the plainest at three longer intervals, which share operators."""
    if not options.plans:
        return [], []
    plain = options.plans[0]
    least = [_at_least_ii(plan) for plan in (*options.parallel, *reversed(options.plans))]
    if options.parallel:
        return least, []
    first = max(2 * plain.ii, options.safe_ii)
    return least, [
        CompoundValue(value=first << n, unroll=plain.unroll)
        for n in range(3)
        if first << n <= MAX_II
    ]


def propose(name: str, options: Options, limit: int) -> Space:
    """A space of at most `limit` points.

    Values join in the order of how much they usually widen the front, while they fit. Unrolling and banks come with
    the interval that they serve, and all hot loops take a value together, so that few points are wasted.
    """
    least, relaxed = _pipelines(options)
    alternating = [_at_least_ii(plan) for plan in options.alternating]
    middle = _middle(options.clocks)
    periods = [CompoundValue(value=period) for period in options.clocks]
    unpipelined = [CompoundValue(value=None)] if least and not options.parallel else []
    goals = (
        [CompoundValue(value="latency"), CompoundValue(value="area")] if options.both_goals else []
    )
    factors = [CompoundValue(value=factor) for factor in (None, 4, 2)] if options.unroll else []
    order: list[tuple[Kind, list[CompoundValue]]] = [
        ("DESIGN_GOAL", goals[:1]),
        ("CLOCK_PERIOD", [periods[middle]]),
        ("PIPELINE_II", least[:1] + unpipelined),
        ("UNROLL", factors[:2]),
        ("DESIGN_GOAL", goals[1:]),
        ("PIPELINE_II", least[1:][-1:] + relaxed[:1]),
        ("CLOCK_PERIOD", periods[:middle][:1] + periods[middle + 1 :]),
        ("PIPELINE_II", alternating + least[1:-1] + relaxed[1:]),
        ("CLOCK_PERIOD", periods[1:middle]),
        ("UNROLL", factors[2:]),
    ]
    values: dict[Kind, list[CompoundValue]] = {}
    for kind, variants in order:
        for variant in variants:
            grown = values | {kind: [*values.get(kind, []), variant]}
            if math.prod(map(len, grown.values())) <= limit:
                values = grown
    listed = [
        *goals,
        *periods,
        *alternating,
        *least,
        *relaxed,
        *factors[1:],
        *unpipelined,
        *factors[:1],
    ]
    targets = {
        "PIPELINE_II": options.plans[0].pipeline if options.plans else [],
        "UNROLL": options.unroll,
    }
    dimensions = [
        Dimension(
            id=kind.lower(),
            type=kind,
            target_hls_path=targets.get(kind, []),
            values=sorted(variants, key=listed.index),
        )
        for kind, variants in values.items()
    ]
    return Space(kernel_name=name, dimensions=dimensions)
