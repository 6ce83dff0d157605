"""Reduction recognition on the kernel's text: loops that only add to a real variable.

An accumulator takes the variable's place for the outermost such loop:

                                 { Accumulator total_sum(total);
    for (i...)                   for (i...)
      for (j...)          ->       for (j...)
        total += x[j];               total_sum += x[j];
                                 total_sum.store(total); }
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tree_sitter import Node

from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.source import (
    ACCUMULATING,
    LOOPS,
    SourceEdit,
    TopFunction,
    around,
    child,
    ends_failed_call,
    label_of,
)
from a3d.numerics.trip_counter import can_count_trips
from a3d.support import cpp

_ALIASING = {"pointer_expression", "reference_declarator"}
_DECLARATIONS = {"declaration", "parameter_declaration"}


@dataclass(frozen=True)
class SumLoop:
    """A scalar, and a loop in which it is the target of `+=` or `-=` and is never read."""

    variable: str
    group: str
    loop: int
    """The number of the loop, in the order of the text."""


def sum_loops(kernel: PreparedKernel) -> list[SumLoop]:
    """All of a kernel's. An edited one has none if its text could hide a use or a jump."""
    if not kernel.groups or not can_count_trips(kernel):
        return []
    top = TopFunction(kernel.text.encode(), kernel.interface.top)
    if any(node.type in _ALIASING for node in top.nodes):
        return []
    loops = _loops(top)
    closed = {loop for loop in loops if _is_closed(top, loop)}
    types = _declared_types(top)
    found = []
    for variable, uses in _uses(top).items():
        group = types.get(variable, "")
        if group not in kernel.groups:
            continue
        terms = [use for use in uses if _is_added_to(use)]
        # The declaration is among the other uses, so a loop never holds that either.
        reading = {loop for use in uses if use not in terms for loop in around(use, LOOPS)}
        for term in terms:
            fitting = [loop for loop in around(term, LOOPS) if loop in closed - reading]
            if fitting:
                found.append(SumLoop(variable, group, loops.index(fitting[-1])))
    return list(dict.fromkeys(found))


def groups_added_in_order(kernel: PreparedKernel, sums: list[SumLoop]) -> set[str]:
    """The groups that may have a `+=` or a `-=` other than those of these loops."""
    top = TopFunction(kernel.text.encode(), kernel.interface.top)
    types = _declared_types(top)
    taken = {term for each in sums for term in _terms(top, each)}
    groups = set()
    for operator in (node for node in top.nodes if node.type in ACCUMULATING):
        assert operator.parent
        target = child(operator.parent, "left")
        if target in taken:
            continue
        while target.type == "subscript_expression":
            target = child(target, "argument")
        declared = types.get(cpp.text_of(target), "auto")
        if declared == "auto":
            return set(kernel.groups)
        groups.add(declared)
    return groups & kernel.groups.keys()


def with_accumulators(source: bytes, name: str, types: Mapping[SumLoop, str]) -> bytes:
    """The kernel, with an accumulator of the given C++ type for each of some loops."""
    if not types:
        return source
    top = TopFunction(source, name)
    loops = _loops(top)
    edits, closings = [], []
    for each in sorted(types, key=lambda each: each.loop):
        accumulator = top.new_name(f"{each.variable}_sum")
        statement = _with_labels(loops[each.loop])[-1]
        line = source[: statement.start_byte].rpartition(b"\n")[2]
        new_line = "\n" + " " * (len(line) - len(line.lstrip()))
        opening = f"{{ {types[each]} {accumulator}({each.variable});{new_line}"
        closing = f"{new_line}{accumulator}.store({each.variable}); }}"
        edits.append(SourceEdit.at(statement.start_byte, opening))
        edits += [SourceEdit(*term.byte_range, accumulator) for term in _terms(top, each)]
        closings.append(SourceEdit.at(statement.end_byte, closing))
    # Blocks that end at one place close from the inside, and before anything that starts there.
    return top.edited([*reversed(closings), *edits])


def _loops(top: TopFunction) -> list[Node]:
    return [node for node in top.nodes if node.type in LOOPS]


def _uses(top: TopFunction) -> dict[str, list[Node]]:
    uses = defaultdict(list)
    for node in top.nodes:
        if node.type == "identifier":
            uses[cpp.text_of(node)].append(node)
    return uses


def _terms(top: TopFunction, of: SumLoop) -> list[Node]:
    """Where a loop names its variable."""
    loop = _loops(top)[of.loop]
    return [use for use in _uses(top)[of.variable] if loop in around(use, LOOPS)]


def _is_added_to(use: Node) -> bool:
    """Whether a name is the target of a statement `name += term;`, whose value is not used."""
    assignment = use.parent
    if not assignment or assignment.type != "assignment_expression":
        return False
    is_statement = assignment.parent and assignment.parent.type == "expression_statement"
    adds = child(assignment, "operator").type in ACCUMULATING
    return bool(is_statement) and adds and child(assignment, "left") == use


def _declared_types(top: TopFunction) -> dict[str, str]:
    """The type of each variable, or of its elements. A name that has several is left out."""
    types = defaultdict(set)
    for node in [*top.parameters, *top.nodes]:
        if node.type in _DECLARATIONS:
            for declarator in node.children_by_field_name("declarator"):
                types[_declared_name(declarator)].add(cpp.text_of(child(node, "type")))
    return {name: found.pop() for name, found in types.items() if len(found) == 1}


def _declared_name(declarator: Node) -> str:
    while declarator.named_children:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[0]
    return cpp.text_of(declarator)


def _with_labels(loop: Node) -> list[Node]:
    """A loop, and then each labelled statement that it is."""
    statements = [loop]
    while (outer := statements[-1].parent) and outer.type == "labeled_statement":
        statements.append(outer)
    return statements


def _is_closed(top: TopFunction, loop: Node) -> bool:
    """Whether statements before and after a loop would run whenever it does."""
    statement = _with_labels(loop)[-1]
    before = statement.prev_named_sibling
    if before and before.type == "preproc_call":  # A pragma must stay next to its loop.
        return False
    inside = set(_within(statement))
    labels = {label_of(node) for node in inside if node.type == "labeled_statement"}
    for node in top.nodes:
        if node.type == "goto_statement" and (node in inside) != (label_of(node) in labels):
            return False
        if node.type == "return_statement" and node in inside and not ends_failed_call(node):
            return False
    return True


def _within(statement: Node) -> Iterator[Node]:
    waiting = [statement]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.children
