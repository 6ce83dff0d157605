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
from a3d.numerics.sums.scalars import Scalars, StandIn, assignment
from a3d.support import cpp


@dataclass(frozen=True)
class SumLoop:
    """A scalar, and a loop in which it is the target of `+=` or `-=` and is never read."""

    variable: str
    group: str
    loop: int
    """The number of the loop, in the order of the text."""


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


def with_accumulators(source: bytes, name: str, types: Mapping[SumLoop, str]) -> bytes:
    """The kernel, with an accumulator of the given C++ type for each of some loops."""
    if not types:
        return source
    top = Scalars(source, name)
    stand_ins, edits = [], []
    for each, accumulator_type in types.items():
        accumulator = top.new_name(f"{each.variable}_sum")
        stand_ins.append(
            StandIn(top.loops[each.loop], each.variable, accumulator_type, accumulator)
        )
        edits += [SourceEdit(*term.byte_range, accumulator) for term in _terms(top, each)]
    return top.with_stand_ins(stand_ins, edits)


def _terms(top: Scalars, of: SumLoop) -> list[Node]:
    """Where a loop names its variable."""
    return [use for use in top.uses[of.variable] if top.loops[of.loop] in around(use, LOOPS)]
