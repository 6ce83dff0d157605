"""The transitive closure of a kernel's calls, across units, and the paths that hardware can take.

The call graph is walked depth first. A block is unsupported if it calls a function without source,
or one that has no supported path. What remains of a function is the blocks that lie on a path from
its entry to a return and avoid those. Each edge that leaves them is cut, and gets a guard:

    int f(int n) {
      if (n < 0)
        n = rand();      cut: a call to rand, which has no source in the application
      return g(n);       live, and g joins the closure
    }
"""

import contextlib
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from a3d.compiler.graphs import reachable
from a3d.extraction.closure.externals import is_known
from a3d.extraction.closure.guards import guard_at, guard_in, refusal, to_blame
from a3d.extraction.closure.model import Guard, Symbol, is_library
from a3d.extraction.closure.printing import NotQueued, PrintSite, QueuedCall, queued_call
from a3d.llvm.metadata import Location
from a3d.llvm.model import BasicBlock, ConstantExpression, Function, Global, Instruction, Value
from a3d.llvm.module import LOCAL_LINKAGES, Module
from a3d.llvm.nests import FunctionGraph
from a3d.llvm.output import C_OUTPUT, is_output
from a3d.llvm.symbols import demangle
from a3d.llvm.types import POINTER

MAX_FUNCTIONS = 2000
MAX_DEPTH = 100
MAX_INSTRUCTIONS = 200_000
MAX_CASES = 300
QUEUE_WORD = "a3d_queue_i32"
CONSTANTS = "a3d_constant_"
"""How the names begin of our library's constants, which go into the closure with their values."""


class Program(Protocol):
    """The translation units that a kernel is drawn from."""

    @property
    def root(self) -> Path:
        """The folder of the sources."""

    def exporter(self, symbol: str) -> str | None:
        """A unit that defines a function for other units."""

    def module(self, unit: str) -> Module:
        """A unit's unoptimised IR."""


class Cause(NamedTuple):
    """Why hardware cannot take a path of some function."""

    reason: str
    chain: tuple[Location, ...]
    """The place, and then the calls that lead there from that function."""


@dataclass
class Member:
    """One function of the closure."""

    symbol: Symbol
    live: list[BasicBlock] = field(default_factory=list)
    """The blocks on some path from its entry to a return that hardware can take."""
    cuts: dict[str, Guard] = field(default_factory=dict)
    """The blocks at which the other paths leave those."""
    prints: dict[Instruction, QueuedCall] = field(default_factory=dict)
    """Its calls of output functions, live or not."""
    failure: Cause | None = None
    """Why there is no such path, if there is none."""
    size: int = 0
    """Its instructions once its direct calls are inlined."""

    def live_instructions(self) -> Iterator[Instruction]:
        """Those of `live`."""
        for block in self.live:
            yield from block.instructions


def site_name(member: Member, it: Instruction) -> str:
    """What identifies an indirect call."""
    return f"{member.symbol.name}:{it.row}"


