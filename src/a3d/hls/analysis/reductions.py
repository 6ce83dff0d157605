"""Reduction recognition: operations whose operands may be regrouped freely.

These are integer sums, bitwise operations, minima and maxima. IEEE sums are not among them, since
regrouping changes their rounding.
"""

from collections import defaultdict
from typing import NamedTuple

from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import Loop
from a3d.hls.ir.model import Exit, Kernel, Node, Op, const

Users = dict[Node, list[Node | Exit]]


class ReductionKind(NamedTuple):
    """An associative and commutative operator. For an extreme, `op` is the comparison."""

    op: Op
    largest: bool = False

    def apply(self, build: Builder, a: Node, b: Node) -> Node:
        """Two values combined."""
        if self.op not in ("slt", "ult"):
            return build.binary(self.op, a, b)
        less = build.compare(self.op, a, b)
        return build.select(less, b, a) if self.largest else build.select(less, a, b)

    def neutral(self, width: int) -> Node:
        """The value that the operator leaves every other unchanged with."""
        if self.op == "slt":
            sign = 1 << (width - 1)
            return const(sign if self.largest else sign - 1, width)
        unsigned_minimum = self.op == "ult" and not self.largest
        return const(-1 if self.op == "and" or unsigned_minimum else 0, width)


def kind_of(node: Node) -> ReductionKind | None:
    """What a node does to its last two operands. A difference counts as a sum."""
    if node.op in ("add", "sub", "and", "or", "xor"):
        return ReductionKind("add" if node.op == "sub" else node.op)
    if node.op == "select":
        test, if_true, if_false = node.args
        if test.op in ("slt", "ult") and set(test.args) == {if_true, if_false}:
            return ReductionKind(test.op, largest=if_true is test.args[1])
    return None


def find_users(kernel: Kernel) -> Users:
    """Who reads each value, once per read.

    A comparison that only serves a minimum or a maximum is left out.
    """
    users: Users = defaultdict(list)
    for block in kernel.blocks:
        for node in block.ops:
            for arg in node.args:
                users[arg].append(node)
        for edge in block.exits:
            for arg in (edge.condition, *edge.args):
                users[arg].append(edge)
    for node in kernel.operations():
        if node.op != "select" or not kind_of(node):
            continue
        test = node.args[0]
        if len(users[test]) == 1:
            for arg in test.args:
                if arg.op not in ("const", "input"):
                    users[arg].remove(test)
    return users


def reduction(loop: Loop, position: int, users: Users) -> ReductionKind | None:
    """The operator, if a parameter only has values combined into it and the loop never reads it."""
    _, back = loop.latches[0]
    inside = loop.definitions()
    value = loop.header.params[position]
    kinds = set()
    while value is not back.args[position]:
        user, *others = users[value] or [back]
        if others or not isinstance(user, Node):
            return None
        subtracted = user.op == "sub" and user.args[1] is value
        tested = user.op == "select" and user.args[0] is value
        if subtracted or tested:
            return None
        kinds.add(kind_of(user))
        value = user
    edges = {edge for block in loop.blocks for edge in block.exits if edge.target in loop.blocks}
    private = sum(user in inside or user in edges for user in users[value]) == 1
    return kinds.pop() if private and len(kinds) == 1 else None
