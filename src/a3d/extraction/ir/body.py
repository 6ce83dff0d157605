"""The flat kernel: one function in SSA form, over a few scalar operations.

A `Body` is a graph of basic blocks, each a list of `Op`s with its phis first and a terminator last.
Types and operands are those of `a3d.llvm`: an operand is a `Constant`, or the `Local` that names an
operation's result. `opcodes.py` lists the operations, `printer.py` shows a body as text, and
`verifier.py` has the rules that it obeys.

The names that `Body.fresh` gives are stored with the recorded calls' traces. So a pass must take
them in the same order whenever it runs on the same kernel.
"""

import itertools
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from a3d.compiler.folding import as_signed, as_unsigned
from a3d.compiler.graphs import reverse_postorder
from a3d.extraction.closure.guards import guard_at
from a3d.extraction.closure.model import CallClosure, Guard
from a3d.extraction.ir.opcodes import EQ, Opcode, Predicate, Qualifier
from a3d.extraction.ir.regions import MemberArray, Region
from a3d.llvm.metadata import Location, MetadataNode
from a3d.llvm.model import Constant, Local, Value
from a3d.llvm.types import I1, VOID, IntType, Type


@dataclass(frozen=True)
class MutableVariable:
    """What `get` reads and `set` writes."""

    name: str
    """That of the value that it stands for, if any, and its key in `Body.hints`."""
    type: Type
    incoming: bool = False
    """It carries the next value of that phi or parameter, and not the present one."""
    word: int = 0
    """Which half it is of an integer that was split."""


NO_VARIABLE = MutableVariable("", VOID)


@dataclass(frozen=True)
class IndexedMember:
    """An array inside the elements of a region."""

    region: Region
    span: MemberArray


@dataclass(eq=False)
class Op:
    """One operation. Its `Opcode` says which of the fields from `predicate` on it has."""

    kind: Opcode
    name: str
    """Unique in its body, also if there is no result."""
    type: Type = VOID
    args: list[Value] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """A branch's targets, the true one first; or the block that each operand of a phi is from."""
    place: Location | None = None
    predicate: Predicate = EQ
    qualifier: Qualifier = Qualifier.NONE
    number: int = 0
    symbol: str = ""
    variable: MutableVariable = NO_VARIABLE
    member: IndexedMember | None = None

    @property
    def value(self) -> Local:
        """The result as an operand."""
        return Local(self.type, self.name)

    @property
    def accessed_type(self) -> Type:
        """The type of what a load or a store moves."""
        return self.args[0].type if self.kind is Opcode.STORE else self.type

    @property
    def serial(self) -> int:
        """The number in a name that `Body.fresh` gave."""
        return int(self.name.removeprefix("#"))


@dataclass(frozen=True)
class Hint:
    """The source variable that a value stands for."""

    name: str
    identity: object = None
    """Equal for the values of one variable in one inlined call. None for a mere suggestion."""
    declared: MetadataNode | None = None
    is_address: bool = False
    """The value points to the variable."""


@dataclass(frozen=True)
class StackFrames:
    """An allocation with a part for each level of a recursion."""

    depth: str
    """The operation that gives the level."""
    size: int
    """The bytes of one part."""


class Unsupported(Exception):
    """An operation that hardware cannot do. The paths through it become a guard."""

    def __init__(self, op: Op, reason: str) -> None:
        super().__init__(reason)
        self.op, self.reason = op, reason


@dataclass
class Body:
    """Blocks by label, the entry first, and what is known of their values by name."""

    closure: CallClosure
    blocks: dict[str, list[Op]] = field(default_factory=dict)
    guards: list[Guard] = field(default_factory=list)
    hints: dict[str, Hint] = field(default_factory=dict)
    arrays: dict[str, set[int]] = field(default_factory=dict)
    """By pointer, the sizes of the arrays that its type says begin where it points."""
    frames: dict[str, StackFrames] = field(default_factory=dict)
    zeroed: set[str] = field(default_factory=set)
    """The allocations that the kernel fills with zeros."""
    serial: int = 0

    def ops(self) -> Iterator[Op]:
        """Every operation."""
        return itertools.chain.from_iterable(self.blocks.values())

    def ops_of(self, *kinds: Opcode) -> list[Op]:
        """The operations of some kinds."""
        return [op for op in self.ops() if op.kind in kinds]

    def phis(self, label: str) -> list[Op]:
        """The phis of a block."""
        return [op for op in self.blocks[label] if op.kind is Opcode.PHI]

    def definitions(self) -> dict[str, Op]:
        """Every operation by name."""
        return {op.name: op for op in self.ops()}

    def edges(self) -> dict[str, list[str]]:
        """The control-flow graph."""
        return {label: ops[-1].labels for label, ops in self.blocks.items()}

    def sort_blocks(self) -> None:
        """Drop unreachable blocks, and put the rest in reverse postorder."""
        self.blocks = {label: self.blocks[label] for label in reverse_postorder(self.edges())}

    def fresh(self) -> str:
        """An unused name for an operation or a block."""
        self.serial += 1
        return f"#{self.serial}"

    def guard(self, place: Location | None, reason: str) -> int:
        """The number of a guard, new if need be."""
        guard = guard_at(Path(self.closure.root), place, reason)
        if guard not in self.guards:
            self.guards.append(guard)
        return self.guards.index(guard)

    def cut(self, op: Op, reason: str) -> None:
        """Leave every path through an operation to the original code."""
        op.kind, op.number = Opcode.UNSUPPORTED, self.guard(op.place, reason)
        op.args, op.labels = [], []

    def remove(self, names: Container[str]) -> None:
        """Delete some operations."""
        for ops in self.blocks.values():
            ops[:] = [op for op in ops if op.name not in names]

    def substitute(self, values: Mapping[str, Value]) -> None:
        """Replace all uses of some results by other values, which inherit what is known of them."""

        def final(value: Value) -> Value:
            while isinstance(value, Local) and value.name in values:
                value = values[value.name]
            return value

        for name, value in values.items():
            new = final(value)
            if isinstance(new, Local):
                self.arrays.setdefault(new.name, set()).update(self.arrays.pop(name, ()))
                if name in self.hints:
                    self.hints.setdefault(new.name, self.hints[name])
        for op in self.ops():
            op.args = [final(arg) for arg in op.args]

    def relabel(self, successors: Sequence[str], old: str, new: str) -> None:
        """Tell the phis of some blocks that control now comes from another block."""
        for successor in successors:
            for phi in self.phis(successor):
                phi.labels = [new if label == old else label for label in phi.labels]

    def best_hint(self, values: Sequence[Op]) -> Hint | None:
        """What to call some values: after a source variable if one has it, or else a suggestion."""
        hints = [self.hints[op.name] for op in values if op.name in self.hints]
        return min(hints, key=lambda hint: hint.identity is None, default=None)


def integer(kind: IntType, value: int) -> Constant:
    """A constant wrapped into its type. All are signed, except that true is 1."""
    bits = as_unsigned(value, kind.bits)
    return Constant(kind, bits if kind == I1 else as_signed(bits, kind.bits))


def known(value: Value) -> int | None:
    """The value of an integer constant."""
    return value.value if isinstance(value, Constant) and isinstance(value.value, int) else None


def local_name(value: Value) -> str:
    """The name of the operation that makes a value; empty for a constant."""
    return value.name if isinstance(value, Local) else ""


def first_place(ops: Sequence[Op]) -> Location | None:
    """Where some operations start in the source."""
    return next((op.place for op in ops if op.place), None)
