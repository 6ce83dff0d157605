"""The operations of a `Body`, and the predicates of its comparisons."""

import enum
from dataclasses import dataclass
from enum import auto


class Opcode(enum.StrEnum):
    """What an `Op` does. `number`, `symbol`, `variable` and `member` are fields of the `Op`."""

    # As in LLVM, under the same names.
    ADD = auto()
    SUB = auto()
    MUL = auto()
    SDIV = auto()
    UDIV = auto()
    SREM = auto()
    UREM = auto()
    SHL = auto()
    LSHR = auto()
    ASHR = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    FADD = auto()
    FSUB = auto()
    FMUL = auto()
    FDIV = auto()
    FNEG = auto()
    TRUNC = auto()
    ZEXT = auto()
    SEXT = auto()
    FPTRUNC = auto()
    FPEXT = auto()
    FPTOUI = auto()
    FPTOSI = auto()
    UITOFP = auto()
    SITOFP = auto()
    PTRTOINT = auto()
    INTTOPTR = auto()
    BITCAST = auto()
    ADDRSPACECAST = auto()
    ICMP = auto()
    FCMP = auto()
    SELECT = auto()
    PHI = auto()
    LOAD = auto()
    STORE = auto()
    BR = auto()
    RET = auto()

    # Pointers and memory.
    FRAME = auto()
    """The address of the arguments, the result and the globals' addresses."""
    FUNCTION = auto()
    """The address of target number `number`."""
    OFFSET = auto()
    """(pointer): the pointer plus `number` bytes."""
    STEP = auto()
    """(pointer, index): the pointer plus index times `number` bytes."""
    DISTANCE = auto()
    """(pointer, pointer): their difference in units of `number` bytes."""
    PRECEDES = auto()
    """(pointer, pointer): whether the first is lower. It may say either if they cannot overlap."""
    ALLOCATE = auto()
    """(bytes): fresh memory, on the stack unless it is qualified as `HEAP`."""
    RELEASE = auto()
    """(pointer): the end of heap memory."""
    BLOCK_SIZE = auto()
    """(pointer): the bytes that a heap block was allocated with."""
    MEMCPY = auto()
    """(destination, source, length)."""
    MEMMOVE = auto()
    """(destination, source, length)."""
    MEMSET = auto()
    """(destination, byte, length)."""

    # Calls and guards.
    MATH = auto()
    """(operands): the libm function `symbol`."""
    REQUIRE = auto()
    """(condition): go on only if it holds; otherwise guard number `number` fails."""
    UNSUPPORTED = auto()
    """Hardware cannot get past this: guard number `number` fails."""
    UNSEEN = auto()
    """(pointer): a call to a target that was not recorded at indirect call `number`."""
    OPAQUE = auto()
    """The result of such a call."""
    DEPTH = auto()
    """(level): the level of a recursion, which sizes its `StackFrames`."""

    # Only until recursion is removed.
    CALL = auto()
    """(arguments): a call of the subroutine that starts at the block `symbol`."""
    PARAMETER = auto()
    """A subroutine's next parameter."""
    LEAVE = auto()
    """A subroutine's return."""

    # Only for a subroutine's result, and while a pass has left SSA form.
    GET = auto()
    """The value of `variable`."""
    SET = auto()
    """(value): an assignment to `variable`."""

    # Only once memory is static, when no pointers are left.
    READ = auto()
    """([index]): the scalar `symbol`, or an element of that array."""
    WRITE = auto()
    """(value, [index]): an assignment to the scalar `symbol`, or to an element of that array."""
    AT = auto()
    """(index, count): the index, which must be below the count. It may be into a `member`."""
    CHECK = auto()
    """(condition): like `REQUIRE`, for a limit of size."""


