"""Range check elimination: the master tests an affine index at its extremes, once for all workers.

    for (y...) for (x...) {                  check(0 <= least && greatest < size)
      check(y * n + x < size)         ->     for (y...) for (x...)
      a[y * n + x] = ...                       a[y * n + x] = ...
    }

That spares each core a comparator, and the high bits of its addresses. Only a check that runs in
every iteration is moved, so the same calls fail as before, though sooner.
"""

from a3d.abi.interface import Status
from a3d.hls.ir.builder import Builder, negated
from a3d.hls.ir.cfg import ControlFlowGraph
from a3d.hls.ir.edit import preheader
from a3d.hls.ir.model import TRUE, Block, Node, const
from a3d.hls.parallel.loop_shape import COUNT_BITS, CountedLoop
from a3d.hls.parallel.polynomial import Algebra, Polynomial

_OF_INDICES = (Status.INDEX, Status.DEPENDENCE)
"""Any other value may be meant to wrap round between its extremes."""


def hoist_range_checks(
    nest: list[tuple[CountedLoop, Node]], cfg: ControlFlowGraph, algebra: Algebra
) -> None:
    """`nest` is a parallel loop, or a collapsed pair with the outer first, with the trip counts."""
    _Hoister(nest, cfg, algebra).run()


class _Hoister:
    def __init__(
        self, nest: list[tuple[CountedLoop, Node]], cfg: ControlFlowGraph, algebra: Algebra
    ) -> None:
        self._cfg, self._algebra = cfg, algebra
        self._shapes = {shape.loop: shape for shape, _ in nest}
        self._loop = nest[0][0].loop
        self._inside = self._loop.definitions()
        self._iterations = {shape.loop: Node("param", COUNT_BITS) for shape, _ in nest}
        self._counts = {self._iterations[shape.loop]: count for shape, count in nest}
        self._build = Builder(preheader(self._loop))

    def run(self) -> None:
        for block in self._loop.blocks:
            if (conditions := self._conditions(block)) is not None:
                block.ops = [node for node in block.ops if not self._hoist(node, conditions)]

    def _conditions(self, block: Block) -> list[Node] | None:
        """The invariants under which a block runs in every iteration. None if there are no such."""
        loop = self._cfg.loop_of[block]
        if loop not in self._shapes:
            return None
        if self._cfg.dominates(block, self._shapes[loop].latch):
            if loop is self._loop:
                return []
            entries = loop.entries
        else:
            entries = self._cfg.incoming[block]
        if len(entries) != 1:
            return None
        ((source, edge),) = entries
        before = self._conditions(source)
        if before is None or edge.condition in self._inside:
            return None
        return [*before, edge.condition]

    def _hoist(self, check: Node, conditions: list[Node]) -> bool:
        """Returns whether the operation is a check that the master now makes."""
        if check.op != "check" or check.args[1].constant not in _OF_INDICES:
            return False
        test = negated(check.args[0])
        if not test or test.op != "ult":
            return False
        given = self._inductions(test.args[0].width)
        index, size = (self._algebra.of(arg, arg.width, given) for arg in test.args)
        start = index.where(lambda term: self._is_invariant(Polynomial(((term, 1),), index.bits)))
        strides = {each: self._stride(index, each) for each in self._counts}
        rest = index - start
        for iteration, stride in strides.items():
            rest -= stride * self._algebra.factor(iteration, index.bits)
        if rest.terms or not all(map(self._is_invariant, [size, *strides.values()])):
            return False

        build = self._build
        build.line = check.line
        fails = build.invert(self._stays_below(start, strides, size))
        build.emit("check", 0, build.tree("and", [TRUE, *conditions, fails]), check.args[1])
        return True

    def _inductions(self, bits: int) -> dict[Node, Polynomial]:
        """Each in terms of the iterations' numbers."""
        given: dict[Node, Polynomial] = {}
        for loop, shape in self._shapes.items():
            iteration = self._algebra.factor(self._iterations[loop], bits)
            for param, induction in shape.inductions.items():
                if param.width >= bits:
                    first = self._algebra.of(induction.first, bits, given)
                    step = self._algebra.of(induction.step, bits, given)
                    given[param] = first + iteration * step
        return given

    def _is_invariant(self, polynomial: Polynomial) -> bool:
        factors = self._algebra.factors_of(polynomial)
        return self._inside.isdisjoint(factors) and factors.isdisjoint(self._counts)

    def _stride(self, index: Polynomial, iteration: Node) -> Polynomial:
        """The terms that have an iteration's number as a factor, without it."""
        terms = []
        for monomial, coefficient in index.terms:
            others = tuple(
                each for each in monomial if self._algebra.factors[each] is not iteration
            )
            if others != monomial:
                terms.append((others, coefficient))
        return Polynomial.of(terms, index.bits)

    def _stays_below(
        self, start: Polynomial, strides: dict[Node, Polynomial], size: Polynomial
    ) -> Node:
        """Whether the index lies in [0, size) at every corner, worked out without overflow."""
        build = self._build
        wide = start.bits + max(count.width for count in self._counts.values()) + 3
        zero = const(0, wide)
        least = greatest = build.resize(self._algebra.build(build, start), wide)
        for iteration, stride in strides.items():
            step = build.resize(self._algebra.build(build, stride), wide, True)
            steps = build.binary("sub", build.resize(self._counts[iteration], wide), 1)
            span = build.binary("mul", step, steps)
            descends = build.compare("slt", step, zero)
            least = build.binary("add", least, build.select(descends, span, zero))
            greatest = build.binary("add", greatest, build.select(descends, zero, span))
        is_below = build.compare(
            "slt", greatest, build.resize(self._algebra.build(build, size), wide)
        )
        return build.binary("and", build.invert(build.compare("slt", least, zero)), is_below)
