"""The construct check: what may no longer be in a kernel's text after each phase."""

import re
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from a3d import cpp
from a3d.errors import CheckFailed
from a3d.numerics.headers import MATH_FUNCTIONS
from a3d.prepare.literals import bare_literals
from a3d.prepare.source import Phase

_CAST = r"\w+_t|int|unsigned|bool|float|double|a3d::to_int<\w+>"
_CHECKS = r"at|a3d::require"
_MEMORY = r"as<.*>|heap|stack<\d+>|release|require"
_NEVER = {"new_expression", "delete_expression", "throw_statement", "try_statement", "lambda_expression"}
_POINTERS = {"pointer_declarator", "abstract_pointer_declarator", "pointer_expression", "null"}
_LOOPS = {"for_statement", "while_statement", "do_statement"}


def check_constructs(source: Path, phase: Phase) -> None:
    """Fail at the first construct that this phase or an earlier one should have removed."""
    for node, problem in _problems(source.read_bytes(), phase):
        place = f"{source}:{node.start_point.row + 1}"
        raise CheckFailed(f"{place}: {problem} is left after the phase {phase.name.lower()}: {cpp.text_of(node)[:60]}")


def _problems(source: bytes, phase: Phase) -> Iterator[tuple[Node, str]]:
    math = f"{'a3d' if phase >= Phase.MATH else 'std'}::({'|'.join(MATH_FUNCTIONS)})"
    allowed = re.compile("|".join([_CAST, math, _CHECKS if phase >= Phase.STATIC_MEMORY else _MEMORY]))
    for node in cpp.nodes(source):
        if node.type in _NEVER:
            yield node, "a construct that cannot be synthesised"
        elif node.type == "call_expression":
            function = cpp.text_of(node.child_by_field_name("function"))
            if not allowed.fullmatch(function) and not re.fullmatch("__builtin_(inf|nan)f?", function):
                yield node, "a call"
        elif phase >= Phase.STATIC_MEMORY and node.type in _POINTERS:
            yield node, "a pointer"
        elif phase >= Phase.TYPES and node.type == "primitive_type" and node.text in (b"float", b"double"):
            yield node, "a real type without a typedef"
        elif phase >= Phase.LOOP_LABELS and node.type in _LOOPS and node.parent and node.parent.type != "labeled_statement":
            yield node, "a loop without a label"
    if phase >= Phase.TYPES:
        yield from ((node, "a literal without a type") for node in bare_literals(source))
