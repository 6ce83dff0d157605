"""A guard on the number of terms that one call adds up.

A fixed-point sum adds exactly, but the application's rounds at every trip, so the two drift apart.
Where the error analysis needs a limit on the trips, each loop that may accumulate counts its own:

                                        uint64_t trips = 0;
    for (...) { sum += x[i]; }    ->    for (...) { trips++;  sum += x[i]; }
                                        require(trips <= LIMIT, PRECISION);

No loop reads its counter, which therefore stays a reduction that the engine may regroup. Each depth
of nesting has its own, since an outer loop's increment would keep inner loops from being fused.
"""

import re

from tree_sitter import Node

from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.source import (
    ACCUMULATING,
    LOOPS,
    TopFunction,
    around,
    child,
    label_of,
    starting_with,
)

_HIDDEN_CODE = re.compile(r'#\s*define|#\s*include\s*"(?!a3d_)')


def can_count_trips(kernel: PreparedKernel) -> bool:
    """Whether a statement that accumulates runs at most once in a trip of the loop around it.

    That holds for all that a3d writes. An edited kernel may have helpers, macros or any jump.
    """
    if _HIDDEN_CODE.search(kernel.text):
        return False
    top = TopFunction(kernel.text.encode(), kernel.interface.top)
    nodes = top.nodes
    if top.body.has_error or any(node.type == "lambda_expression" for node in nodes):
        return False
    if len(_accumulations(top)) < sum(map(kernel.text.count, ACCUMULATING)):
        return False
    labels = {label_of(node): node for node in nodes if node.type == "labeled_statement"}
    jumps = [(node, labels.get(label_of(node))) for node in nodes if node.type == "goto_statement"]
    for node in nodes:
        if node.type == "case_statement":
            jumps.append((next(around(node, {"switch_statement"})), node))
    return all(target and _is_structured(jump, target) for jump, target in jumps)


def with_trip_counter(source: bytes, name: str, most_trips: int) -> bytes:
    """A kernel that raises the status unless its sums have had at most so many terms in all."""
    top = TopFunction(source, name)
    accumulations = _accumulations(top)
    nests = [list(around(node, LOOPS)) for node in accumulations]
    depths = {nest[0]: len(nest) for nest in nests if nest}
    counters = {depth: top.new_name(f"trips_{depth}") for depth in sorted(set(depths.values()))}
    if not counters:
        return source

    # Half is left for the statements outside any loop, and for the last test of a loop's condition.
    limit = most_trips // (2 * len(accumulations))
    check = f"a3d::require({' + '.join(counters.values())} <= {limit}, a3d::PRECISION);"
    declared = ", ".join(f"{counter} = 0" for counter in counters.values())
    reason = "// The application's rounding of its sums is allowed for up to a limit on these."
    edits = [top.at_start(f"uint64_t {declared};  {reason}")]
    for node in top.nodes:
        if node in depths:
            edits += starting_with(child(node, "body"), f"{counters[depths[node]]}++;")
    return top.edited([*edits, *top.at_exits(check)])


def _accumulations(top: TopFunction) -> list[Node]:
    """Those on integers are among them, since the text does not show a target's type."""
    return [node for node in top.nodes if node.type in ACCUMULATING]


def _is_structured(jump: Node, target: Node) -> bool:
    """Whether a jump leads forwards, and into no loop."""
    enters_loop = set(around(target, LOOPS)) - set(around(jump, LOOPS))
    return jump.start_byte < target.start_byte and not enters_loop
