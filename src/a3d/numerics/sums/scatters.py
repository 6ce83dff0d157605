"""Array reductions on the kernel's text: loops that only add to an array, at places that data decide.

    f[neighbour[k]] -= x[k];            a scatter
    bins[to_int(x[k])] += w[k];         a scatter
    c[c_index[i] + j] += a * b;         none: a row pointer leaves each trip its own elements

The outermost such loop gets a ledger for the array, with one sweep before it and one after it.
`native/a3d_scatter.h` shows the new text.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.source import LOOPS, SourceEdit, around, child
from a3d.numerics.sums.scalars import (
    Scalars,
    declared_name,
    element_sum,
    has_effects,
    index_of,
    operands,
    with_labels,
    within,
)
from a3d.support import cpp

_ROW_POINTERS = "_index"
"""How the name of an array ends that holds the application's pointers."""


@dataclass(frozen=True)
class ScatterLoop:
    """An array, and a loop in which it is only the target of `+=` or `-=`."""

    array: str
    group: str
    loop: int
    """The number of the loop, in the order of the text."""
    nest: frozenset[int]
    """That number, and those of the loops around it and inside it."""
    size: str
    count: str
    """The array's elements, and those in use, in C++."""


class ScatterTypes(NamedTuple):
    """The C++ types of an accumulator, and of its ledger's elements."""

    accumulator: str
    entry: str


def scatter_loops(kernel: PreparedKernel) -> list[ScatterLoop]:
    """All those of a plain kernel."""
    top = Scalars(kernel.text.encode(), kernel.interface.top)
    found = []
    for array, size in _sizes(top).items():
        group = top.types.get(array, "")
        if group not in kernel.groups:
            continue
        terms = [use for use in top.uses[array] if _is_simple(element_sum(use))]
        for loop in top.outermost_loops(array, terms):
            indices = [index_of(child(each, "left")) for each in _updates(top, array, loop)]
            loaded = _loaded_variables(loop)
            if any(_is_loaded(index, loaded) for index in indices):
                nest = [*around(loop, LOOPS), *(n for n in within(loop) if n.type in LOOPS)]
                numbers = frozenset(map(top.loops.index, nest))
                count = _count(indices, loop) or size
                found.append(ScatterLoop(array, group, top.loops.index(loop), numbers, size, count))
    return found


def with_ledgers(source: bytes, name: str, types: Mapping[ScatterLoop, ScatterTypes]) -> bytes:
    """The kernel, with an accumulator and a ledger of the given types for each of some loops."""
    if not types:
        return source
    top = Scalars(source, name)
    arrays = dict.fromkeys(each.array for each in types)
    tiny_counts = {array: top.new_name(f"{array}_tiny_terms") for array in arrays}
    declared = ", ".join(f"{counter} = 0" for counter in tiny_counts.values())
    openings, closings, edits = [top.at_start(f"uint64_t {declared};")], [], []
    for number in sorted({each.loop for each in types}):
        block = _LedgerBlock(top)
        for each in (each for each in types if each.loop == number):
            edits += block.take(each, types[each], tiny_counts[each.array])
        statement = with_labels(top.loops[number])
        new_line = top.new_line(statement)
        opening = "{ " + new_line.join([*block.opening(), ""])
        closing = new_line.join(["", *block.closing()]) + " }"
        openings.append(SourceEdit.at(statement.start_byte, opening))
        closings.append(SourceEdit.at(statement.end_byte, closing))
    # Blocks that end at one place close from the inside, and before anything that starts there.
    return top.edited([*reversed(closings), *openings, *edits])


