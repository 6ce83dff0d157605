"""The scalar side of a parallel loop: a trip count that is known on entry, and what it may carry.

    for (i = a; i < n; i += 2) {      i is the counter, and the loop runs (n - a + 1) / 2 times
      p += stride;                    p is another induction variable: p0 + k·stride in iteration k
      total += f(i, p);               total is a reduction: its terms may be added in any order
    }

`carried.py` has the other things that may pass from one iteration to the next.
"""

from dataclasses import dataclass

from a3d.abi.interface import Status
from a3d.compiler.folding import as_signed
from a3d.hls.analysis.reductions import Users
from a3d.hls.ir.builder import Builder, negated
from a3d.hls.ir.cfg import ControlFlowGraph, Loop
from a3d.hls.ir.edit import add_preheaders, preheader, substitute
from a3d.hls.ir.model import COMPARISONS, FALSE, STATUS_BITS, Block, Exit, Kernel, Node, const
from a3d.hls.parallel import carried

_LEAST_BODY = 40
"""The operations of an iteration below which it is no slower than its tail alone."""
COUNT_BITS = 30
"""Of a parallel loop's trip count."""


class Serial(Exception):
    """Why a loop's iterations must run in order."""


@dataclass(frozen=True)
class Induction:
    """A parameter that gains the same in every iteration."""

    first: Node
    step: Node


@dataclass(frozen=True)
class _Test:
    """The loop goes on while `counter + offset` has not reached the bound, or passed it."""

    counter: Induction
    offset: int
    bound: Node
    signed: bool = False
    inclusive: bool = False
    exact: bool = False
    """It goes on while the two differ."""


@dataclass(frozen=True)
class CountedLoop:
    """A rotated loop with a preheader, which ends only at its latch."""

    loop: Loop
    latch: Block
    back: Exit
    leave: Exit
    inductions: dict[Node, Induction]
    reductions: dict[Node, carried.Reduction]
    copies: dict[Node, set[Node]]
    tail: carried.Tail
    test: _Test

    def trip_count(self, build: Builder) -> Node:
        """Computed before the loop, with a check that the counter does not wrap round."""
        test = self.test
        width = test.bound.width
        step = as_signed(test.counter.step.value, width)
        first = build.binary("add", test.counter.first, test.offset)
        wide = max(width, COUNT_BITS) + 3
        wraps = FALSE
        if test.exact:
            start, end = (first, test.bound) if step > 0 else (test.bound, first)
            repeats = build.resize(build.binary("sub", end, start), wide)
        else:
            # Negation turns a loop that counts down into one that counts up.
            start, end = (
                _directed(build, build.resize(each, wide, test.signed), step)
                for each in (first, test.bound)
            )
            gap = build.binary("add", build.binary("sub", end, start), int(test.inclusive))
            steps = build.binary("udiv", build.binary("add", gap, abs(step) - 1), abs(step))
            repeats = build.select(build.compare("slt", const(0, wide), gap), steps, const(0, wide))
            if abs(step) > 1 or test.inclusive:
                lowest = -(1 << (width - 1)) if test.signed else 0
                limit = lowest + (1 << width) - 1 if step > 0 else -lowest
                last = build.binary("add", start, build.binary("mul", repeats, abs(step)))
                wraps = build.compare("slt", const(limit, wide), last)
        too_many = build.invert(build.compare("ult", repeats, (1 << COUNT_BITS) - 1))
        require(build, build.invert(build.binary("or", wraps, too_many)))
        return build.binary("add", build.resize(repeats, COUNT_BITS), 1)


def require(build: Builder, holds: Node) -> None:
    """A check on which running in parallel depends."""
    build.emit("check", 0, build.invert(holds), const(Status.DEPENDENCE, STATUS_BITS))


def value_at(build: Builder, induction: Induction, iteration: Node) -> Node:
    """An induction variable in an iteration, of which the first is number 0."""
    steps = build.resize(iteration, induction.step.width)
    return build.binary("add", induction.first, build.binary("mul", steps, induction.step))


def _directed(build: Builder, value: Node, step: int) -> Node:
    return value if step > 0 else build.binary("sub", const(0, value.width), value)


