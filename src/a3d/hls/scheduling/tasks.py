"""The data dependence graph of one block: what each task reads, and what it must wait for.

Values flow along `sources` and `users`. Every other edge is a `Dependence`:

    memory          flow, anti and output dependences between accesses that may alias
    loop-carried    the same between iterations, and from each `carry` to its parameter
    control         from `decide` to the effects of the next iteration
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from a3d.hls.analysis.banks import speculable
from a3d.hls.analysis.dependence import address, dependence_distance, may_alias
from a3d.hls.ir.model import ACCESSES, Array, Block, Exit, Node, Op
from a3d.hls.operators.model import Operation
from a3d.hls.scheduling.bits import Bits
from a3d.hls.scheduling.wiring import Wiring

Role = Op | Literal["carry", "decide", "leave"]
"""An operation, or one of the steps that move between iterations and blocks:

    carry(value)                    gives a pipeline's parameter its value for the next iteration
    decide(condition)               says whether a pipeline has a next iteration
    leave(conditions, arguments)    takes an exit, in the block's last cycle
"""


@dataclass(eq=False)
class Task:
    """Something that starts in one cycle."""

    role: Role
    node: Node
    operands: list[Bits[Node]] = field(default_factory=list)
    width: int = 0
    operation: Operation | None = None
    sources: list[tuple[Task, int]] = field(default_factory=list)
    """The tasks of its block that it reads, each with the number of the operand."""
    users: list[tuple[Task, int]] = field(default_factory=list)
    follows: list[Dependence] = field(default_factory=list)
    precedes: list[Dependence] = field(default_factory=list)
    forwarded: bool = False
    """A load that takes its value from a store of the same cycle, if their addresses are equal."""

    def __repr__(self) -> str:
        return f"<task {self.role} {self.node}>"


@dataclass(frozen=True)
class Dependence:
    """`then`, of the iteration that is `distance` later, starts at least `cycles` after `first`."""

    first: Task
    then: Task
    distance: int
    cycles: int


class Graph:
    """The tasks of a block. Within an iteration, each depends only on those listed before it."""

    def __init__(
        self, block: Block, wiring: Wiring, pipelined: bool, forwarding: Container[Array] = ()
    ) -> None:
        self.block = block
        self.pipelined = pipelined
        self.exits: list[Exit] = [
            edge for edge in block.exits if not (pipelined and edge.target is block)
        ]
        """Those that `leave` takes."""
        self.tasks: list[Task] = []
        self.of: dict[Node, Task] = {}
        if pipelined:
            for param in block.params:
                self.of[param] = self._add(Task("param", param, width=param.width))
        for node in block.ops:
            if work := wiring.work.get(node):
                task = Task(node.op, node, work.operands, work.width, work.operation)
                self.of[node] = self._add(task)
        self._add_memory_dependences(forwarding)
        self.carries: dict[Task, Task] = {}
        """By parameter."""
        self.decide: Task | None = None
        if pipelined:
            back = next(edge for edge in block.exits if edge.target is block)
            self._close_loop(back, wiring)
        conditions = [wiring[edge.condition] for edge in self.exits]
        arguments = [wiring[arg] for edge in self.exits for arg in edge.args]
        self.leave = self._add(Task("leave", block.exits[0].condition, conditions + arguments))

    @property
    def entries(self) -> float:
        """How often the largest recorded call enters the block from outside it."""
        return sum(edge.count for edge in self.exits)

    def accesses(self) -> dict[Array, list[Task]]:
        """The loads and stores."""
        found = defaultdict(list)
        for task in self.tasks:
            if task.role in ACCESSES:
                found[task.node.array].append(task)
        return found

    def edges_out(self) -> Iterator[tuple[Exit, Bits[Node], list[Bits[Node]]]]:
        """Each exit that `leave` takes, with its condition and its arguments."""
        args = iter(self.leave.operands[len(self.exits) :])
        for edge, condition in zip(self.exits, self.leave.operands, strict=False):
            yield edge, condition, [next(args) for _ in edge.args]

    def carried(self) -> Iterator[Dependence]:
        """The loop-carried dependences."""
        return (
            dependence for task in self.tasks for dependence in task.follows if dependence.distance
        )

    def _add(self, task: Task) -> Task:
        for number, bits in enumerate(task.operands):
            for node in dict.fromkeys(bit.source for bit in bits):
                if node and (source := self.of.get(node)):
                    task.sources.append((source, number))
                    source.users.append((task, number))
        self.tasks.append(task)
        return task

    def _add_memory_dependences(self, forwarding: Container[Array]) -> None:
        for array, tasks in self.accesses().items():
            if array.accumulates:  # in any order
                continue
            for task in tasks:
                task.forwarded = task.role == "load" and array in forwarding
            for a, b in combinations(tasks, 2):
                if "store" not in (a.role, b.role):
                    continue
                if may_alias(a.node, b.node):
                    _depend(a, b, 0)
                else:
                    self._add_carried(a, b)
                self._add_carried(b, a)
            for task in tasks:
                if task.role == "store" and array.is_remote:  # it could overtake itself
                    self._add_carried(task, task)

    def _add_carried(self, first: Task, then: Task) -> None:
        """The dependence of an access on one of an earlier iteration, if there is any."""
        a, b = first.node, then.node
        # The iterations of a parallel loop are independent, but a flattened one takes several steps.
        in_other_iterations = address(a).once and address(b).once
        in_other_iterations &= a is b or not self.block.flattened
        if not self.pipelined or (a.array.is_remote and in_other_iterations):
            return
        if distance := dependence_distance(a, b):
            _depend(first, then, distance * self.block.threads)

    def _close_loop(self, back: Exit, wiring: Wiring) -> None:
        """An iteration starts speculatively, and has no effect until it is known to exist."""
        self.decide = self._add(Task("decide", back.condition, [wiring[back.condition]]))
        written = {task.node.array for task in self.tasks if task.role == "store"}
        for task in self.tasks:
            unsafe_load = task.role == "load" and not speculable(task.node, written)
            if unsafe_load or task.role in ("store", "check"):
                _depend(self.decide, task, 1)
        for param, arg in zip(self.block.params, back.args, strict=True):
            carry = self._add(Task("carry", param, [wiring[arg]]))
            self.carries[self.of[param]] = carry
            _depend(carry, self.of[param], param.lag)


def _depend(first: Task, then: Task, distance: int) -> None:
    bypassed = then.forwarded and first.role == "store"
    cycles = first.node.array.latency if first.role in ACCESSES else 1
    dependence = Dependence(first, then, distance, cycles=0 if bypassed else cycles)
    first.precedes.append(dependence)
    then.follows.append(dependence)
