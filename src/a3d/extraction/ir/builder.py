"""Appending operations to a block of a `Body`."""

from dataclasses import dataclass

from a3d.extraction.ir.body import NO_VARIABLE, Body, IndexedMember, MutableVariable, Op
from a3d.extraction.ir.opcodes import EQ, Opcode, Predicate, Qualifier
from a3d.llvm.metadata import Location
from a3d.llvm.model import Constant, Local, Value
from a3d.llvm.types import I1, POINTER, VOID, Type


@dataclass
class BodyBuilder:
    """Each method appends one operation to `ops`, as from `place`. Nothing is folded."""

    body: Body
    ops: list[Op]
    place: Location | None = None

    def add(
        self,
        kind: Opcode,
        result: Type,
        *args: Value,
        predicate: Predicate = EQ,
        qualifier: Qualifier = Qualifier.NONE,
        number: int = 0,
        symbol: str = "",
        variable: MutableVariable = NO_VARIABLE,
        member: IndexedMember | None = None,
    ) -> Local:
        """Any operation."""
        op = Op(
            kind,
            self.body.fresh(),
            result,
            list(args),
            place=self.place,
            predicate=predicate,
            qualifier=qualifier,
            number=number,
            symbol=symbol,
            variable=variable,
            member=member,
        )
        self.ops.append(op)
        return op.value

    def binary(self, kind: Opcode, left: Value, right: Value, nsw: bool = False) -> Local:
        """Arithmetic whose result has its operands' type. With `nsw` it cannot overflow."""
        qualifier = Qualifier.NSW if nsw else Qualifier.NONE
        return self.add(kind, left.type, left, right, qualifier=qualifier)

    def compare(self, predicate: Predicate, left: Value, right: Value | int) -> Local:
        """A comparison of integers or of pointers."""
        if isinstance(right, int):
            right = Constant(left.type, right)
        return self.add(Opcode.ICMP, I1, left, right, predicate=predicate)

    def select(self, condition: Value, yes: Value, no: Value) -> Local:
        """`condition ? yes : no`."""
        return self.add(Opcode.SELECT, yes.type, condition, yes, no)

    def phi(self, kind: Type) -> Op:
        """A phi, for the caller to give its operands and labels."""
        self.add(Opcode.PHI, kind)
        return self.ops[-1]

    def member(self, pointer: Value, offset: int) -> Value:
        """The address of a part of an object. The first part needs no operation."""
        if offset == 0:
            return pointer
        return self.add(Opcode.OFFSET, POINTER, pointer, qualifier=Qualifier.MEMBER, number=offset)

    def step(self, pointer: Value, index: Value, stride: int) -> Local:
        """The address of an array's element."""
        return self.add(Opcode.STEP, POINTER, pointer, index, number=stride)

    def load(self, kind: Type, address: Value) -> Local:
        """A load."""
        return self.add(Opcode.LOAD, kind, address)

    def store(self, value: Value, address: Value) -> None:
        """A store."""
        self.add(Opcode.STORE, VOID, value, address)

    def get(self, variable: MutableVariable) -> Local:
        """A variable's value."""
        return self.add(Opcode.GET, variable.type, variable=variable)

    def set(self, variable: MutableVariable, value: Value) -> None:
        """An assignment to a variable."""
        self.add(Opcode.SET, VOID, value, variable=variable)

    def require(self, condition: Value, reason: str) -> None:
        """A guard that fails for `reason` unless the condition holds."""
        self.add(Opcode.REQUIRE, VOID, condition, number=self.body.guard(self.place, reason))

    def check(self, condition: Value, reason: str) -> None:
        """The same for a limit of size."""
        self.add(Opcode.CHECK, VOID, condition, number=self.body.guard(self.place, reason))

    def unsupported(self, reason: str) -> None:
        """A guard that always fails."""
        self.add(Opcode.UNSUPPORTED, VOID, number=self.body.guard(self.place, reason))

    def branch(self, labels: list[str], *condition: Value) -> None:
        """The end of the block."""
        self.add(Opcode.BR, VOID, *condition)
        self.ops[-1].labels = labels

    def start_block(self, label: str) -> None:
        """Add an empty block to the body, and append to that from now on."""
        self.ops = self.body.blocks[label] = []