class _LedgerBlock:
    """The statements around one loop. Arrays of one length share their sweeps."""

    def __init__(self, top: Scalars) -> None:
        self._top = top
        self._index = top.new_name("element")
        self._declarations: list[str] = []
        self._by_count: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        """Each accumulator's name, with the first two arguments of its methods."""

    def take(self, scatter: ScatterLoop, types: ScatterTypes, tiny_count: str) -> list[SourceEdit]:
        """Add an array, and return the edits inside the loop. `tiny_count` lasts the whole call."""
        top, array = self._top, scatter.array
        accumulator, ledger = top.new_name(f"{array}_sum"), top.new_name(f"{array}_ledger")
        self._declarations += [
            f"static {types.entry} {ledger}[{scatter.size}];",
            f"{types.accumulator} {accumulator}({tiny_count});",
        ]
        if scatter.count != scatter.size:
            self._declarations += [f"a3d::require({scatter.count} <= {scatter.size}, a3d::INDEX);"]
        self._by_count[scatter.count].append((accumulator, f"{array}, {ledger}"))

        edits = []
        for update in _updates(top, array, top.loops[scatter.loop]):
            method = "add" if child(update, "operator").type == "+=" else "subtract"
            index, term = index_of(child(update, "left")), child(update, "right")
            call = f"{method}({array}, {ledger}, {cpp.text_of(index)}, {cpp.text_of(term)})"
            edits.append(SourceEdit(*update.byte_range, f"{accumulator}.{call}"))
        return edits

    def opening(self) -> list[str]:
        """The lines before the loop."""
        return [*dict.fromkeys(self._declarations), *self._sweeps("open")]

    def closing(self) -> list[str]:
        """The lines after it."""
        names = [name for members in self._by_count.values() for name, _ in members]
        return [*self._sweeps("close"), *(f"{name}.settle();" for name in names)]

    def _sweeps(self, method: str) -> Iterator[str]:
        index = self._index
        for count, members in self._by_count.items():
            yield f"{self._top.new_name(f'{method.upper()}_LEDGER')}:"
            yield f"for (int {index} = 0; {index} < {count}; {index}++) {{"
            yield from (f"  {name}.{method}({arrays}, {index});" for name, arrays in members)
            yield "}"


def _sizes(top: Scalars) -> dict[str, str]:
    """The size of each array with one dimension, and one size in all its declarations."""
    sizes = defaultdict(set)
    for node in [*(n for each in top.parameters for n in within(each)), *top.nodes]:
        if node.type == "array_declarator":
            size = cpp.text_of(node.child_by_field_name("size"))
            is_flat = child(node, "declarator").type == "identifier"
            sizes[declared_name(node)].add(size if is_flat else "")
    return {name: found.pop() for name, found in sizes.items() if len(found) == 1 and all(found)}


def _is_simple(update: Node | None) -> bool:
    """As arguments of a call, the two sides are evaluated in no fixed order."""
    return bool(update and not any(map(has_effects, update.children)))


def _updates(top: Scalars, array: str, loop: Node) -> list[Node]:
    updates = (element_sum(use) for use in top.uses[array] if loop in around(use, LOOPS))
    return [each for each in updates if each]


def _definitions(loop: Node) -> Iterator[tuple[str, Node]]:
    """Each variable that a loop declares or changes, with the text that does so."""
    for node in within(loop):
        if node.type == "declaration":
            for declarator in node.children_by_field_name("declarator"):
                yield declared_name(declarator), declarator
        elif node.type == "assignment_expression":
            yield cpp.text_of(child(node, "left")), node
        elif node.type == "update_expression":
            yield cpp.text_of(child(node, "argument")), node


def _loaded_variables(loop: Node) -> set[str]:
    """Those that a loop computes from data."""
    definitions = list(_definitions(loop))
    loaded: set[str] = set()
    while more := {name for name, text in definitions if _is_loaded(text, loaded)} - loaded:
        loaded |= more
    return loaded


def _is_loaded(expression: Node, loaded: set[str]) -> bool:
    """Whether an expression depends on an array's elements, on a real, or on some variables."""
    for node in within(expression):
        if node.type == "subscript_expression":
            if not cpp.text_of(child(node, "argument")).endswith(_ROW_POINTERS):
                return True
        elif node.type == "identifier" and cpp.text_of(node) in {"to_int", *loaded}:
            return True
    return False


def _count(indices: list[Node], loop: Node) -> str:
    """The variable that all indices are checked against, as in `at(i, count)`, if it is invariant."""
    counts = set()
    for index in indices:
        function = cpp.text_of(index.child_by_field_name("function"))
        if function not in ("at", "a3d::at"):
            return ""
        counts.add(cpp.text_of(operands(child(index, "arguments"))[-1]))
    count, *others = counts
    is_changed = any(name == count for name, _ in _definitions(loop))
    return count if count.isidentifier() and not others and not is_changed else ""
