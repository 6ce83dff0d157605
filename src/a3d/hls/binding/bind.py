"""Turns a schedule into a netlist: each block's datapath, and the finite-state machine (FSM).

The FSM is one-hot and distributed. Each block has a shift register with one bit for each of its
cycles, and a token that enters at bit 0 moves up by one in every clock:

    loop_begins = (entry_cycle[1] & entered) | (loop_cycle[II - 1] & goes_on)
    loop_cycle <= {loop_cycle[1:0], loop_begins}

In a pipeline several bits are high at once, one for each iteration in flight, so the prologue and
the epilogue need no states of their own. Each task's registers, multiplexers and RAM requests are
enabled by the bit of its cycle.
"""

from collections import defaultdict

from a3d.hls.binding.memories import Memories
from a3d.hls.binding.netlist import (
    AnyOf,
    Logic,
    MuxInputs,
    Net,
    Netlist,
    Register,
    Select,
    Signal,
    When,
    when,
)
from a3d.hls.binding.parameters import left_behind, share_parameters
from a3d.hls.binding.registers import BoundBlock, Registers
from a3d.hls.binding.shift_registers import pack_runs
from a3d.hls.binding.units import UnitBinder
from a3d.hls.design import Scalar
from a3d.hls.ir.model import ACCESSES, Array, Block, Node
from a3d.hls.scheduling.bits import Bit, resized
from a3d.hls.scheduling.block_schedule import BlockSchedule
from a3d.hls.scheduling.schedule import Schedule
from a3d.hls.scheduling.tasks import Task


def bind(schedule: Schedule, confines_addresses: bool = True, stages_per_lut: int = 0) -> Netlist:
    """The hardware of a scheduled kernel. It may be spared keeping its requests within each RAM.

    `stages_per_lut` is for a device whose LUTs can be shift registers.
    """
    binder = _Binder(schedule, confines_addresses)
    netlist = binder.bind()
    if stages_per_lut:
        pack_runs(netlist, binder.registers.runs(), stages_per_lut)
    return netlist


