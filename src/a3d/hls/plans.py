"""A greedy search, on the scheduler, for unrolling, banks and wide words that pay together.

These directives help only together: unrolling without banks just queues at the RAM ports. So the
design space offers whole plans, each clearly faster than the one before, which makes a ladder:

    pipeline K
    pipeline K, unroll K by 4, interleave a by 2
    pipeline K, unroll K by 8, pack a by 4
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from a3d.hls import engine
from a3d.hls.analysis.banks import PORTS, port_groups
from a3d.hls.analysis.dependence import accesses_by_array
from a3d.hls.design import Infeasible
from a3d.hls.directives import MAX_BANKS, Directives
from a3d.hls.ir.cfg import ControlFlowGraph
from a3d.hls.ir.model import Kernel
from a3d.hls.kernel_info import ANALYSIS, KernelInfo, LoopInfo
from a3d.hls.operators.catalogue import Catalogue
from a3d.hls.scheduling.schedule import schedule
from a3d.technology.model import Technology

SHORT_NEST = 9
"""The most iterations of inner loops that are unrolled so that their parent can be pipelined."""
HOT_SHARE = 0.005
"""The least share of the kernel's work for which a loop is pipelined."""
MAX_COPIES = 16
MAX_OPERATIONS = 4000
_WORTH = 0.8
"""A rung takes at most this share of the cycles of the one before."""


@dataclass(frozen=True)
class DirectivePlan:
    """Directives, and how they do with the least II."""

    unroll: dict[str, int]
    interleave: dict[str, int]
    pipeline: list[str]
    ii: int = 0
    """Of the busiest loop."""
    cycles: float = math.inf
    operations: int = 0
    flatten: tuple[str, ...] = ()
    """Loops around the pipelines that it pays to pipeline too, with the least II.

    The figures leave that out.
    """
    pack: dict[str, int] = field(default_factory=dict)
    alternate: tuple[str, ...] = ()
    """Loops that are pipelined with their own code in iterations of its own."""
    around: tuple[str, ...] = ()
    """The loops just around the pipelines."""
    parallel: tuple[str, ...] = ()
    threads: dict[str, int] = field(default_factory=dict)
    slide: tuple[str, ...] = ()
    spread: tuple[str, ...] = ()
    replicate: tuple[str, ...] = ()

    def directives(self, goal: Literal["area", "latency"], clock_ns: float) -> Directives:
        """With the least II, and without the flattening."""
        return Directives(
            goal=goal,
            clock_ns=clock_ns,
            unroll=self.unroll,
            pipeline=dict.fromkeys([*self.pipeline, *self.alternate], "min"),
            interleave=self.interleave,
            pack=self.pack,
            alternate=list(self.alternate),
            parallel=list(self.parallel),
            threads=self.threads,
            slide=list(self.slide),
            spread=list(self.spread),
            replicate=list(self.replicate),
        )


def ladder(
    analysed: Path, max_banks: int, technology: Technology, clock_ns: float, rungs: float = math.inf
) -> list[DirectivePlan]:
    """Plans from the plain pipeline upwards, each with more banks or further unrolling.

    It is empty if no loop can be pipelined at this clock.
    """
    analysis = KernelInfo.load(analysed / ANALYSIS)
    catalogue = Catalogue(technology, clock_ns)
    search = _PlanSearch(analysed, analysis, min(max_banks, MAX_BANKS), catalogue, clock_ns)
    plans: list[DirectivePlan] = []
    candidates = [search.measured(search.start)] if search.start.pipeline else []
    while candidates:
        limit = _WORTH * plans[-1].cycles if plans else math.inf
        faster = [plan for plan in candidates if plan.cycles < limit]
        if plans and not faster and len(candidates) > 2:
            # Look one step further: unrolling one loop of a nest may only use up the ports that
            # unrolling another then shares.
            unrolled = [plan for plan in candidates if plan.unroll != plans[-1].unroll]
            nearest = min(unrolled, key=lambda plan: plan.cycles)
            faster = [plan for plan in search.steps(nearest) if plan.cycles < _WORTH * limit]
        if not faster:
            break
        plans.append(min(faster, key=lambda plan: plan.cycles * math.sqrt(plan.operations)))
        candidates = search.steps(plans[-1]) if len(plans) < rungs else []
    return [search.flattened(search.packed(plan)) for plan in plans]


