"""Cuts C, C++ and CUDA along its syntax tree."""

from collections.abc import Iterator

from tree_sitter import Node

from a3d.cpp import nodes, text_of
from a3d.retrieval.chunks import ANYWHERE, Chunk, Line, cut

_SCOPES = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")
_OWN_SECTION = 3
"""A definition of fewer lines stays with what surrounds it."""


def _name(node: Node) -> str:
    """The name of the function or type that a node defines, or nothing."""
    if node.type == "template_declaration":
        node = node.named_children[-1]
    if node.type in _SCOPES and node.child_by_field_name("body"):
        return text_of(node.child_by_field_name("name"))
    if node.type != "function_definition":
        return ""
    while inner := node.child_by_field_name("declarator") or (
        node.named_children[-1] if node.type == "reference_declarator" else None
    ):
        node = inner
    return text_of(node)


def _is_licence(node: Node) -> bool:
    return node.type == "comment" and "copyright" in text_of(node).lower()


def _with_comments(parent: Node) -> Iterator[tuple[Node, int]]:
    """Each child but the comments, and the row where the comments that lead up to it begin."""
    start, reached = None, parent.start_point.row - (parent.parent is None)
    for child in parent.named_children:
        row = child.start_point.row
        if start is None or row > reached + 2:
            start = row
        if child.type != "comment" or _is_licence(child):
            yield child, row if child.type == "comment" else start
            start = None
        elif row == reached:  # It ends a line of code.
            start = None
        reached = child.end_point.row - (child.end_point.column == 0)


def chunks(text: str) -> Iterator[Chunk]:
    """One chunk for each function, with its leading comment. A long one is cut between its outermost statements."""
    lines = [Line(row + 1, each) for row, each in enumerate(text.split("\n"))]
    waiting = [(next(nodes(text.encode())), 0, "")]
    while waiting:
        parent, depth, scope = waiting.pop()
        for child, first in _with_comments(parent):
            last, inner = child.end_point.row, scope
            lines[first].cost = min(lines[first].cost, depth)
            if last - child.start_point.row + 1 >= _OWN_SECTION:
                name = "" if parent.type == "template_declaration" else " ".join(_name(child).split())[:200]
                if name or _is_licence(child):
                    inner = "::".join(filter(None, (scope, name)))
                    for line in lines[first : last + 1]:
                        line.section = (first + 1, inner)
                if depth < ANYWHERE:
                    waiting.append((child, depth + 1, inner))
    return cut(lines)
