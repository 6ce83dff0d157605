"""Gives every sum of doubles the one spelling that the later steps know. No bit changes.

s = a * b + s;        ->    s += a * b;
s = s + a - b;        ->    s += a; s -= b;
s = a - b + s + c;    ->    s += a - b; s += c;
"""

from collections.abc import Mapping

from tree_sitter import Node

from a3d.abi.interface import Native
from a3d.numerics.source import SourceEdit, child
from a3d.numerics.sums.scalars import Scalars, assignment, has_effects, within
from a3d.support import cpp


def with_compound_assignments(source: bytes, name: str, groups: Mapping[str, Native]) -> bytes:
    """The text of a plain kernel, with `+=` and `-=` wherever a scalar is only added to."""
    top = Scalars(source, name)
    edits = []
    for statement in top.nodes:
        sides = assignment(statement, ["="])
        if not sides:
            continue
        variable, value = cpp.text_of(sides[0]), sides[1]
        # A `float` would be rounded between terms that the application adds as doubles.
        if groups.get(top.types.get(variable, "")) != "float64" or has_effects(value):
            continue
        if len(set(within(value)).intersection(top.uses[variable])) != 1:
            continue
        if terms := _terms(value, variable):
            text = " ".join(f"{variable} {sign}= {cpp.text_of(term)};" for sign, term in terms)
            in_block = statement.parent and statement.parent.type == "compound_statement"
            edits.append(SourceEdit(*statement.byte_range, text if in_block else f"{{ {text} }}"))
    return top.edited(edits)


def _terms(value: Node, variable: str) -> list[tuple[str, Node]]:
    """What an expression adds to a variable, in order and with signs. Nothing if it does more."""
    terms: list[tuple[str, Node]] = []
    while value.type == "binary_expression":
        left, right = child(value, "left"), child(value, "right")
        sign = child(value, "operator").type
        if sign not in ("+", "-"):
            return []
        if cpp.text_of(right) == variable:
            return [(sign, left), *terms] if sign == "+" else []
        value, terms = left, [(sign, right), *terms]
    return terms if cpp.text_of(value) == variable else []