class _PlanSearch:
    def __init__(
        self,
        analysed: Path,
        analysis: KernelInfo,
        banks: int,
        catalogue: Catalogue,
        clock_ns: float,
    ) -> None:
        self.analysed = analysed
        self.max_banks = banks
        self.catalogue = catalogue
        self.clock_ns = clock_ns
        self._kernels: dict[str, Kernel] = {}
        self.read_only = {array.name for array in analysis.arrays if array.read_only}
        self.loops = {loop.label: loop for loop in analysis.loops}
        work = {
            loop.label: loop.iterations * (1 + sum(loop.reads.values())) for loop in analysis.loops
        }
        # The loops that can be pipelined, each with the short loops to unroll inside it.
        bodies: dict[str, dict[str, int]] = {}
        for loop in analysis.loops:
            if any(loop.label in inner for inner in bodies.values()):
                continue
            inner = self._short_inner_loops(loop)
            if inner is not None:
                bodies[loop.label] = inner
        self.work = {
            label: sum(work[part] for part in (label, *inner)) for label, inner in bodies.items()
        }
        hot = [label for label, own in self.work.items() if own > HOT_SHARE * sum(work.values())]
        parents = (self.loops[label].parent for label in hot)
        around = tuple(dict.fromkeys(filter(None, parents)))
        unroll = {part: trips for label in hot for part, trips in bodies[label].items()}
        self.start = DirectivePlan(unroll, {}, hot, around=around)

    def _short_inner_loops(self, loop: LoopInfo) -> dict[str, int] | None:
        """The trip counts of the loops inside one, if they are all constant and short."""
        found: dict[str, int] = {}
        children = [child for child in self.loops.values() if child.parent == loop.label]
        for child in children:
            inner = self._short_inner_loops(child)
            if inner is None or not child.trip_count:
                return None
            if child.trip_count * math.prod(inner.values()) > SHORT_NEST:
                return None
            found |= inner | {child.label: child.trip_count}
        return found if children or loop.innermost else None

    def steps(self, plan: DirectivePlan) -> list[DirectivePlan]:
        """The plan with more banks, and with the busy pipelines or their outer loops unrolled."""
        found = [plan]
        most = max(self.work[label] for label in plan.pipeline)
        nests = [self._nest(label) for label in plan.pipeline if self.work[label] > most / 20]
        for level in range(3):
            unroll = dict(plan.unroll)
            for nest in nests:
                if _can_double(nest, level, plan.unroll):
                    label = nest[level].label
                    unroll[label] = 2 * plan.unroll.get(label, 1)
            if unroll != plan.unroll and 1.5 * plan.operations < MAX_OPERATIONS:
                found.append(self.measured(replace(plan, unroll=unroll)))
        banked = [self._banked(each) for each in found]
        return found + [each for each in banked if each]

    def measured(self, plan: DirectivePlan) -> DirectivePlan:
        """The plan with its figures, or with endless cycles if it is infeasible."""
        try:
            kernel = self._lowered(plan)
            scheduled = schedule(kernel, plan.directives("latency", self.clock_ns), self.catalogue)
        except Infeasible:
            return replace(plan, cycles=math.inf)
        blocks = scheduled.blocks.values()
        busiest = max(blocks, key=lambda block: block.cycles if block.ii else 0)
        return replace(
            plan,
            ii=busiest.ii or 0,
            cycles=sum(block.cycles for block in blocks),
            operations=sum(1 for _ in kernel.operations()),
        )

    def packed(self, plan: DirectivePlan) -> DirectivePlan:
        """The plan with one RAM of wide words in place of an array's banks, wherever as fast."""
        limit = 1.01 * plan.cycles
        for name, banks in plan.interleave.items():
            if name in self.read_only:
                others = {other: count for other, count in plan.interleave.items() if other != name}
                wide = replace(plan, interleave=others, pack=plan.pack | {name: banks})
                trial = self.measured(wide)
                if trial.cycles <= limit:
                    plan = trial
        return plan

    def flattened(self, plan: DirectivePlan) -> DirectivePlan:
        """The plan with the loops around its pipelines named, if pipelining those saves a tenth."""
        joined = replace(plan, pipeline=[*plan.pipeline, *plan.around])
        pays = plan.around and self.measured(joined).cycles < 0.9 * plan.cycles
        return replace(plan, flatten=plan.around) if pays else plan

    def _banked(self, plan: DirectivePlan) -> DirectivePlan | None:
        """The plan with the fewest banks that bring the II as low as banks can."""
        if plan.cycles == math.inf or self.max_banks == 1:
            return None
        port_ii = self._port_ii_by_banks(plan)
        goal = max((min(options.values()) for options in port_ii.values()), default=1)
        interleave = {}
        for name, options in sorted(port_ii.items()):
            fewest = min(banks for banks, ii in options.items() if ii <= goal)
            if fewest > 1:
                interleave[name] = fewest
        if interleave == plan.interleave:
            return None
        return self.measured(replace(plan, interleave=interleave))

    def _port_ii_by_banks(self, plan: DirectivePlan) -> dict[str, dict[int, int]]:
        """By array and number of banks, the least II that the RAM ports allow the pipelines."""
        kernel = self._lowered(plan)
        banks_before = {array: array.banks for array in kernel.arrays}
        loops = ControlFlowGraph(kernel).loops
        pipelines = [loop for loop in loops if loop.header.label in plan.pipeline]
        port_ii: defaultdict[str, dict[int, int]] = defaultdict(dict)
        for banks in (1 << n for n in range(self.max_banks.bit_length())):
            for loop in pipelines:
                for array, accesses in accesses_by_array(loop.operations()).items():
                    array.banks = min(banks, array.most_parts)
                    ii = -(-len(port_groups(accesses)) // PORTS)
                    options = port_ii[array.name]
                    options[banks] = max(options.get(banks, 1), ii)
        for array in kernel.arrays:  # the kernel is cached
            array.banks = banks_before[array]
        return port_ii

    def _nest(self, label: str | None) -> list[LoopInfo]:
        """A loop and those around it, from the inside out."""
        return [self.loops[label], *self._nest(self.loops[label].parent)] if label else []

    def _lowered(self, plan: DirectivePlan) -> Kernel:
        directives = plan.directives("latency", self.clock_ns)
        key = directives.model_dump_json()
        if key not in self._kernels:
            self._kernels[key] = engine.lower(self.analysed, directives)
        return self._kernels[key]


def _can_double(nest: list[LoopInfo], level: int, unroll: dict[str, int]) -> bool:
    """Whether to try twice the unrolling of the loop that lies `level` loops around a pipeline."""
    copies = math.prod(unroll.get(loop.label, 1) for loop in nest)
    if level >= len(nest) or copies >= MAX_COPIES:
        return False
    can_jam = all(member.trip_count for member in nest[: level + 1])
    if level and not can_jam:
        return False
    loop = nest[level]
    factor = 2 * unroll.get(loop.label, 1)
    mean_trips = loop.iterations / max(loop.entries, 1)
    return 2 * factor <= mean_trips