class Walk:
    """The closure of one kernel.

    `seen` has the unit and symbol of each target that was recorded at an indirect call, by
    `site_name`. `silent` are the calls of output functions that no run makes.
    """

    def __init__(
        self,
        program: Program,
        unit: str,
        symbol: str,
        seen: Mapping[str, Sequence[tuple[str, str]]],
        silent: Container[PrintSite] = (),
    ):
        self.program = program
        self.members: dict[str, Member] = {}
        self.variables: dict[str, Symbol] = {}
        self.targets: dict[str, Symbol] = {}
        self.addressed: list[Symbol] = []
        """Functions whose address the closure takes itself; any indirect call may reach them."""
        self.sites: dict[str, list[Symbol]] = {}
        """The recorded targets of each indirect call."""
        self.renames: dict[str, dict[str, str]] = {}
        """By unit, the closure's names for its static symbols and for the aliases that it uses."""
        self._seen, self._silent = seen, silent
        self._call_stack: list[str] = []
        self._calls: list[Location] = []
        """Those that lead from the kernel to the function that is being visited."""
        self.kernel = self._visit(self._symbol(unit, symbol))
        if self.kernel.failure:
            raise refusal(self._guard(self.kernel.failure))

    @property
    def print_sites(self) -> set[PrintSite]:
        """The calls of output functions that would be queued."""
        return {
            PrintSite.of(member.symbol.unit, self.program.module(member.symbol.unit), it)
            for member in self.members.values()
            for it in member.live_instructions()
            if it in member.prints
        }

    def _guard(self, cause: Cause) -> Guard:
        """A function may have several callers. The guard names those through which it was found."""
        return guard_in(self.program.root, [*cause.chain, *reversed(self._calls)], cause.reason)

    def _symbol(self, unit: str, name: str) -> Symbol:
        """A static symbol gets the number of its unit, since another unit may use its name."""
        renames = self.renames.setdefault(unit, {})
        if self.program.module(unit).linkage(name) in LOCAL_LINKAGES:
            renames[name] = f"{name}.{list(self.renames).index(unit)}.local"
        return Symbol(name=renames.get(name, name), symbol=name, unit=unit)

    def _resolve(self, unit: str, name: str) -> Symbol | None:
        """The function that a unit means by a name, as the linker would find it."""
        module = self.program.module(unit)
        is_here = module.defines(name) or name in module.aliases
        home = unit if is_here else self.program.exporter(name)
        if home is None:
            return None
        found = self._symbol(home, self.program.module(home).aliases.get(name, name))
        if found.symbol != name:
            self.renames[unit][name] = found.name
        return found

    def _visit(self, symbol: Symbol) -> Member:
        if symbol.name in self.members:
            return self.members[symbol.name]
        module = self.program.module(symbol.unit)
        function = module.function(symbol.symbol)
        start = guard_at(self.program.root, module.location(function), "")
        symbol.file, symbol.line = start.file, start.line
        if len(self.members) >= MAX_FUNCTIONS or len(self._call_stack) >= MAX_DEPTH:
            limit = f"{MAX_FUNCTIONS} functions or {MAX_DEPTH} nested calls"
            reason = f"the kernel's closure is past its limit of {limit}"
            raise refusal(start.model_copy(update={"reason": reason}))
        member = self.members[symbol.name] = Member(symbol)
        if function.variadic:
            reason = "a function with a variable number of arguments"
            member.failure = self._cause(symbol.unit, function, reason)
            return member

        self._call_stack.append(symbol.name)
        self._cut_unsupported_paths(member, FunctionGraph(module, symbol.symbol))
        self._call_stack.pop()

        member.size += sum(len(block.instructions) for block in member.live)
        if member.size > MAX_INSTRUCTIONS:
            limit = f"{MAX_INSTRUCTIONS:,} instructions"
            reason = f"with its calls inlined, the function is past the limit of {limit}"
            raise refusal(start.model_copy(update={"reason": reason}))
        for it in member.live_instructions():
            self._note_addresses(symbol.unit, _used_operands(member, it))
        return member

    def _cut_unsupported_paths(self, member: Member, graph: FunctionGraph) -> None:
        """Visit a function's callees, and fill in its `live`, `cuts` and `failure`."""
        unsupported: dict[str, Cause] = {}
        for label in _live_labels(graph, avoiding=()):
            if cause := self._visit_calls(member, graph.function, graph.blocks[label]):
                unsupported[label] = cause
        labels = _live_labels(graph, avoiding=unsupported)
        live = set(labels)
        member.live = [block for block in graph.function.blocks if block.label in live]

        successors = (target for label in labels for target in graph.normal_edges[label])
        cut = [target for target in successors if target not in live] if live else [graph.entry]
        for label in cut:
            if blamed := to_blame(label, unsupported, graph.normal_edges, graph.returns):
                cause = unsupported[blamed]
            else:
                cause = self._dead_end(member.symbol, graph, reachable([label], graph.normal_edges))
            member.cuts[label] = self._guard(cause)
            if not live:
                member.failure = cause

    def _dead_end(self, symbol: Symbol, graph: FunctionGraph, labels: list[str]) -> Cause:
        """Why some blocks never return."""
        for label in labels:
            instructions = graph.blocks[label]
            calls = [it for it in instructions if it.callee and "dbg" in it.metadata]
            if calls and instructions[-1].opcode in ("unreachable", "invoke"):
                name = demangle(calls[-1].callee or "")
                if name.startswith("__cxa"):
                    return self._cause(symbol.unit, calls[-1], "an exception")
                reason = f"a path that calls {name} and does not return"
                return self._cause(symbol.unit, calls[-1], reason)
        return self._cause(symbol.unit, graph.function, "a path that does not return")

    def _visit_calls(
        self, member: Member, function: Function, instructions: list[Instruction]
    ) -> Cause | None:
        """Visit a block's callees, and return why hardware cannot run it, if it cannot."""
        unit = member.symbol.unit
        for it in instructions:
            failure = None
            if it.opcode == "switch" and len(set(it.labels)) > MAX_CASES:
                return self._cause(unit, it, f"a switch with more than {MAX_CASES} branches")
            if it.is_indirect_call:
                site = site_name(member, it)
                recorded = self._seen.get(site, [])
                with self._inside(unit, it):
                    self.sites[site] = [self._target(self._symbol(*each)) for each in recorded]
            elif it.callee and self._is_output(it.callee):
                failure = self._visit_print(member, function, it)
            elif it.callee and not self._is_library(unit, it.callee):
                failure = self._visit_callee(member, it, it.callee)
            if failure:
                return failure
        return None

    @contextlib.contextmanager
    def _inside(self, unit: str, call: Instruction) -> Iterator[None]:
        depth = len(self._calls)
        self._calls += self._cause(unit, call, "").chain
        yield
        del self._calls[depth:]

    def _visit_print(self, member: Member, function: Function, call: Instruction) -> Cause | None:
        unit = member.symbol.unit
        module = self.program.module(unit)
        if PrintSite.of(unit, module, call) in self._silent:
            return self._cause(unit, call, "output that the workload's run does not make")
        try:
            queued = member.prints[call] = queued_call(module, function, call)
        except NotQueued as reason:
            return self._cause(unit, call, str(reason))
        for name in (QUEUE_WORD, *(name for name, _ in queued.operands)):
            self._visit_callee(member, call, name)
        return None

    def _visit_callee(self, caller: Member, call: Instruction, name: str) -> Cause | None:
        unit = caller.symbol.unit
        symbol = self._resolve(unit, name)
        if symbol is None:
            return self._cause(unit, call, _without_source(name))
        if symbol.name in self._call_stack:
            return None  # A recursion.
        with self._inside(unit, call):
            callee = self._visit(symbol)
        if callee.failure is None:
            caller.size += callee.size
            return None
        reason, chain = callee.failure
        # The headers of intrinsics ask for no debug information.
        chain = chain or (Location("", 0, 0, demangle(name), None),)
        return Cause(reason, chain + self._cause(unit, call, "").chain)

    def _cause(self, unit: str, item: Instruction | Function, reason: str) -> Cause:
        place = self.program.module(unit).location(item)
        return Cause(reason, tuple(place.chain()) if place else ())

    def _is_output(self, name: str) -> bool:
        """An application may have its own `puts`. Any other definition is from a system header."""
        home = self.program.exporter(name) if name in C_OUTPUT else None
        if home and self.program.module(home).linkage(name) != "available_externally":
            return False
        return is_output(name)

    def _is_library(self, unit: str, name: str) -> bool:
        return (
            is_known(name)
            and not self.program.module(unit).defines(name)
            and not self.program.exporter(name)
        )

    def _target(self, symbol: Symbol) -> Symbol:
        if symbol.name not in self._call_stack:
            self._visit(symbol)
        return self.targets.setdefault(symbol.name, symbol)

    def _note_addresses(self, unit: str, operands: Iterable[Value]) -> None:
        for name in _globals(operands):
            if is_library(unit) and name.startswith(CONSTANTS):
                value = self.program.module(unit).variable(name).initialiser
                self._note_addresses(unit, filter(None, [value]))
                continue
            if name in self.program.module(unit).variable_rows:
                variable = self._symbol(unit, name)
                self.variables.setdefault(variable.name, variable)
                continue
            function = self._resolve(unit, name)
            if function and function.name not in self.targets:
                self.addressed.append(self._target(function))


