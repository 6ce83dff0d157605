"""List scheduling of one block, and iterative modulo scheduling (software pipelining) of a loop.

Tasks are taken by falling height, their longest path to the block's end. Each gets the first cycle
in which its operands are ready, its chain meets the clock, and a unit or a RAM port is free.

In a pipeline, iterations start one initiation interval (II) apart, so resources are reserved modulo
the II. With three loads of one array, which has two ports, at an II of 2:

    cycle          0               1        2               3
    iteration 0    load, load      load     add             store
    iteration 1                             load, load      load     ...

A round cannot honour a loop-carried dependence on a task that it has not reached yet. Tasks that
turn out to start too soon get a later earliest cycle, and the round is repeated. Nothing is ever
evicted, unlike in Rau's algorithm: if the rounds do not settle, the caller raises the II.
"""

from collections.abc import Container, Mapping

from a3d.hls.analysis.banks import port_groups
from a3d.hls.ir.model import ACCESSES
from a3d.hls.scheduling.block_schedule import BlockSchedule, Problem
from a3d.hls.scheduling.tasks import Graph, Task
from a3d.hls.scheduling.timing import Timer, Timing

_ROUNDS = 10
"""Besides one for each parameter, since a delay can pass from one to the next."""
_MOST_DEEPENINGS = 10
"""A recurrence that does not fit the II delays itself, so the schedule gets deeper without end."""


def schedule_block(problem: Problem, timer: Timer) -> BlockSchedule | Task:
    """A schedule, or the task that found no cycle."""
    result = _run_rounds(problem, {}, timer)
    if isinstance(result, Task) and result.role in ACCESSES:
        # Taking the first free port can waste a banked array's, so settle beforehand who shares.
        groups = _banked_groups(problem.graph)
        if groups:
            return _run_rounds(problem, groups, timer)
    return result


def _banked_groups(graph: Graph) -> dict[Task, list[Task]]:
    """For each access to a banked array, the group with which it shares a port."""
    found: dict[Task, list[Task]] = {}
    for array, accesses in graph.accesses().items():
        if array.banks > 1:
            for nodes in port_groups(task.node for task in accesses):
                group = [graph.of[node] for node in nodes]
                found |= dict.fromkeys(group, group)
    return found


def _run_rounds(
    problem: Problem, groups: Mapping[Task, list[Task]], timer: Timer
) -> BlockSchedule | Task:
    graph, ii = problem.graph, problem.ii
    order = _by_height(graph, problem.timings, problem.urgent, timer.limit_ns)
    earliest: dict[Task, int] = {}
    if graph.decide and ii:
        earliest[graph.decide] = ii - 1  # the decision is wanted when the next iteration starts
        for param, carry in graph.carries.items():
            earliest[carry] = (param.node.lag - 1) * ii  # see `BlockSchedule.held`
    depth = deepenings = 0
    for _ in range(_ROUNDS + len(graph.carries)):
        attempt = BlockSchedule(problem, groups)
        for task in order:
            if not attempt.put(task, earliest.get(task, 0), problem.units.get(task), timer):
                return task
        too_soon = _too_soon(attempt)
        if not too_soon:
            return attempt
        if attempt.depth > depth:
            depth = attempt.depth
            deepenings += 1
        if deepenings == _MOST_DEEPENINGS:
            break
        earliest |= too_soon
    return next(iter(too_soon))


def _too_soon(attempt: BlockSchedule) -> dict[Task, int]:
    """The tasks that break a dependence, each with the first cycle in which it would not."""
    found = {}
    for task in attempt.graph.tasks:
        if task.follows:
            cycle = attempt.times.earliest(task, attempt.ii)
            if cycle > attempt.times.start[task]:
                found[task] = cycle
    return found


def _by_height(
    graph: Graph, timings: Mapping[Task, Timing], urgent: Container[Task], cycle_ns: float
) -> list[Task]:
    """Tasks on recurrences and all that they need, then those with the longest way to go."""
    needed: dict[Task, bool] = {}
    height: dict[Task, float] = {}
    for task in reversed(graph.tasks):
        successors = [(user, 0) for user, _ in task.users]
        successors += [(each.then, each.cycles) for each in task.precedes if not each.distance]
        needed[task] = task in urgent or any(needed[later] for later, _ in successors)
        below = max((height[later] + cycles for later, cycles in successors), default=0)
        own = timings[task].latency + timings[task].least_ns / cycle_ns
        height[task] = own + below
    *others, leave = graph.tasks
    others.sort(key=lambda task: (needed[task], height[task]), reverse=True)
    return [*others, leave]