def counted_loop(loop: Loop, cfg: ControlFlowGraph, users: Users) -> CountedLoop:
    """The shape of a loop that has a preheader, or else `Serial` is raised."""
    leaving = loop.leaving()
    if len(loop.latches) != 1 or [block for block, _ in leaving] != [loop.latches[0][0]]:
        raise Serial("it can end early")
    (latch, back), (_, leave) = loop.latches[0], leaving[0]
    if len(latch.exits) != 2:
        raise Serial("it can end early")
    inside = loop.definitions()
    inductions = find_inductions(loop, inside)
    test = _test(back.condition, inductions, inside)
    after = used_after(loop, cfg)
    reductions, copies, in_order = {}, {}, []
    for param in loop.header.params:
        if param in inductions:
            continue
        if total := carried.reduction(loop, param, cfg, users):
            reductions[param] = total
        elif (found := carried.copies(loop, param, users)) and found.isdisjoint(after):
            copies[param] = found
        else:
            in_order.append(param)
    # A value that only steers a tail, such as the best so far, looks like a mere copy.
    whole = carried.tail(loop, [*in_order, *copies], cfg) if in_order else None
    tail = whole or carried.tail(loop, in_order, cfg)
    work = sum(block.count * len(block.ops) for block in loop.blocks) / (loop.header.count or 1)
    if not tail or (in_order and work < _LEAST_BODY + len(tail.operations)):
        raise Serial(f"each iteration needs {_name(in_order[0])} from the one before")
    # The master can work out the last values of these, and of no other.
    known_after = {*inductions, *back.args, *tail.params, *tail.operations}
    for value in after:
        if value not in known_after:
            raise Serial(f"{_name(value)} of its last iteration is used after it")
    return CountedLoop(
        loop, latch, back, leave, inductions, reductions, {} if whole else copies, tail, test
    )


def with_preheaders(kernel: Kernel) -> ControlFlowGraph:
    """As `add_preheaders`, but a loop's first values are not hidden behind a new block's parameters."""
    cfg = add_preheaders(kernel)
    values: dict[Node, Node] = {}
    for loop in cfg.loops:
        block = preheader(loop)
        if len(cfg.incoming[block]) == 1:
            ((_, edge),) = cfg.incoming[block]
            values |= {
                p: values.get(arg, arg) for p, arg in zip(block.params, edge.args, strict=True)
            }
            block.params, edge.args = [], []
    for block in kernel.blocks:
        substitute(block, values)
    return cfg


def find_inductions(loop: Loop, inside: set[Node]) -> dict[Node, Induction]:
    """The induction variables of a loop with a preheader, which defines the values `inside`."""
    found = {}
    (_, entry), (_, back) = loop.entries[0], loop.latches[0]
    for param, first, following in zip(loop.header.params, entry.args, back.args, strict=True):
        if len(loop.latches) == 1 and following.op == "add" and param in following.args:
            a, b = following.args
            step = b if a is param else a
            if step not in inside:
                found[param] = Induction(first, step)
    # LLVM keeps `i - step` as a second parameter, which is passed the first one's old value.
    for param, first, following in zip(loop.header.params, entry.args, back.args, strict=True):
        leader, ahead = _base_and_offset(following)
        if len(loop.latches) == 1 and leader in found and found[leader].step.op == "const":
            (base, offset), (own_base, own) = map(_base_and_offset, (found[leader].first, first))
            gap = offset + ahead - found[leader].step.value - own
            if base is own_base and gap % (1 << param.width) == 0:
                found[param] = Induction(first, found[leader].step)
    return found


def _base_and_offset(value: Node) -> tuple[Node, int]:
    """A value as another one plus a constant."""
    if value.op == "const":
        return const(0, value.width), value.value
    if value.op == "add" and value.args[1].op == "const":
        return value.args[0], value.args[1].value
    return value, 0


def _test(stays: Node, inductions: dict[Node, Induction], inside: set[Node]) -> _Test:
    comparison = negated(stays) or stays
    is_negated = comparison is not stays
    for side, tested in enumerate(comparison.args if comparison.op in COMPARISONS else ()):
        bound, (base, offset) = comparison.args[1 - side], _base_and_offset(tested)
        counter = inductions.get(base)
        if not counter or bound in inside or counter.step.op != "const":
            continue
        step = as_signed(counter.step.value, counter.step.width)
        if comparison.op == "eq":
            if is_negated and abs(step) == 1:
                return _Test(counter, offset, bound, exact=True)
            continue
        stays_below = (side == 0) != is_negated
        if stays_below == (step > 0):
            return _Test(counter, offset, bound, comparison.op == "slt", inclusive=is_negated)
    raise Serial("its trip count is not known when it starts")


def used_after(loop: Loop, cfg: ControlFlowGraph) -> list[Node]:
    """The values that a loop defines and that code outside it reads."""
    inside = loop.definitions()
    others = (block for block in cfg.position if block not in loop.blocks)
    uses = [arg for _, edge in loop.leaving() for arg in edge.args]
    uses += [use for block in others for use in block.uses()]
    return [use for use in uses if use in inside]


def _name(value: Node) -> str:
    return value.name or "a value"
