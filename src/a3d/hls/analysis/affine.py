"""Affine analysis of array indices, a small form of scalar evolution (SCEV).

An index becomes a sum of unknown values times coefficients, plus a constant:

    a[8 * (i + 1) + j]    base {8 i, 1 j}, offset 8; its stride is 8 in the loop over i

Two indices with one base differ by their offsets, which is what alias and dependence tests need.
The arithmetic is modulo the index's width, so it holds despite any overflow.
"""

from functools import cached_property
from typing import NamedTuple

from a3d.compiler.folding import as_signed
from a3d.hls.analysis.low_bits import LowBits
from a3d.hls.analysis.ranges import Ranges
from a3d.hls.ir.cfg import Loop
from a3d.hls.ir.model import Kernel, Node

_MAX_TERMS = 8


class Sum(NamedTuple):
    """Values times coefficients, plus a constant."""

    base: frozenset[tuple[Node, int]]
    offset: int


class Affine:
    """Sums for the values of a kernel, which must not change meanwhile."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self.low = LowBits(kernel)
        self._sums: dict[tuple[Node, int], Sum] = {}
        self._first_seen: dict[Node, int] = {}

    def index(self, access: Node) -> Sum:
        """The index of a load or a store."""
        return self.sum(access.args[0], access.array.index_bits)

    def sum(self, node: Node, bits: int) -> Sum:
        """The low bits of a value that has at least that many."""
        stack = [node]  # chains of additions can be longer than Python's recursion allows
        while stack:
            top = stack[-1]
            if (top, bits) in self._sums:
                stack.pop()
                continue
            parts = self._parts(top, bits)
            missing = [part for part, _ in parts if (part, bits) not in self._sums]
            if missing:
                stack += missing
            else:
                self._sums[top, bits] = self._combined(top, parts, bits)
        return self._sums[node, bits]

    def terms(self, index: Sum) -> list[tuple[Node, int]]:
        """The terms of a sum, in an order that is the same on every run."""
        return sorted(index.base, key=lambda term: self._first_seen[term[0]])

    def stride(self, access: Node, loop: Loop, inside: set[Node]) -> int | None:
        """What an index gains per iteration, if that is a constant.

        `inside` holds the values that the loop defines. Those in the index must be its induction
        variables.
        """
        bits = access.array.index_bits
        total = 0
        for term, coefficient in self.index(access).base:
            if term not in inside:
                continue
            if term not in loop.header.params:
                return None
            position = loop.header.params.index(term)
            following = {self.sum(edge.args[position], bits) for _, edge in loop.latches}
            base, step = following.pop()
            if following or base != {(term, 1)}:
                return None
            total += coefficient * step
        return as_signed(total % (1 << bits), bits)

    def distinct(self, a: Node, b: Node) -> bool:
        """Whether two accesses to one array, given the same values, surely do not alias."""
        first, second = self.index(a), self.index(b)
        if first.base == second.base:
            return first.offset != second.offset
        low_a, low_b = self.low[a.args[0]], self.low[b.args[0]]
        return bool((low_a.value - low_b.value) % (1 << min(low_a.bits, low_b.bits)))

    def _parts(self, node: Node, bits: int) -> list[tuple[Node, int]]:
        """The operands and their factors, if a value is a linear combination of them."""
        if node.op in ("trunc", "zext", "sext") and node.args[0].width >= bits:
            return [(node.args[0], 1)]
        if len(node.args) != 2:
            return []
        a, b = node.args
        if node.op in ("add", "sub"):
            return [(a, 1), (b, 1 if node.op == "add" else -1)]
        if b.op == "const" and node.op in ("mul", "shl"):
            return [(a, b.value if node.op == "mul" else 1 << min(b.value, bits))]
        if node.op == "xor" and b.op == "const" and (b.value + 1) % (1 << bits) == 0:
            return [(a, -1), (b, 1)]  # LLVM writes -a - 1 as ~a
        if node.op == "or" and (self._lies_below(b, a) or self._lies_below(a, b)):
            return [(a, 1), (b, 1)]
        return []

    def _lies_below(self, low: Node, high: Node) -> bool:
        """Whether one value fits in the low zeros of another, so that their `or` is their sum."""
        zeros = self.low[high].zeros
        if not zeros:
            return False
        largest = low.value if low.op == "const" else self._ranges.of(low).unsigned(low.width).hi
        return largest >> zeros == 0

    @cached_property
    def _ranges(self) -> Ranges:
        return Ranges(self._kernel)

    def _combined(self, node: Node, parts: list[tuple[Node, int]], bits: int) -> Sum:
        modulus = 1 << bits
        self._first_seen.setdefault(node, len(self._first_seen))
        if node.op == "const":
            return Sum(frozenset(), node.value % modulus)
        terms: dict[Node, int] = {}
        offset = 0
        for part, factor in parts:
            base, constant = self._sums[part, bits]
            offset += factor * constant
            for term, coefficient in base:
                terms[term] = (terms.get(term, 0) + factor * coefficient) % modulus
        if not parts or len(terms) > _MAX_TERMS:
            return Sum(frozenset({(node, 1)}), 0)
        base = frozenset((term, coefficient) for term, coefficient in terms.items() if coefficient)
        return Sum(base, offset % modulus)
