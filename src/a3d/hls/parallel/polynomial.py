"""Array indices as polynomials in the values that they are computed from, modulo 2 ** bits.

    a[(y + 1) * n + x]    ->    y·n + n + x

`analysis/affine.py` has only constant coefficients. The distance between the rows of an array is
rarely a constant, so the dependence test of an outer loop needs products too.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from a3d.compiler.folding import as_signed
from a3d.hls.analysis.affine import Affine
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.model import Kernel, Node, const

Monomial = tuple[int, ...]
"""The numbers of its factors, in order. The constant term has none."""
_MAX_TERMS = 24
_MAX_NESTING = 8


@dataclass(frozen=True)
class Polynomial:
    """Equal polynomials compare equal."""

    terms: tuple[tuple[Monomial, int], ...]
    """Each with its coefficient, which is signed and not zero."""
    bits: int

    @classmethod
    def of(cls, terms: Iterable[tuple[Monomial, int]], bits: int) -> Polynomial:
        """The sum of some terms."""
        totals: defaultdict[Monomial, int] = defaultdict(int)
        for monomial, coefficient in terms:
            totals[tuple(sorted(monomial))] += coefficient
        wrapped = ((key, as_signed(total % (1 << bits), bits)) for key, total in totals.items())
        return cls(tuple(sorted(term for term in wrapped if term[1])), bits)

    def __add__(self, other: Polynomial | int) -> Polynomial:
        more = (((), other),) if isinstance(other, int) else other.terms
        return Polynomial.of(self.terms + more, self.bits)

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        factors = (((), other),) if isinstance(other, int) else other.terms
        products = ((a + b, x * y) for a, x in self.terms for b, y in factors)
        return Polynomial.of(products, self.bits)

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + other * -1

    @property
    def offset(self) -> int:
        """The constant term."""
        return dict(self.terms).get((), 0)

    @property
    def constant(self) -> int | None:
        """Its value, if it has no other term."""
        return None if any(monomial for monomial, _ in self.terms) else self.offset

    def where(self, keeps: Callable[[Monomial], bool]) -> Polynomial:
        """Some of its terms."""
        return Polynomial(tuple(term for term in self.terms if keeps(term[0])), self.bits)


class Algebra:
    """Takes a kernel's values apart into polynomials, and builds polynomials as values."""

    def __init__(self, kernel: Kernel) -> None:
        self._affine = Affine(kernel)
        self._numbers: dict[Node, int] = {}
        self.factors: list[Node] = []
        """By number."""

    def factor(self, node: Node, bits: int) -> Polynomial:
        """A value that is not taken apart."""
        if node not in self._numbers:
            self._numbers[node] = len(self.factors)
            self.factors.append(node)
        return Polynomial.of([((self._numbers[node],), 1)], bits)

    def factors_of(self, polynomial: Polynomial) -> set[Node]:
        """The values that it is computed from."""
        return {self.factors[number] for monomial, _ in polynomial.terms for number in monomial}

    def of(
        self, node: Node, bits: int, given: Mapping[Node, Polynomial], nesting: int = _MAX_NESTING
    ) -> Polynomial:
        """The low bits of a value that has at least so many. Some values are `given`."""
        linear = self._affine.sum(node, bits)
        total = Polynomial.of([((), linear.offset)], bits)
        for term, coefficient in self._affine.terms(linear):
            total += self._term(term, bits, given, nesting) * coefficient
        return total

    def _term(
        self, node: Node, bits: int, given: Mapping[Node, Polynomial], nesting: int
    ) -> Polynomial:
        if node in given:
            return given[node]
        is_mask = node.op == "and" and (node.args[1].value + 1) % (1 << bits) == 0
        if is_mask and nesting:  # it keeps every bit that matters
            return self.of(node.args[0], bits, given, nesting - 1)
        if node.op == "mul" and nesting:
            a, b = (self.of(arg, bits, given, nesting - 1) for arg in node.args)
            if len(a.terms) * len(b.terms) <= _MAX_TERMS:
                return a * b
        return self.factor(node, bits)

    def build(self, build: Builder, polynomial: Polynomial) -> Node:
        """Its value, at a place where all its factors are defined."""
        bits = polynomial.bits
        total = const(0, bits)
        # The constant comes last, so that neighbouring indices share the rest.
        for monomial, coefficient in reversed(polynomial.terms):
            product = const(abs(coefficient), bits)
            for number in monomial:
                product = build.binary("mul", product, build.resize(self.factors[number], bits))
            total = build.binary("add" if coefficient > 0 else "sub", total, product)
        return total
