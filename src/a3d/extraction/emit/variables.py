"""Out-of-SSA translation: which values are inlined into expressions, and the variables of the rest.

A value with one use nearby is written there. The others are coalesced where their live ranges do
not interfere: a phi with its operands, and the values of one source variable.

    i   = phi [0], [i.2]
    x   = read @a, i                    for (int i = 0; ...; i++) {
    s.2 = fadd s, x             ->        s += a[i];
    i.2 = add i, 1                      }
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from a3d.compiler.liveness import VariableAccess, live_variables
from a3d.extraction.emit.identifiers import identifier
from a3d.extraction.emit.integers import UNSIGNED
from a3d.extraction.emit.style import Style
from a3d.extraction.emit.syntax import type_name
from a3d.extraction.ir.body import Body, Op, local_name
from a3d.extraction.ir.opcodes import INTEGER_CASTS, Opcode
from a3d.extraction.passes.names import is_unsigned
from a3d.llvm.types import I1, POINTER, VOID, FloatType

_CHEAP = INTEGER_CASTS | {Opcode.OFFSET, Opcode.AT}
"""These are repeated at every use."""
_MAX_NESTING = 24


@dataclass(eq=False)
class Variable:
    """Values that are never needed at the same time."""

    values: list[Op]
    interferes: set[str] = field(default_factory=set)
    """The values that are live together with one of these."""
    name: str = ""
    type: str = ""


class _Evaluation(NamedTuple):
    """A statement that evaluates a value, and how deep in its expression."""

    block: str
    position: int
    depth: int


class Variables:
    """`inlined` names the values that are written where they are used. `of` has the others."""

    def __init__(self, body: Body, style: Style) -> None:
        self.body, self.style = body, style
        self.ops = body.definitions()
        self.inlined = self._choose_inlined()
        self.of = {
            op.name: Variable([op])
            for op in body.ops()
            if op.type != VOID and op.name not in self.inlined
        }
        self._find_interference()
        for phi in body.ops_of(Opcode.PHI):
            # The last operand is first, since that is the one which a loop copies most often.
            for arg in reversed(phi.args):
                self._coalesce(phi.name, local_name(arg))
        first_values: dict[object, str] = {}
        for name in self.of:
            if identity := self._source_variable(name):
                self._coalesce(first_values.setdefault(identity, name), name)
        for variable in dict.fromkeys(self.of.values()):
            self._name(variable)

    def _source_variable(self, name: str) -> object:
        """The identity of the source variable that holds a value; None if there is none."""
        hint = self.body.hints.get(name)
        return hint.identity if hint and not hint.is_address else None

    def _is_invariant(self, op: Op) -> bool:
        if op.kind is Opcode.READ and not op.args and self.style.storages:
            return self.style.storages[op.symbol].constant
        return op.kind in (Opcode.FRAME, Opcode.FUNCTION)

    def _choose_inlined(self) -> set[str]:
        """Goes backwards, so that it knows where each use of a value will be evaluated."""
        inlined: set[str] = set()
        phi_operands = {local_name(arg) for phi in self.body.ops_of(Opcode.PHI) for arg in phi.args}
        evaluations: dict[str, list[_Evaluation]] = defaultdict(list)
        for label, ops in reversed(self.body.blocks.items()):
            for position, op in reversed(list(enumerate(ops))):
                uses = evaluations[op.name]
                needs_variable = op.name in phi_operands or self._source_variable(op.name)
                if self._is_invariant(op) or (
                    not needs_variable and self._can_move(label, position, uses)
                ):
                    inlined.add(op.name)
                else:
                    uses = [_Evaluation(label, position, 0)]
                deeper = [use._replace(depth=use.depth + 1) for use in uses]
                for arg in op.args:
                    evaluations[local_name(arg)] += deeper
        return inlined

    def _can_move(self, label: str, position: int, uses: Sequence[_Evaluation]) -> bool:
        ops = self.body.blocks[label]
        op = ops[position]
        if op.type == VOID or op.kind in (Opcode.PHI, Opcode.ALLOCATE):
            return False
        if any(use.depth >= _MAX_NESTING for use in uses):
            return False
        if op.kind in _CHEAP:
            return True
        if len(uses) != 1 or uses[0].block != label:
            return False
        return not _is_overwritten(op, ops[position : uses[0].position])

    def _variables_read(self, op: Op) -> Iterator[str]:
        """The values at the leaves of an operation's expression."""
        for name in filter(None, map(local_name, op.args)):
            if name in self.inlined:
                yield from self._variables_read(self.ops[name])
            else:
                yield name

    def _accesses(self, label: str) -> list[VariableAccess[str, Op]]:
        """What a block's statements read and write, and last what its successors' phis read."""
        accesses = []
        ops = self.body.blocks[label]
        for op in ops:
            if op.kind is not Opcode.PHI and op.name not in self.inlined:
                read = self._variables_read(op)
                accesses += [VariableAccess(name, op, writes=False) for name in read]
            if op.name in self.of:
                accesses.append(VariableAccess(op.name, op, writes=True))
        for following in ops[-1].labels:
            for phi in self.body.phis(following):
                name = local_name(phi.args[phi.labels.index(label)])
                if name in self.of:
                    accesses.append(VariableAccess(name, phi, writes=False))
        return accesses

    def _find_interference(self) -> None:
        """Two values interfere if one is live where the other is defined."""
        edges = self.body.edges()
        accesses = {label: self._accesses(label) for label in edges}
        live_in = live_variables(edges, accesses)
        for label, successors in edges.items():
            live = {name for following in successors for name in live_in[following]}
            for access in reversed(accesses[label]):
                if not access.writes:
                    live.add(access.variable)
                elif access.value.kind is not Opcode.PHI:
                    live.discard(access.variable)
                    self.of[access.variable].interferes |= live
            # A block's phis are all assigned at once.
            phis = {phi.name for phi in self.body.phis(label)}
            for name in phis:
                self.of[name].interferes |= (live | phis) - {name}
        for name, variable in self.of.items():
            for other in list(variable.interferes):
                self.of[other].interferes.add(name)

    def _coalesce(self, name: str, other: str) -> None:
        kept, gone = self.of[name], self.of.get(other)
        if gone is None or gone is kept or gone.values[0].type != kept.values[0].type:
            return
        group = self.style.group
        if group and isinstance(kept.values[0].type, FloatType) and group(name) != group(other):
            return
        if not any(op.name in kept.interferes for op in gone.values):
            kept.values += gone.values
            kept.interferes |= gone.interferes
            self.of |= {op.name: kept for op in gone.values}

    def _name(self, variable: Variable) -> None:
        """Give a variable its name and its type."""
        first, style = variable.values[0], self.style
        hint = self.body.best_hint(variable.values)
        variable.name = style.names.take(identifier([hint.name if hint else _stem(first)]))
        if style.group and isinstance(first.type, FloatType):
            variable.type = style.group(first.name)
        elif hint:
            variable.type = type_name(first.type, is_unsigned(hint.declared))
        elif first.kind is Opcode.READ and style.storages:
            variable.type = style.storages[first.symbol].type
        else:
            variable.type = type_name(first.type, unsigned=first.kind in UNSIGNED)


def _stem(op: Op) -> str:
    """A name for a value that the source has none for."""
    if op.kind is not Opcode.READ:
        return {I1: "flag", POINTER: "pointer"}.get(op.type, "t")
    if op.symbol.endswith("_index"):
        return f"{op.symbol.removesuffix('_index')}_at"
    return f"{op.symbol}_value"


def _is_overwritten(op: Op, between: list[Op]) -> bool:
    """Whether some operations may change what a load or a read gives."""
    if op.kind is Opcode.READ:
        return any(other.kind is Opcode.WRITE and other.symbol == op.symbol for other in between)
    clobbering = (Opcode.STORE, Opcode.RELEASE, Opcode.ALLOCATE)
    reads_memory = op.kind in (Opcode.LOAD, Opcode.BLOCK_SIZE)
    return reads_memory and any(other.kind in clobbering for other in between)
