"""Reduction recognition on the kernel's text: loops that only add to a real variable.

An accumulator takes the variable's place for the outermost such loop:

                                 { Accumulator total_sum(total);
    for (i...)                   for (i...)
      for (j...)          ->       for (j...)
        total += x[j];               total_sum += x[j];
                                 total_sum.store(total); }
"""

from collections.abc import Mapping
from dataclasses import dataclass

from tree_sitter import Node

from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.source import ACCUMULATING, LOOPS, SourceEdit, around, child
from a3d.numerics.sums.scalars import Scalars, StandIn, assignment, element_sum, index_of
from a3d.support import cpp


@dataclass(frozen=True)
class SumLoop:
    """A scalar, and a loop in which it is the target of `+=` or `-=` and is never read."""

    variable: str
    """A name, or an element with a literal index such as `virial[2]`."""
    group: str
    loop: int
    """The number of the loop, in the order of the text."""

    @property
    def is_element(self) -> bool:
        """Whether the scalar lies in an array."""
        return "[" in self.variable


def sum_loops(kernel: PreparedKernel) -> list[SumLoop]:
    """All those of a plain kernel."""
    top = Scalars(kernel.text.encode(), kernel.interface.top)
    targets = {sides[0] for node in top.nodes if (sides := assignment(node, ACCUMULATING))}
    found = []
    for variable, group in top.types.items():
        if group in kernel.groups:
            terms = [use for use in top.uses[variable] if use in targets]
            loops = top.outermost_loops(variable, terms)
            found += [SumLoop(variable, group, top.loops.index(loop)) for loop in loops]
    return found


def element_sum_loops(kernel: PreparedKernel) -> list[SumLoop]:
    """The same for the arrays that a loop only adds to, and only at literal indices."""
    top = Scalars(kernel.text.encode(), kernel.interface.top)
    found = []
    for array, group in top.types.items():
        if group not in kernel.groups:
            continue
        terms = [use for use in top.uses[array] if element_sum(use) and _literal_element(use)]
        for loop in top.outermost_loops(array, terms):
            elements = (_literal_element(use) for use in terms if loop in around(use, LOOPS))
            number = top.loops.index(loop)
            found += [SumLoop(element, group, number) for element in dict.fromkeys(elements)]
    return found


def is_one_iteration(kernel: PreparedKernel, residuals: list[SumLoop], sums: list[SumLoop]) -> bool:
    """Whether the kernel's last loop nest directly holds the residuals, and no other holds a sum."""
    top = Scalars(kernel.text.encode(), kernel.interface.top)
    holders = {each: list(around(top.loops[each.loop], LOOPS)) for each in (*residuals, *sums)}
    nests = [outer[-1] for loop in top.loops if (outer := list(around(loop, LOOPS)))]
    last = nests[-1:]
    is_direct = all(holders[each] == last for each in residuals)
    return is_direct and all(outer[-1:] in ([], last) for outer in holders.values())


def groups_added_in_order(kernel: PreparedKernel, sums: list[SumLoop]) -> set[str]:
    """The groups that may have a `+=` or a `-=` other than those of these loops."""
    top = Scalars(kernel.text.encode(), kernel.interface.top)
    taken = {term for each in sums for term in _terms(top, each)}
    groups = set()
    for operator in (node for node in top.nodes if node.type in ACCUMULATING):
        assert operator.parent
        target = child(operator.parent, "left")
        if target in taken:
            continue
        while target.type == "subscript_expression":
            target = child(target, "argument")
        declared = top.types.get(cpp.text_of(target), "auto")
        if declared == "auto":
            return set(kernel.groups)
        groups.add(declared)
    return groups & kernel.groups.keys()


def with_accumulators(
    source: bytes,
    name: str,
    types: Mapping[SumLoop, str],
    guards: Mapping[SumLoop, str] | None = None,
) -> bytes:
    """The kernel, with an accumulator of the given C++ type for each of some loops.

    `guards` has the type of the check on `convergence` for those that are residuals.
    """
    if not types:
        return source
    top = Scalars(source, name)
    stand_ins, edits = [], []
    for each, accumulator_type in types.items():
        stem = each.variable.replace("[", "_").removesuffix("]")
        accumulator = top.new_name(f"{stem}_sum")
        stand_in = StandIn(top.loops[each.loop], each.variable, accumulator_type, accumulator)
        if guards and each in guards:
            guard = top.new_name(f"{stem}_convergence")
            stand_in = stand_in._replace(afterwards=f"{guard}.note({accumulator});")
            edits += [top.at_start(f"{guards[each]} {guard};"), *top.at_exits(f"{guard}.check();")]
        stand_ins.append(stand_in)
        edits += [SourceEdit(*term.byte_range, accumulator) for term in _terms(top, each)]
    return top.with_stand_ins(stand_ins, edits)


def _terms(top: Scalars, of: SumLoop) -> list[Node]:
    """Where a loop names its variable."""
    name = of.variable.partition("[")[0]
    uses = [use for use in top.uses[name] if top.loops[of.loop] in around(use, LOOPS)]
    if not of.is_element:
        return uses
    return [use.parent for use in uses if use.parent and _literal_element(use) == of.variable]


def _literal_element(use: Node) -> str:
    """The element that a use of an array names, if its index is a plain decimal number."""
    assert use.parent
    index = cpp.text_of(index_of(use.parent))
    # Two spellings of one index must not pass for two elements.
    is_plain = index.isdecimal() and index == str(int(index))
    return f"{cpp.text_of(use)}[{index}]" if is_plain else ""