def _live_labels(graph: FunctionGraph, avoiding: Container[str]) -> list[str]:
    """The blocks on the paths from the entry to a return that avoid some, nearest first."""
    returning = reachable(graph.returns, graph.normal_edges, avoiding, backwards=True)
    return reachable([graph.entry], graph.normal_edges, graph.blocks.keys() - returning)


def _used_operands(member: Member, it: Instruction) -> list[Value]:
    """Those that remain once the closure is linked."""
    if queued := member.prints.get(it):
        returned = it.operands[1:2] if it.type == POINTER else []
        return [*returned, *(value for _, value in queued.operands)]
    return it.operands[1:] if it.callee else it.operands


def _without_source(callee: str) -> str:
    if callee.startswith("__kmpc_"):
        return f"an OpenMP construct that needs its runtime ({callee.removeprefix('__kmpc_')})"
    if callee.startswith("llvm.x86."):
        return f"the instruction {callee.split('.', 3)[-1]}, which has no hardware form"
    return f"a call to {demangle(callee)}, which has no source in the application"


def _globals(operands: Iterable[Value]) -> Iterator[str]:
    for operand in operands:
        if isinstance(operand, Global):
            yield operand.name
        elif isinstance(operand, ConstantExpression):
            yield from _globals(operand.instruction.operands)
