"""The text of a kernel's top function, to which some guards add statements."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from a3d.support import cpp
from a3d.support.errors import A3dError

LOOPS = {"for_statement", "for_range_loop", "while_statement", "do_statement"}
ACCUMULATING = ("+=", "-=")


class SourceEdit(NamedTuple):
    """New text in place of a range of bytes, which may be empty."""

    start: int
    end: int
    text: str

    @classmethod
    def at(cls, place: int, text: str) -> "SourceEdit":
        """An insertion."""
        return cls(place, place, text)


class TopFunction:
    """One function of a source file."""

    def __init__(self, source: bytes, name: str) -> None:
        self.source = source
        self._words = set(re.findall(r"\w+", source.decode(errors="replace")))
        nodes = list(cpp.nodes(source))
        for node in nodes:
            if node.type != "function_definition":
                continue
            declarator = child(node, "declarator")
            if cpp.text_of(declarator.child_by_field_name("declarator")) == name:
                listed = child(declarator, "parameters").named_children
                self.parameters = [each for each in listed if each.type == "parameter_declaration"]
                self.body = child(node, "body")
                break
        else:
            raise A3dError(f"the kernel does not define `void {name}(...)`")
        start, end = self.body.byte_range
        self.nodes = [node for node in nodes if start < node.start_byte < end]
        """All that its body holds, in the order of the text."""

    def new_name(self, wanted: str) -> str:
        """An identifier that the file does not have."""
        while wanted in self._words:
            wanted += "_"
        self._words.add(wanted)
        return wanted

    def at_start(self, statement: str) -> SourceEdit:
        """The edit that makes a statement the body's first."""
        return SourceEdit.at(self.body.start_byte + 1, f"\n  {statement}")

    def at_exits(self, statement: str) -> list[SourceEdit]:
        """The edits that run a statement last, in every call that has not failed."""
        edits = []
        for node in self.nodes:
            if node.type == "return_statement" and not ends_failed_call(node):
                edits += starting_with(node, statement)
        return [*edits, SourceEdit.at(self.body.end_byte - 1, f"  {statement}\n")]

    def edited(self, edits: Iterable[SourceEdit]) -> bytes:
        """The whole file after some edits. Of two at one place, the earlier comes first."""
        pieces, done = [], 0
        for edit in sorted(edits, key=lambda edit: edit.start):
            pieces += [self.source[done : edit.start], edit.text.encode()]
            done = edit.end
        return b"".join([*pieces, self.source[done:]])


def starting_with(statement: Node, first: str) -> list[SourceEdit]:
    """The edits that put another statement at the start of one, in a block if it is none."""
    if statement.type == "compound_statement":
        return [SourceEdit.at(statement.start_byte + 1, f" {first}")]
    return [
        SourceEdit.at(statement.start_byte, f"{{ {first} "),
        SourceEdit.at(statement.end_byte, " }"),
    ]


def child(node: Node, field: str) -> Node:
    """A part that every node of its kind has."""
    found = node.child_by_field_name(field)
    assert found, f"a {node.type} has a {field}"
    return found


def around(node: Node, kinds: set[str]) -> Iterator[Node]:
    """The statements of some kinds that hold a node, the innermost first."""
    outer = node.parent
    while outer:
        if outer.type in kinds:
            yield outer
        outer = outer.parent


def label_of(node: Node) -> str:
    """The label of a labelled statement, or that which a `goto` names."""
    return cpp.text_of(node.child_by_field_name("label"))


def ends_failed_call(statement: Node) -> bool:
    """Whether a `return` follows `a3d::fail`, so that nothing which the call computed is used."""
    before = statement.prev_named_sibling
    while before and before.type == "comment":
        before = before.prev_named_sibling
    in_block = statement.parent is not None and statement.parent.type == "compound_statement"
    return in_block and cpp.text_of(before).startswith("a3d::fail(")
