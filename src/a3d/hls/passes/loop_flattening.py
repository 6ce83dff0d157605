"""Loop flattening (coalescing) of a pipelined nest, whatever its bounds and branches.

    for (i...) {              for (state = OUTER;;) {
      A;                        if (state == OUTER) A;
      for (j...) B;    ->       B;
      C;                        if (++j < m) { state = INNER; continue; }
    }                           C;  state = OUTER;  if (++i == n) break;
                              }

The flat loop is a state machine: each iteration resumes the nest where the one before left off, and
ends at one of the edges that `analysis/cut_points.py` chooses. Its first parameter is the state.

Afterwards a pipelined loop holds no other. An inner loop then starts without waiting for the
pipeline to drain, but strides no longer tell accesses apart.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from a3d.hls.analysis.banks import PORTS
from a3d.hls.analysis.cut_points import Prologue, find_cut_points
from a3d.hls.directives import Directives
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import ControlFlowGraph, Loop
from a3d.hls.ir.edit import export, restart, substitute
from a3d.hls.ir.model import TRUE, Array, Block, Exit, Kernel, Node, const
from a3d.hls.passes.simplify import simplify
from a3d.hls.passes.variables import promote_variables


def run(kernel: Kernel, directives: Directives) -> None:
    """Flatten every pipelined loop that holds others."""
    while nest := _next_nest(kernel, directives.pipelined):
        label = nest.header.label
        _Flattener(kernel, nest, label in directives.alternating, label in directives.threads).run()
        promote_variables(kernel)
        simplify(kernel)


def _next_nest(kernel: Kernel, pipelined: Collection[str]) -> Loop | None:
    for loop in ControlFlowGraph(kernel).loops:
        if loop.children and loop.header.label in pipelined:
            return loop
    return None


class _Flattener:
    """Leads every cut edge to a new header, which dispatches on the state.

    Values cross the cuts in variables, which `promote_variables` then makes parameters of.
    """

    def __init__(self, kernel: Kernel, nest: Loop, alternate: bool, threaded: bool) -> None:
        self.kernel = kernel
        self.nest = nest
        self.alternate = alternate
        self.cuts = find_cut_points(nest, ControlFlowGraph(kernel), alternate, threaded)
        targets = [edge.target for edge in self.cuts.edges if edge.target]
        self.resumed = list(dict.fromkeys([nest.header, *targets]))
        """By state, the block at which an iteration starts."""
        states = len(self.resumed) + self.cuts.wait
        # Port sharing looks for comparisons of the state, and those of one bit fold away.
        least_bits = 2 if alternate else 1
        self.state = Node("param", max((states - 1).bit_length(), least_bits), name="place")
        self.head = Block("nest", [self.state], label=nest.header.label, flattened=True)
        self.variables = {
            param: Array(param.name, "variable", 1, param.width)
            for block in self.resumed
            for param in block.params
        }
        self.steps: dict[Exit, Block] = {}
        """For each exit to a resumed block, the block that sets its variables."""

    def run(self) -> None:
        kernel = self.kernel
        for block in self.resumed:
            count = sum(edge.count for edge in self.cuts.edges if edge.target is block)
            self._add_state(block, count)
        if self.alternate:
            self._guard_loads()
        for node in self.nest.operations():
            if node.address:
                node.address = replace(node.address, stride=None)
        for block in kernel.blocks:
            for edge in block.exits:
                if edge.target and edge.target in self.resumed:
                    self._add_step(edge, edge.target)
        kernel.blocks += [self.head, *self.steps.values()]
        for block in kernel.blocks:
            self._read_variables(block)
        for block in self.nest.blocks:
            block.label = ""
            if block in self.resumed:
                block.params = []
            self.variables |= export(kernel, [block])  # it may no longer dominate its readers
        if self.cuts.slow:
            self._add_waits()

    def _add_state(self, block: Block, count: float) -> None:
        """Give the next state's number to a block."""
        here = Builder(self.head).compare("eq", self.state, len(self.head.exits))
        self.head.exits.append(Exit(here, block, [], count))

    def _add_step(self, edge: Exit, target: Block) -> None:
        pairs = zip(target.params, edge.args, strict=True)
        sets = [Node("set", 0, (arg,), array=self.variables[param]) for param, arg in pairs]
        if edge in self.cuts.edges:
            state = const(self.resumed.index(target), self.state.width)
            onward = Exit(TRUE, self.head, [state], edge.count)
        else:
            onward = Exit(TRUE, target, [], edge.count)
        self.steps[edge] = Block("step", [], sets, [onward])
        edge.target, edge.args = self.steps[edge], []

    def _read_variables(self, block: Block) -> None:
        """Make a block read variables in place of the resumed blocks' parameters."""
        reads = {
            use: Node("get", use.width, array=self.variables[use])
            for use in block.uses()
            if use in self.variables
        }
        substitute(block, reads)
        block.ops[:0] = reads.values()

    def _guard_loads(self) -> None:
        """Loads that are short of ports test their state, so that port sharing can pair them."""
        spans = [self.cuts.span(block) for block in self.resumed]
        loads = Counter(node.array for node in self.nest.operations() if node.op == "load")
        for block in self.nest.blocks:
            dispatch = zip(self.head.exits, spans, strict=True)
            in_state, *others = (edge.condition for edge, span in dispatch if block in span)
            if others:
                continue
            build = Builder(block)
            for node in restart(block):
                if node.op == "load" and loads[node.array] > PORTS:
                    index, guard = node.args
                    node.args = (index, build.binary("and", guard, in_state))
                block.ops.append(node)

    def _add_waits(self) -> None:
        """Delay the effect of the slow prologues on the way ahead by some idle iterations.

        Their results travel in relays: parameters with a `lag`, which tells the scheduler that it
        has that many iterations for the loads.
        """
        late = self._late_variables()
        olds = [Node("get", variable.bits, array=variable) for variable in late]
        self.head.ops[:0] = olds
        lag = self.cuts.wait
        relays = [Node("param", self.state.width, name="next_place", lag=lag)]
        relays += [Node("param", each.bits, name=f"next_{each.name}", lag=lag) for each in late]
        self.head.params += relays
        entries = {edge for _, edge in self.nest.entries}
        for edge, step in self.steps.items():
            if edge in entries:
                step.exits[0].args += [const(0, relay.width) for relay in relays]
            elif edge in self.cuts.edges:
                step.exits[0].args += relays
        total = 0.0
        for prologue in self.cuts.slow:
            total += self._defer(prologue, olds)
        self._add_idle_states(relays, late, total)

    def _late_variables(self) -> list[Array]:
        """Those that steer the nest, and that a slow prologue sets."""
        setters: list[Block] = []
        for prologue in self.cuts.slow:
            setters += prologue.blocks
            setters += [self.steps[edge] for edge in prologue.edges]
        written = [node.array for block in setters for node in block.ops if node.op == "set"]
        steering = {self.variables[node] for node in self.cuts.steering if node in self.variables}
        return [variable for variable in dict.fromkeys(written) if variable in steering]

    def _defer(self, prologue: Prologue, olds: list[Node]) -> float:
        """Make a prologue fill the relays, restore the late variables and go to an idle state.

        Returns how often it does.
        """
        next_state = Node("param", self.state.width)
        news = [replace(old) for old in olds]
        restored = [Node("set", 0, (old,), array=old.array) for old in olds]
        count = sum(edge.count for edge in prologue.edges)
        first_idle = const(len(self.resumed), self.state.width)
        onward = Exit(TRUE, self.head, [first_idle, next_state, *news], count)
        join = Block("put_by", [next_state], news + restored, [onward])
        self.kernel.blocks.append(join)
        for edge in prologue.edges:
            (leave,) = self.steps[edge].exits
            leave.target, leave.args = join, leave.args[:1]
        return count

    def _add_idle_states(self, relays: list[Node], late: list[Array], count: float) -> None:
        """A row of states that do nothing. The last takes the state and `late` from the relays."""
        first = len(self.resumed)
        for state in range(first, first + self.cuts.wait):
            following = const(state + 1, self.state.width)
            idle = Block("wait", exits=[Exit(TRUE, self.head, [following, *relays], count)])
            self._add_state(idle, count)
            self.kernel.blocks.append(idle)
        idle.exits[0].args[0] = relays[0]
        pairs = zip(relays[1:], late, strict=True)
        idle.ops = [Node("set", 0, (relay,), array=variable) for relay, variable in pairs]