SHIFTS = frozenset({Opcode.SHL, Opcode.LSHR, Opcode.ASHR})
DIVISIONS = frozenset({Opcode.SDIV, Opcode.UDIV, Opcode.SREM, Opcode.UREM})
BITWISE = frozenset({Opcode.AND, Opcode.OR, Opcode.XOR})
INTEGER_ARITHMETIC = SHIFTS | DIVISIONS | BITWISE | {Opcode.ADD, Opcode.SUB, Opcode.MUL}
REAL_ARITHMETIC = frozenset({Opcode.FADD, Opcode.FSUB, Opcode.FMUL, Opcode.FDIV})
INTEGER_CASTS = frozenset({Opcode.TRUNC, Opcode.ZEXT, Opcode.SEXT})
MEMORY_INTRINSICS = frozenset({Opcode.MEMCPY, Opcode.MEMMOVE, Opcode.MEMSET})
TERMINATORS = frozenset({Opcode.BR, Opcode.RET, Opcode.LEAVE})
GUARDS = frozenset({Opcode.REQUIRE, Opcode.CHECK, Opcode.UNSUPPORTED})
EFFECTS = (
    TERMINATORS
    | GUARDS
    | MEMORY_INTRINSICS
    | {Opcode.STORE, Opcode.WRITE, Opcode.RELEASE, Opcode.UNSEEN, Opcode.CALL, Opcode.SET}
)
"""The operations that matter even if nothing uses their result."""


class Qualifier(enum.StrEnum):
    """What more is known of an operation."""

    NONE = ""
    NSW = auto()
    """Signed arithmetic that does not overflow."""
    EXACT = auto()
    """A division or a shift that leaves no remainder."""
    MEMBER = auto()
    """An offset to a struct's member, which is thus no pointer past the end of an array."""
    HEAP = auto()
    """An allocation that lasts until it is released."""


class Relation(enum.StrEnum):
    """How two numbers must stand to each other."""

    EQ = auto()
    NE = auto()
    LT = auto()
    LE = auto()
    GT = auto()
    GE = auto()
    ALWAYS = auto()
    NEVER = auto()

    @property
    def opposite(self) -> "Relation":
        """The one that holds for all other pairs of numbers."""
        return _OPPOSITES[self]


_OPPOSITES = {
    Relation.EQ: Relation.NE,
    Relation.LT: Relation.GE,
    Relation.GT: Relation.LE,
    Relation.ALWAYS: Relation.NEVER,
}
_OPPOSITES |= {opposite: relation for relation, opposite in _OPPOSITES.items()}


class Reading(enum.Enum):
    """How a comparison reads its operands."""

    BITS = auto()
    """As either signed or unsigned, which makes no difference to equality."""
    SIGNED = auto()
    UNSIGNED = auto()
    ORDERED = auto()
    """As reals. The comparison is false if one is a NaN."""
    UNORDERED = auto()
    """As reals. The comparison is true if one is a NaN."""


_PREFIXES = {
    Reading.BITS: "",
    Reading.SIGNED: "s",
    Reading.UNSIGNED: "u",
    Reading.ORDERED: "o",
    Reading.UNORDERED: "u",
}


@dataclass(frozen=True)
class Predicate:
    """What `icmp` or `fcmp` tests."""

    relation: Relation
    reading: Reading = Reading.BITS

    def read_as(self, reading: Reading) -> "Predicate":
        """The same relation between signed, or unsigned, integers."""
        return self if self.reading is Reading.BITS else Predicate(self.relation, reading)

    def __str__(self) -> str:
        """As LLVM spells it."""
        if self.relation is Relation.ALWAYS:
            return "ord"
        if self.relation is Relation.NEVER:
            return "uno"
        return _PREFIXES[self.reading] + self.relation


EQ, NE = Predicate(Relation.EQ), Predicate(Relation.NE)
SLT, SGT = Predicate(Relation.LT, Reading.SIGNED), Predicate(Relation.GT, Reading.SIGNED)
ULT, UGT = Predicate(Relation.LT, Reading.UNSIGNED), Predicate(Relation.GT, Reading.UNSIGNED)
ULE = Predicate(Relation.LE, Reading.UNSIGNED)
ORD, UNO = Predicate(Relation.ALWAYS, Reading.ORDERED), Predicate(Relation.NEVER, Reading.UNORDERED)

_INEQUALITIES = (Relation.LT, Relation.LE, Relation.GT, Relation.GE)
PREDICATES = {
    Opcode.ICMP: {EQ, NE}.union(
        Predicate(relation, reading)
        for relation in _INEQUALITIES
        for reading in (Reading.SIGNED, Reading.UNSIGNED)
    ),
    Opcode.FCMP: {ORD, UNO}.union(
        Predicate(relation, reading)
        for relation in (Relation.EQ, Relation.NE, *_INEQUALITIES)
        for reading in (Reading.ORDERED, Reading.UNORDERED)
    ),
}
"""Those that each kind of comparison may have."""
