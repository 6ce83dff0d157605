"""Register allocation: where each value is in each cycle, on its wire or in a register.

A result that is read in a later cycle gets a register. In a pipeline the next iteration overwrites
that after II cycles, so a longer lifetime takes a chain of them, the pipeline registers:

    made in cycle 0, read in cycle 5    no pipeline: 1 register    II 2: 3    II 1: 5
"""

from collections import defaultdict
from dataclasses import dataclass, field

from a3d.hls.binding.netlist import MuxInputs, Net, Netlist, Register, Section, Signal, When
from a3d.hls.ir.model import Node
from a3d.hls.scheduling.bits import Bit, Bits
from a3d.hls.scheduling.block_schedule import BlockSchedule
from a3d.hls.scheduling.tasks import Task


@dataclass(eq=False)
class BoundBlock:
    """A scheduled block. Bit n of `state` is high when one of its iterations is in cycle n."""

    schedule: BlockSchedule
    state: Net
    section: Section

    def at(self, cycle: int) -> Bit[Net]:
        """The bit of a cycle."""
        return Bit(self.state, cycle)


_Slots = set[tuple[BoundBlock, int]]
"""Cycles of blocks; in a pipeline, modulo its II."""


@dataclass(eq=False)
class _RegisterChain:
    """The registers of one result. Each takes it from the one before, and keeps it II cycles."""

    task: Task
    bound: BoundBlock
    held: int
    """The last cycle in which the first net has it."""
    nets: list[Net]
    registers: list[Register] = field(default_factory=list)
    tapped: set[int] = field(default_factory=set)
    """The places in `nets` that something reads besides the next register."""
    kept: set[Net] = field(default_factory=set)
    """The nets that must keep the last iteration's value."""


@dataclass(frozen=True)
class Run:
    """Successive registers of a chain, of which only the last is read, and only in its own II."""

    bound: BoundBlock
    cycle: int
    """One in which they take their values, modulo the II."""
    registers: list[Register]


class Registers:
    """Makes registers as reads ask for them.

    Results that come out of one unit or RAM port, and are not needed at the same time, use the same
    register. That takes no multiplexer, and spares one wherever two of them go to the same place.
    """

    def __init__(self, netlist: Netlist, exported: set[Node]) -> None:
        self._netlist = netlist
        self._exported = exported
        self.steady: dict[Node, Net] = {}
        """Inputs, and the parameters of blocks that are no pipelines."""
        self.left: dict[Node, Node] = {}
        """Results that a pipeline leaves behind in the register of a parameter."""
        self._values: dict[Node, _RegisterChain] = {}
        self._pools: defaultdict[Net, list[tuple[Register, _Slots]]] = defaultdict(list)
        """By the net that they copy: shared registers, and when each is in use."""

    def define(self, task: Task, bound: BoundBlock, net: Net) -> None:
        """Say which net has a task's result in its low bits when it appears."""
        self._values[task.node] = _RegisterChain(task, bound, bound.schedule.held(task), [net])

    def read(
        self, bits: Bits[Node], bound: BoundBlock, cycle: int, leaving: bool = False
    ) -> Signal:
        """Some bits, as an iteration sees them in one of its cycles.

        One that is `leaving` is known to be the last.
        """
        sources = dict.fromkeys(bit.source for bit in bits)
        nets = {node: self._net(node, bound, cycle, leaving) for node in sources if node}
        return tuple(
            Bit(nets[bit.source] if bit.source else None, bit.place, bit.inverted) for bit in bits
        )

    def _net(self, node: Node, bound: BoundBlock, cycle: int, leaving: bool) -> Net:
        if node in self.steady:
            return self.steady[node]
        value = self._values[node]
        block_schedule = value.bound.schedule
        # Iterations after the last are stopped before they overwrite this cycle's register.
        final = 1 + max(value.held, block_schedule.decided)
        if node in self.left:
            param = self._values[self.left[node]]
            if value.bound is not bound or (leaving and cycle > param.held):
                return param.nets[0]
        if value.bound is bound and not (leaving and cycle >= final):
            return self._in_cycle(value, cycle)
        net = self._in_cycle(value, final)
        value.kept.add(net)
        if block_schedule.ii == 1:
            # These registers shift in every clock. This one must keep the last iteration's value.
            kept = value.registers[value.nets.index(net) - 1].choice
            (signal,) = kept
            kept[signal] = [(value.bound.at(final - 1),)]
        return net

    def _in_cycle(self, value: _RegisterChain, cycle: int) -> Net:
        """The link of a chain that has the value in a cycle. The chain grows as needed."""
        ii = value.bound.schedule.ii
        wait = max(0, cycle - value.held)
        link = -(-wait // ii) if ii else min(wait, 1)
        while len(value.nets) <= link:
            taken = value.held + len(value.registers) * (ii or 0)
            register = self._register(value, taken)
            condition: When = () if ii == 1 else (value.bound.at(taken),)
            register.choice.offer(value.nets[-1].bits[: register.net.width], condition)
            value.registers.append(register)
            value.nets.append(register.net)
        value.tapped.add(link)
        return value.nets[link]

    def runs(self) -> list[Run]:
        """Those of all chains, once every read has been made."""
        pooled = {register for pool in self._pools.values() for register, _ in pool}
        runs = []
        for value in self._values.values():
            registers: list[Register] = []
            for link, register in enumerate(value.registers, 1):
                is_plain = register not in pooled and register.net not in value.kept
                if is_plain:
                    registers.append(register)
                if registers and (link in value.tapped or not is_plain):
                    runs.append(Run(value.bound, value.held, registers))
                    registers = []
        return runs

    def _register(self, value: _RegisterChain, taken: int) -> Register:
        """A register that takes a value in the cycle `taken`: a shared one, if one is free."""
        task, bound = value.task, value.bound
        source = value.nets[0]
        ii = bound.schedule.ii
        shareable = task in bound.schedule.reservations.unit or task.role == "load"
        if not shareable or value.registers or ii == 1 or task.node in self._exported:
            net = self._netlist.net(f"{task.node.name or source.name}_r", task.width)
            return bound.section.add(Register(net, MuxInputs()))
        last = max(bound.schedule.times.start[user] for user, _ in task.users)
        slots = {(bound, cycle % ii if ii else cycle) for cycle in range(taken, last)}
        for register, used in self._pools[source]:
            if used.isdisjoint(slots):
                used |= slots
                return register
        net = self._netlist.net(f"{source.name}_r", source.width)
        register = bound.section.add(Register(net, MuxInputs()))
        self._pools[source].append((register, slots))
        return register
