"""The real scalars in a kernel's text, and the loops for which an object can take the place of one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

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


class StandIn(NamedTuple):
    """An object that is made from a variable before a loop, and stored to it afterwards."""

    loop: Node
    variable: str
    type: str
    name: str
    afterwards: str = ""
    """A statement that follows the store."""


def is_plain(kernel: PreparedKernel) -> bool:
    """Whether a kernel's text shows every use and every jump. An edited one may hide some."""
    if not kernel.groups or not can_count_trips(kernel):
        return False
    top = TopFunction(kernel.text.encode(), kernel.interface.top)
    return not any(node.type in _ALIASING for node in top.nodes)


class Scalars(TopFunction):
    """A plain kernel's top function."""

    def __init__(self, source: bytes, name: str) -> None:
        super().__init__(source, name)
        self.loops = [node for node in self.nodes if node.type in LOOPS]
        self.uses: defaultdict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            if node.type == "identifier":
                self.uses[cpp.text_of(node)].append(node)
        self.types = self._declared_types()
        """The type of each variable, or of its elements. A name that has several is left out."""
        self._jumps = [
            node for node in self.nodes if node.type in ("goto_statement", "return_statement")
        ]

    def outermost_loops(self, variable: str, updates: Sequence[Node]) -> list[Node]:
        """The largest loops that hold some of these uses of a variable, and none of its others."""
        # The declaration is among the others, so such a loop never holds that either.
        others = set(self.uses[variable]) - set(updates)
        reading = {loop for use in others for loop in around(use, LOOPS)}
        found = []
        for update in updates:
            free = [loop for loop in around(update, LOOPS) if loop not in reading]
            found += [loop for loop in free if self._is_closed(loop)][-1:]
        return list(dict.fromkeys(found))

    def with_stand_ins(self, stand_ins: Iterable[StandIn], edits: Iterable[SourceEdit]) -> bytes:
        """The whole file, with a block around each of their loops, and other edits inside those."""
        openings, closings = [], []
        for each in sorted(stand_ins, key=lambda each: each.loop.start_byte):
            statement = with_labels(each.loop)
            new_line = self.new_line(statement)
            opening = f"{{ {each.type} {each.name}({each.variable});{new_line}"
            store = f"{each.name}.store({each.variable}); {each.afterwards}".rstrip()
            closing = f"{new_line}{store} }}"
            openings.append(SourceEdit.at(statement.start_byte, opening))
            closings.append(SourceEdit.at(statement.end_byte, closing))
        # Blocks that end at one place close from the inside, and before anything that starts there.
        return self.edited([*reversed(closings), *openings, *edits])

    def new_line(self, statement: Node) -> str:
        """A line break, and the indentation of the line on which a statement starts."""
        line = self.source[: statement.start_byte].rpartition(b"\n")[2]
        return "\n" + " " * (len(line) - len(line.lstrip()))

    def _declared_types(self) -> dict[str, str]:
        types = defaultdict(set)
        for node in [*self.parameters, *self.nodes]:
            if node.type in _DECLARATIONS:
                for declarator in node.children_by_field_name("declarator"):
                    types[declared_name(declarator)].add(cpp.text_of(child(node, "type")))
        return {name: found.pop() for name, found in types.items() if len(found) == 1}

    def _is_closed(self, loop: Node) -> bool:
        """Whether statements before and after a loop would run whenever it does."""
        statement = with_labels(loop)
        before = statement.prev_named_sibling
        if before and before.type == "preproc_call":  # A pragma must stay next to its loop.
            return False
        inside = set(within(statement))
        labels = {label_of(node) for node in inside if node.type == "labeled_statement"}
        for jump in self._jumps:
            if jump.type == "goto_statement" and (jump in inside) != (label_of(jump) in labels):
                return False
            if jump.type == "return_statement" and jump in inside and not ends_failed_call(jump):
                return False
        return True


def within(node: Node) -> Iterator[Node]:
    """A node and all that it holds."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.children


def has_effects(expression: Node) -> bool:
    """Whether an expression changes a variable."""
    changes = ("assignment_expression", "update_expression")
    return any(node.type in changes for node in within(expression))


def assignment(statement: Node, operators: Sequence[str]) -> tuple[Node, Node] | None:
    """The two sides, if a statement only assigns to a name, with one of some operators."""
    if statement.type != "expression_statement" or not statement.named_children:
        return None
    expression = statement.named_children[0]
    if expression.type != "assignment_expression":
        return None
    target = child(expression, "left")
    if target.type != "identifier" or child(expression, "operator").type not in operators:
        return None
    return target, child(expression, "right")


def element_sum(use: Node) -> Node | None:
    """The `+=` or `-=`, if a use of an array is the target of a statement `array[i] += term;`."""
    element = use.parent
    if not element or element.type != "subscript_expression" or child(element, "argument") != use:
        return None
    update = element.parent
    if not update or update.type != "assignment_expression" or child(update, "left") != element:
        return None
    is_statement = update.parent and update.parent.type == "expression_statement"
    return update if is_statement and child(update, "operator").type in ACCUMULATING else None


def index_of(element: Node) -> Node:
    """What stands between the brackets of `array[...]`."""
    return operands(child(element, "indices"))[-1]


def operands(node: Node) -> list[Node]:
    """The named parts of a node, without its comments."""
    return [each for each in node.named_children if each.type != "comment"]


def declared_name(declarator: Node) -> str:
    """The identifier within a declarator."""
    while declarator.named_children:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[0]
    return cpp.text_of(declarator)


def with_labels(statement: Node) -> Node:
    """A statement with the labels before it."""
    while statement.parent and statement.parent.type == "labeled_statement":
        statement = statement.parent
    return statement
