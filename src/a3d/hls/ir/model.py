"""A kernel is a graph of blocks in SSA form, with block parameters in place of phis.

Every value is a vector of bits; the operation says whether they are signed, unsigned or IEEE. No
operation has undefined behaviour, so any that has no effect may be moved or run speculatively.
`semantics.py` defines the results, `text.py` prints a kernel and `verify.py` checks one.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from a3d.hls.ir.interval import Range

Op = Literal[
    "const", "input", "param",
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "isqrt",
    "and", "or", "xor", "shl", "lshr", "ashr",
    "eq", "ult", "slt", "select", "trunc", "zext", "sext",
    "fadd", "fmul", "fma", "fdiv", "fsqrt", "fcmp", "floor", "ceil", "ftrunc", "round", "rint",
    "fconvert", "sitofp", "uitofp", "fptosi", "fptoui",
    "lookup", "load", "store", "check", "assume", "get", "set",
]  # fmt: skip
"""Operands have the result's width, except for casts, comparisons, shift amounts and these:

    select(condition, if true, if false)
    lookup(index)                 in a constant table
    load(index, guard)
    store(index, guard, value)
    check(fails, status)          ends the call if `fails`
    assume(condition)             a promise made by the source
    get(), set(value)             of a variable, until `promote_variables` makes parameters of them
"""

DIVISIONS = frozenset({"udiv", "sdiv", "urem", "srem"})
SHIFTS = frozenset({"shl", "lshr", "ashr"})
COMPARISONS = frozenset({"eq", "ult", "slt"})
FLOATING = frozenset(
    {"fadd", "fmul", "fma", "fdiv", "fsqrt", "fcmp", "floor", "ceil", "ftrunc", "round", "rint"}
    | {"fconvert", "sitofp", "uitofp", "fptosi", "fptoui"}
)
ACCESSES = frozenset({"load", "store"})
EFFECTS = frozenset({"store", "check", "assume", "set"})
STATUS_BITS = 8


@dataclass(eq=False)
class Array:
    """Something that holds values. An index past its depth reads anything and writes nothing."""

    name: str
    kind: Literal["port", "scalar", "local", "table", "variable", "shared", "channel", "register"]
    """The last three come from `parallel.outline`: a local array that several cores use, a link
    between a master and its workers, and one value that all threads of a worker see."""
    depth: int
    bits: int
    signed: bool = False
    """How a port's bits extend to its element in the host's memory."""
    contents: tuple[int, ...] = ()
    banks: int = 1
    lanes: int = 1
    """Elements in a word, the first lowest. `depth` and `bits` count whole words."""
    ports: int = 2
    """Of each bank."""
    latency: int = 1
    """The cycles until an access is done. With more than one, accesses may overtake one another."""
    volatile: bool = False
    """Another core may use it at any time, so a pass neither adds nor removes an access."""
    accumulates: bool = False
    """A store adds its value to the element of the other array with this name."""

    @property
    def is_remote(self) -> bool:
        """Whether its RAM lies outside the core, behind a network."""
        return self.latency > 1

    @property
    def most_parts(self) -> int:
        """The limit on its banks and on its lanes: the largest power of two within its depth."""
        return 1 << max(self.depth.bit_length() - 1, 0)

    @property
    def index_bits(self) -> int:
        """The width of every index into it."""
        return max(1, (self.depth - 1).bit_length())


NO_ARRAY = Array("", "variable", 0, 0)


@dataclass(frozen=True)
class IndexFacts:
    """What is proved about an access's index, modulo 2 ** index_bits."""

    base: frozenset[tuple[object, int]]
    """Unknown values and their coefficients. Indices with one base differ by their offsets."""
    offset: int
    stride: int | None
    """What the base gains in each iteration of the innermost loop around the access."""
    low_bits: int
    """This many low bits of the index always equal `low_value`."""
    low_value: int
    once: bool = False
    """The access is in a parallel loop, and in no loop inside that."""


@dataclass(eq=False, slots=True)
class Node:
    """An operation and its result. Constants and inputs belong to no block."""

    op: Op
    width: int
    args: tuple[Node, ...] = ()
    value: int = 0
    """A constant's bits."""
    array: Array = NO_ARRAY
    known: Range | None = None
    """Bounds that hold whenever the result matters, and that its operands may not show."""
    address: IndexFacts | None = None
    name: str = ""
    line: int = 0
    lag: int = 1
    """Of a loop's parameter: a value that matters was passed exactly this many iterations ago."""

    @property
    def constant(self) -> int | None:
        """Its bits, if it is a constant."""
        return self.value if self.op == "const" else None

    def __repr__(self) -> str:
        detail = self.value if self.op == "const" else self.name or self.array.name
        return f"<{self.op} i{self.width} {detail}>"


@cache
def _interned(value: int, width: int) -> Node:
    return Node("const", width, value=value)


def const(value: int, width: int) -> Node:
    """The one node that stands for these bits."""
    return _interned(value & ((1 << width) - 1), width)


TRUE, FALSE = const(1, 1), const(0, 1)


@dataclass(eq=False)
class Exit:
    """An edge of the control-flow graph, taken when `condition` holds.

    `args` go to the target's parameters. Without a target it returns, and they are the outputs.
    """

    condition: Node
    target: Block | None
    args: list[Node]
    count: float = 0
    """How often the largest recorded call takes it."""


@dataclass(eq=False, repr=False)
class Block:
    """Operations that run in order. Exactly one exit's condition is then true."""

    name: str
    params: list[Node] = field(default_factory=list)
    ops: list[Node] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    label: str = ""
    """The name of the loop that it heads."""
    trips: dict[int, float] = field(default_factory=dict)
    """For a loop's header: by number of iterations, how many entries ran that many."""
    unrolled: bool = False
    flattened: bool = False
    """It heads a loop that was a nest."""
    threads: int = 1
    """Of a pipeline: each iteration continues the work of the one that came so many before it."""

    @property
    def count(self) -> float:
        """How often the largest recorded call runs it."""
        return sum(edge.count for edge in self.exits)

    @property
    def successors(self) -> list[Block]:
        """The targets of its exits."""
        return [edge.target for edge in self.exits if edge.target]

    def uses(self) -> Iterator[Node]:
        """Every operand of its operations and exits."""
        for node in self.ops:
            yield from node.args
        for edge in self.exits:
            yield edge.condition
            yield from edge.args

    def __repr__(self) -> str:
        return f"<block {self.name}>"


@dataclass(eq=False)
class Kernel:
    """One function. The first block is its entry, which no exit leads to."""

    name: str
    blocks: list[Block]
    arrays: list[Array]
    """Ports and scalars in the interface's order, then the kernel's own."""
    outputs: list[Array]
    """The scalars that a returning exit gives values to."""

    def operations(self) -> Iterator[Node]:
        """The operations of all blocks."""
        return (node for block in self.blocks for node in block.ops)
