"""The search for a pipeline's initiation interval (II), the cycles between its iterations' starts.

It starts at the minimum II: the larger of what the RAM ports allow (ResMII) and what the
recurrences allow (RecMII). Units set no bound, since allocation makes as many as the II needs.
After a failed attempt the first of these that applies is done:

    sharing has slowed a recurrence    its tasks get private units
    the directive is `min`             the II rises
    the directive is a number          the design point is infeasible, and the reason is given

A block that is no pipeline takes the same steps with no II, and never fails.
"""

import contextlib

from a3d.hls.analysis.banks import port_groups
from a3d.hls.design import Infeasible
from a3d.hls.directives import MAX_II
from a3d.hls.ir.model import ACCESSES, Block
from a3d.hls.scheduling.allocation import BlockDemand, FunctionalUnit, as_sum, delay_cycles, usable
from a3d.hls.scheduling.block_schedule import BlockSchedule, Problem
from a3d.hls.scheduling.list_scheduling import schedule_block
from a3d.hls.scheduling.paths import Recurrences, asap
from a3d.hls.scheduling.tasks import Dependence, Graph, Task
from a3d.hls.scheduling.timing import Timer, Timing, unit_timing
from a3d.hls.scheduling.wiring import Wiring

_SHARING_LOSS = 1.25
"""The factor by which the multiplexers of shared units may raise the least II."""


class IntervalSearch:
    """A block, with the least II that is not yet ruled out."""

    def __init__(self, graph: Graph, asked: int | str | None, timer: Timer) -> None:
        self.graph = graph
        self.asked = asked
        self.timer = timer
        self.timings = {task: self._fastest(task) for task in graph.tasks}
        self.length = 1 + max(asap(graph.tasks, self.timings, timer).ready.values())
        self.recurrences = Recurrences(graph)
        self.recurrence_ii, cause = self.recurrences.bound(self.timings, timer)
        self.ii: int | None = None
        if asked:
            self.ii = 1 if asked == "min" else int(asked)
        self.private = False
        """Whether the tasks on recurrences get the fastest units to themselves."""
        self.limit = "" if self.ii == 1 else "the directive"
        """What keeps the II from being lower."""
        bounds = _port_bounds(graph) if asked else []
        if cause:
            bounds.append((self.recurrence_ii, _describe(cause, self.recurrence_ii)))
        self.bound = max(bounds, default=(1, ""))
        """The least II that ports and recurrences allow, and why."""

    def demand(self) -> BlockDemand:
        """What it asks of allocation. Half the spare cycles may go to slower, smaller units."""
        jobs = sum(1 for task in self.recurrences.tasks if task.operation)
        spare = 0 if self.private else (self.ii or 0) - self.recurrence_ii
        slack = dict.fromkeys(self.recurrences.tasks, spare / (2 * jobs or 1))
        return BlockDemand(self.graph, self.length, self.ii, slack, self.private)

    def attempt(
        self, units: dict[Task, list[FunctionalUnit]], settled: dict[FunctionalUnit, float]
    ) -> BlockSchedule | None:
        """A schedule, or else nothing, and then the next `demand` is easier to meet."""
        timings = {
            task: units[task][0].timing if task in units else self.timings[task]
            for task in self.graph.tasks
        }
        least, cause = self.recurrences.bound(timings, self.timer)
        tolerance = _SHARING_LOSS if self.asked == "min" else 1
        if self.ii and least > self.ii * tolerance and not self.private:
            self.private = True
            return None
        if cause and self.raise_to(least, _describe(cause, least)):
            return None
        problem = Problem(self.graph, self.ii, timings, units, self.recurrences.tasks, settled)
        result = schedule_block(problem, self.timer)
        if isinstance(result, BlockSchedule):
            return result
        assert self.ii, result
        subject = "dependent operations"
        if result.role in ACCESSES:
            subject = f"accesses to {result.node.array.name}"
        reason = f"no way was found to fit its {subject} into {self.ii} cycles"
        self.raise_to(self.ii + 1 + self.ii // 8, reason)
        return None

    def raise_to(self, ii: int, reason: str) -> bool:
        """Raise the II to a bound, and say whether it was lower."""
        assert self.ii
        if ii < self.ii or ii == 1:
            return False
        raised = ii > self.ii
        if raised and (self.asked != "min" or ii > MAX_II):
            wanted = MAX_II if self.asked == "min" else self.ii
            raise Infeasible(f"{self.graph.block.label} cannot have an II of {wanted}: {reason}")
        self.ii = ii
        self.limit = reason
        return raised

    def _fastest(self, task: Task) -> Timing:
        """A task's timing on hardware of its own. A sum that misses the clock gets a module."""
        catalogue = self.timer.catalogue
        if task.role in ("add", "sub") and not self.timer.fits(self.timer(task, self.graph)):
            task.operation = as_sum(task)
        if task.operation:
            variants = usable(task.operation, 1, self.timer)
            variant = min(variants, key=lambda variant: delay_cycles(variant, catalogue))
            return unit_timing(catalogue, variant, 1)
        timing = self.timer(task, self.graph)
        if not self.timer.fits(timing):
            logic_ns = max(timing.least_ns, timing.output_ns) + catalogue.mux(1).delay_ns
            needed_ns = catalogue.technology.period(logic_ns) + 0.05  # so that it rounds up
            bits = max(map(len, task.operands))
            raise Infeasible(
                f"a {bits}-bit {task.role}{_at(task)} needs a clock of at least {needed_ns:.1f} ns"
            )
        return timing


def start_search(
    block: Block, asked: int | str | None, wiring: Wiring, timer: Timer
) -> IntervalSearch:
    """A search at the minimum II.

    It bypasses stores to loads if that lowers one that is too high.
    """
    search = IntervalSearch(Graph(block, wiring, bool(asked)), asked, timer)
    least, _ = search.bound
    if search.ii and search.ii < search.recurrence_ii == least:
        updated = {task.node.array for task in search.recurrences.tasks if task.role == "store"}
        updated = {array for array in updated if not array.is_remote}
        if updated:
            with contextlib.suppress(Infeasible):  # comparing addresses may miss the clock
                graph = Graph(block, wiring, pipelined=True, forwarding=updated)
                forwarding = IntervalSearch(graph, asked, timer)
                if forwarding.bound[0] < least:
                    search = forwarding
    if asked:
        search.raise_to(*search.bound)
    return search


def _port_bounds(graph: Graph) -> list[tuple[int, str]]:
    """For each array, the least II that its ports allow, and that in words."""
    bounds = []
    for array, accesses in graph.accesses().items():
        groups = len(port_groups(task.node for task in accesses))
        ports = "1 port" if array.ports == 1 else f"{array.ports} ports"
        reason = f"{array.name} needs {groups} accesses to a bank, which has {ports}"
        bounds.append((-(-groups // array.ports), reason))
    return bounds


def _at(task: Task) -> str:
    return f" on line {task.node.line}" if task.node.line else ""


def _describe(dependence: Dependence, ii: int) -> str:
    if dependence.first.role == "decide":
        return f"it takes {ii} cycles to decide whether the loop goes on"
    if dependence.first.role == "carry":
        value = dependence.then.node.name or "a value"
        return f"it takes {ii} cycles to compute {value} for the next iteration"
    element = f"the same element of {dependence.then.node.array.name}{_at(dependence.then)}"
    return f"iterations may touch {element}, which keeps them {ii} cycles apart"
