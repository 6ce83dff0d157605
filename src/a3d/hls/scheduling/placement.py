"""List scheduling of one block, which for a pipeline is repeated until every iteration waits for those before it."""

import itertools
from collections.abc import Container, Mapping, Sequence

from a3d.hls.ir.model import ACCESSES
from a3d.hls.scheduling.allocation import Unit
from a3d.hls.scheduling.paths import Times
from a3d.hls.scheduling.reservations import Reservations
from a3d.hls.scheduling.tasks import Graph, Task
from a3d.hls.scheduling.timing import Timer, Timing

_ROUNDS = 10
"""Besides one for each parameter, since a delay can pass from one to the next."""


class Placement:
    """The cycle, and the unit or port, of each task."""

    def __init__(
        self, graph: Graph, ii: int | None, timings: Mapping[Task, Timing], settled: dict[Unit, float]
    ) -> None:
        self.graph, self.ii = graph, ii
        self.timings = dict(timings)
        self.times, self.reservations = Times(), Reservations(ii)
        self.settled = dict(settled)
        """When the result of a shared unit without registers appears. It is the same time for all its jobs, so that
        paths through several such units, which timing analysis cannot tell from real ones, meet the clock too."""

    @property
    def depth(self) -> int:
        """The cycles of one iteration."""
        return self.times.start[self.graph.leave] + 1

    @property
    def cycles(self) -> float:
        """In the largest recorded call."""
        return self.graph.entries * self.depth + (self.graph.block.count - self.graph.entries) * (self.ii or 0)

    def put(self, task: Task, first: int, units: list[Unit] | None, timer: Timer) -> bool:
        """Start a task in the first cycle that has room for it."""
        first = max(first, self.times.earliest(task, self.ii))
        if task is self.graph.leave:
            first = max([first, *self.times.ready.values()])
        options: Sequence[Unit | None] = units or (None,)
        for cycle in range(first, first + self.ii + 1) if self.ii else itertools.count(first):
            for unit in options:
                timing = unit.timing if unit else self.timings[task]
                end_ns = self.times.end_ns(task, timing, cycle)
                if end_ns > (self.settled[unit] if unit in self.settled else timer.limit(timing)):
                    continue
                if unit:
                    if not self.reservations.unit_is_free(unit, cycle):
                        continue
                    self.reservations.take_unit(task, unit, cycle)
                    if unit.shared and not timing.latency:
                        end_ns = self.settled.setdefault(unit, end_ns)
                elif task.role in ACCESSES and not self.reservations.take_port(task, cycle):
                    continue
                self.timings[task] = timing
                self.times.put(task, timing, cycle, end_ns)
                return True
        return False


def place(
    blank: Placement, units: Mapping[Task, list[Unit]], urgent: Container[Task], timer: Timer
) -> Placement | Task:
    """A schedule for the block of an empty placement, or the task that found no place."""
    graph, ii = blank.graph, blank.ii
    order = _by_height(graph, blank.timings, urgent, timer.limit_ns)
    first = {graph.decide: ii - 1} if graph.decide and ii else {}
    for _ in range(_ROUNDS + len(graph.carries)):
        placement = Placement(graph, ii, blank.timings, blank.settled)
        for task in order:
            if not placement.put(task, first.get(task, 0), units.get(task), timer):
                return task
        times = placement.times
        early = {t: cycle for t in graph.tasks if t.follows and (cycle := times.earliest(t, ii)) > times.start[t]}
        if not early:
            return placement
        first |= early
    return next(iter(early))


def _by_height(graph: Graph, timings: Mapping[Task, Timing], urgent: Container[Task], cycle_ns: float) -> list[Task]:
    """Tasks on recurrences and all that they need, then those with the longest way to go."""
    height: dict[Task, tuple[bool, float]] = {}
    for task in reversed(graph.tasks):
        later = [height[user] for user, _ in task.users]
        later += [(height[o.then][0], height[o.then][1] + 1) for o in task.precedes if not o.distance]
        own = timings[task].latency + timings[task].least_ns / cycle_ns
        height[task] = (task in urgent or any(u for u, _ in later), own + max((h for _, h in later), default=0))
    return [*sorted(graph.tasks[:-1], key=height.__getitem__, reverse=True), graph.leave]
