"""The (modulo) reservation table: which units and RAM ports are taken in each cycle of a block.

In a pipeline, cycles that are II apart coincide, since different iterations are in them at once.
"""

from collections import defaultdict
from collections.abc import Mapping

from a3d.hls.analysis.banks import different_banks
from a3d.hls.ir.model import Array
from a3d.hls.scheduling.allocation import FunctionalUnit
from a3d.hls.scheduling.tasks import Task


class Reservations:
    """A port number stands for that port of every bank, so accesses to different banks share it."""

    def __init__(self, ii: int | None, groups: Mapping[Task, list[Task]]) -> None:
        self.ii = ii
        self._groups = groups
        """For some accesses, those that must share their port and cycle, and that alone may."""
        self.unit: dict[Task, FunctionalUnit] = {}
        self.port: dict[Task, int] = {}
        self._starts: defaultdict[FunctionalUnit, list[int]] = defaultdict(list)
        self._taken: set[tuple[FunctionalUnit, int]] = set()
        """Each unit with the slots in which it starts a job."""
        self._accesses: defaultdict[tuple[Array, int, int], dict[Task, int]] = defaultdict(dict)
        """By array, slot and port: the accesses, each with its cycle."""

    def unit_is_free(self, unit: FunctionalUnit, cycle: int) -> bool:
        """In a pipeline, jobs keep in step with the unit's first, so that no gap is wasted."""
        if (unit, self._slot(cycle)) in self._taken:
            return False
        interval = unit.variant.interval
        starts = self._starts[unit]
        if not self.ii or not starts:
            return all(abs(cycle - start) >= interval for start in starts)
        phase = (cycle - starts[0]) % self.ii
        return phase % interval == 0 and phase + interval <= self.ii

    def take_unit(self, task: Task, unit: FunctionalUnit, cycle: int) -> None:
        """Give a task a unit that is free."""
        self.unit[task] = unit
        self._starts[unit].append(cycle)
        self._taken.add((unit, self._slot(cycle)))

    def take_port(self, task: Task, cycle: int) -> bool:
        """Give an access a port in this cycle, if there is one."""
        ii = self.ii or 1
        group = self._groups.get(task)
        partners = {other for other in group or () if other in self.port and other is not task}
        for port in range(task.node.array.ports):
            present = self._present(task, cycle, port)
            if group and present.keys() != partners:
                continue
            # An access that meets this one in the table belongs to another iteration.
            if all(
                different_banks(task.node, other.node, iterations=(cycle - at) // ii)
                for other, at in present.items()
            ):
                present[task] = cycle
                self.port[task] = port
                return True
        return False

    def move_access(self, task: Task, old: int, new: int) -> bool:
        """Give an access a port in another cycle, or leave it where it is."""
        before = self._present(task, old, self.port[task])
        del before[task]
        if self.take_port(task, new):
            return True
        before[task] = old
        return False

    def _present(self, task: Task, cycle: int, port: int) -> dict[Task, int]:
        return self._accesses[task.node.array, self._slot(cycle), port]

    def _slot(self, cycle: int) -> int:
        return cycle % self.ii if self.ii else cycle
