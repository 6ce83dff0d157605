"""The schedule of one block: a cycle for each task, and the units and RAM ports that they take."""

import itertools
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from a3d.hls.ir.model import ACCESSES
from a3d.hls.scheduling.allocation import FunctionalUnit
from a3d.hls.scheduling.paths import Times
from a3d.hls.scheduling.reservations import Reservations
from a3d.hls.scheduling.tasks import Graph, Task
from a3d.hls.scheduling.timing import Timer, Timing


@dataclass(frozen=True)
class Problem:
    """A block to schedule."""

    graph: Graph
    ii: int | None
    timings: Mapping[Task, Timing]
    units: Mapping[Task, list[FunctionalUnit]]
    urgent: Container[Task]
    """The tasks on recurrences."""
    settled: Mapping[FunctionalUnit, float]
    """`BlockSchedule.settled` of the block that was scheduled before."""


class BlockSchedule:
    """The cycle, and the unit or port, of each task."""

    def __init__(self, problem: Problem, groups: Mapping[Task, list[Task]]) -> None:
        self.graph = problem.graph
        self.ii = problem.ii
        self.timings = dict(problem.timings)
        self.times = Times()
        self.reservations = Reservations(problem.ii, groups)
        self.settled = dict(problem.settled)
        """When the result of a shared unit without registers appears.

        It is the same time for all its jobs, so that false paths through several such units, which
        static timing analysis cannot tell from real ones, meet the clock too.
        """

    @property
    def depth(self) -> int:
        """The cycles of one iteration."""
        return self.times.start[self.graph.leave] + 1

    @property
    def cycles(self) -> float:
        """In the largest recorded call."""
        repeats = self.graph.block.count - self.graph.entries
        return self.graph.entries * self.depth + repeats * (self.ii or 0)

    @property
    def decided(self) -> int:
        """The cycle in which a pipeline learns whether it has a next iteration; otherwise 0."""
        return self.times.start[self.graph.decide] if self.graph.decide else 0

    def held(self, task: Task) -> int:
        """The last cycle in which a result is on its own net.

        For a parameter, another iteration's value follows.
        """
        if task.role != "param":
            return self.times.ready[task]
        return self.times.start[self.graph.carries[task]] - (task.node.lag - 1) * (self.ii or 0)

    def put(self, task: Task, first: int, units: list[FunctionalUnit] | None, timer: Timer) -> bool:
        """Start a task in the first cycle that has room for it."""
        first = max(first, self.times.earliest(task, self.ii))
        if task is self.graph.leave:
            first = max([first, *self.times.ready.values()])
        options: Sequence[FunctionalUnit | None] = units or (None,)
        # In a pipeline the reservations repeat after II cycles, so looking further finds nothing.
        cycles = range(first, first + self.ii + 1) if self.ii else itertools.count(first)
        for cycle in cycles:
            for unit in options:
                if unit and not self.reservations.unit_is_free(unit, cycle):
                    continue
                timing = unit.timing if unit else self.timings[task]
                end_ns = self.times.end_ns(task, timing, cycle)
                limit_ns = self.settled[unit] if unit in self.settled else timer.limit(timing)
                if end_ns > limit_ns:
                    continue
                if unit:
                    self.reservations.take_unit(task, unit, cycle)
                    if unit.shared and not timing.latency:
                        end_ns = self.settled.setdefault(unit, end_ns)
                elif task.role in ACCESSES and not self.reservations.take_port(task, cycle):
                    continue
                self.timings[task] = timing
                self.times.put(task, timing, cycle, end_ns)
                return True
        return False