class _Binder:
    def __init__(self, schedule: Schedule, confines_addresses: bool) -> None:
        self.kernel = schedule.kernel
        self.netlist = Netlist()
        self.registers = Registers(self.netlist, schedule.exported)
        self.memories = Memories(self.kernel, self.netlist, confines_addresses)
        self.units = UnitBinder(self.netlist)
        self.blocks = {block: self._add_state(each) for block, each in schedule.blocks.items()}
        self.order = {block: number for number, block in enumerate(self.kernel.blocks)}
        self.sharers = share_parameters(schedule)
        self.params: dict[Node, Register] = {}
        self.outputs: list[Register] = []
        for block, bound in self.blocks.items():
            self._parameters(block, bound)
        self.entered: defaultdict[Block | None, list[When]] = defaultdict(list)
        """The FSM's transitions into each block, and into the return."""
        self.entered[self.kernel.blocks[0]].append(self.netlist.start.bits)
        self.goes_on: dict[BoundBlock, Bit[Net]] = {}
        """In a pipeline, low in the cycle in which an iteration turns out to be the last."""
        self.failures = MuxInputs()

    def bind(self) -> Netlist:
        netlist = self.netlist
        self._scalars()
        for bound in self.blocks.values():
            for task in bound.schedule.graph.tasks:
                self._task(task, bound)
        self.units.connect()
        self.memories.connect()
        control = netlist.section("Control")
        for block, bound in self.blocks.items():
            begins = AnyOf(netlist.net(f"{_title(block)}_begins", 1), self.entered[block])
            control.add(begins)
            following = begins.net.bits + self._advancing(bound)
            control.add(Register(bound.state, MuxInputs({following: [()]}), control=True))
        control.add(AnyOf(netlist.returns, self.entered[None]))
        control.add(Select(netlist.raised, self.failures, quiet=True))
        control.elements += self.outputs
        return netlist

    def _add_state(self, block_schedule: BlockSchedule) -> BoundBlock:
        depth = block_schedule.depth
        state = self.netlist.net(f"{_title(block_schedule.graph.block)}_cycle", depth)
        title = f"Block {state.name}: {depth} {'cycles' if depth > 1 else 'cycle'}"
        if block_schedule.ii:
            title += f", pipelined with an II of {block_schedule.ii}"
        return BoundBlock(block_schedule, state, self.netlist.section(title))

    def _parameters(self, block: Block, bound: BoundBlock) -> None:
        for param in block.params:
            if param not in self.params:
                register = Register(self.netlist.net(param.name, param.width), MuxInputs())
                bound.section.add(register)
                self.params |= dict.fromkeys(self.sharers[param], register)
            if not bound.schedule.ii:
                self.registers.steady[param] = self.params[param].net
        self.registers.left |= left_behind(bound.schedule)

    def _scalars(self) -> None:
        inputs: dict[Array, Net] = {}
        outputs: dict[Array, Net] = {}
        for array in self.kernel.arrays:
            if array.kind == "scalar":
                written = array in self.kernel.outputs
                scalar = Scalar(name=array.name, bits=array.bits, written=written)
                self.netlist.scalars.append(scalar)
                inputs[array] = self.netlist.port(f"{array.name}_in", array.bits, "input")
                if written:
                    outputs[array] = self.netlist.port(f"{array.name}_out", array.bits, "output")
        self.outputs = [Register(outputs[array], MuxInputs()) for array in self.kernel.outputs]
        used = (node for block in self.kernel.blocks for node in block.uses())
        self.registers.steady |= {node: inputs[node.array] for node in used if node.op == "input"}

    def _task(self, task: Task, bound: BoundBlock) -> None:
        node = task.node
        cycle = bound.schedule.times.start[task]
        if task.role == "leave":
            self._leave(bound, cycle)
            return
        reservations = bound.schedule.reservations
        now = bound.at(cycle)
        operands = [self.registers.read(bits, bound, cycle) for bits in task.operands]
        result = None
        if unit := reservations.unit.get(task):
            result = self.units.run(unit, task, now, operands)
        elif task.role in ACCESSES:
            port = reservations.port[task]
            result = self.memories.access(task, port, now, operands, bound.section)
        elif task.role == "check":
            fails, status = operands
            self.failures.offer(resized(status, self.netlist.raised.width), when(now, *fails))
        elif task.role == "param":
            result = self.params[node].net
        elif task.role == "carry":
            self.params[node].choice.offer(operands[0], (now,))
        elif task.role == "decide":
            self._decide(bound, now, stays=operands[0][0])
        else:
            width = node.array.bits if task.role == "lookup" else task.width
            result = self.netlist.net(node.name or task.role, max(width, task.width))
            note = f"cycle {cycle}, line {node.line}" if node.line else f"cycle {cycle}"
            bound.section.add(Logic(result, task.role, operands, note, node.array))
        if result:
            self.registers.define(task, bound, result)

    def _decide(self, bound: BoundBlock, now: Bit[Net], stays: Bit[Net]) -> None:
        """Start an iteration II cycles after each one, until one turns out to be the last."""
        block = bound.schedule.graph.block
        last = AnyOf(self.netlist.net(f"{_title(block)}_is_last", 1), [when(now, ~stays)])
        bound.section.add(last)
        self.goes_on[bound] = ~Bit(last.net)
        ii = bound.schedule.ii or 1
        self.entered[block].append((bound.at(ii - 1), self.goes_on[bound]))

    def _leave(self, bound: BoundBlock, cycle: int) -> None:
        """An argument that goes forward to a register of its own is written on every exit."""
        graph = bound.schedule.graph
        now = bound.at(cycle)
        for edge, condition, args in graph.edges_out():
            taken = when(now, *self.registers.read(condition, bound, cycle))
            self.entered[edge.target].append(taken)
            forward = edge.target is None or self.order[edge.target] > self.order[graph.block]
            harmless = forward and sum(other.target is edge.target for other in graph.exits) == 1
            for position, arg in enumerate(args):
                if edge.target:
                    param = edge.target.params[position]
                    register = self.params[param]
                    shared = len(self.sharers[param]) > 1
                else:
                    register = self.outputs[position]
                    shared = False
                value = self.registers.read(arg, bound, cycle, leaving=True)
                if value != register.net.bits:
                    register.choice.offer(value, (now,) if harmless and not shared else taken)

    def _advancing(self, bound: BoundBlock) -> Signal:
        """What moves on to each cycle after the first.

        Iterations that began after the last one do not.
        """
        block_schedule = bound.schedule
        moving = bound.state.bits[:-1]
        decided = block_schedule.decided
        if decided < (block_schedule.ii or 1):
            return moving
        kept = self.netlist.net(f"{_title(block_schedule.graph.block)}_kept", decided)
        bound.section.add(Logic(kept, "and", [moving[:decided], (self.goes_on[bound],) * decided]))
        return kept.bits + moving[decided:]


def _title(block: Block) -> str:
    return block.label or block.name
