"""What a loop may carry from one iteration to the next, besides inductions, and still run in parallel.

    reduction    total += f(i)                 integer terms, combined in any order
    tail         best = g(best, f(i))          any recurrence that nothing else in the loop needs
    copies       if (c) e = f(i); ... e ...    a variable that is only passed on or replaced

Each function follows one parameter through the loop, and gives nothing if it is not of its kind.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from a3d.hls.analysis.reductions import ReductionKind, Users, kind_of
from a3d.hls.ir.cfg import ControlFlowGraph, Loop
from a3d.hls.ir.model import ACCESSES, Exit, Node

_WIDEST_TERM = 64
"""A tail's inputs wait in arrays."""


@dataclass(frozen=True)
class Reduction:
    """A parameter that only has terms combined into it."""

    first: Node
    kind: ReductionKind
    partials: frozenset[Node]
    """The values that stand for the total so far, the parameter among them."""
    following: Node
    """The one of them that an iteration ends with."""


@dataclass(frozen=True)
class Tail:
    """The part of a loop that depends on some of its parameters. It has no branch and no access."""

    params: list[Node] = field(default_factory=list)
    operations: list[Node] = field(default_factory=list)
    inputs: list[Node] = field(default_factory=list)
    """What it needs from the rest of the iteration."""


def _inner_edges(loop: Loop) -> set[Exit]:
    return {edge for block in loop.blocks for edge in block.exits if edge.target in loop.blocks}


def _reached(
    loop: Loop, param: Node, users: Users, passes: Callable[[Node, Node], bool]
) -> set[Node]:
    """The values that a parameter flows into, along edges and through the operations that `passes` allows."""
    inside, edges = loop.definitions(), _inner_edges(loop)
    found = {param}
    worklist = [param]
    while worklist:
        value = worklist.pop()
        for user in users[value]:
            onward = []
            if isinstance(user, Node):
                onward = [user] if user in inside and passes(value, user) else []
            elif user in edges and user.target:
                pairs = zip(user.target.params, user.args, strict=True)
                onward = [each for each, arg in pairs if arg is value]
            worklist += [each for each in onward if each not in found]
            found.update(onward)
    return found


def reduction(loop: Loop, param: Node, cfg: ControlFlowGraph, users: Users) -> Reduction | None:
    """Every path through the loop's branches and inner loops must keep exactly one total."""
    partials = _reached(loop, param, users, lambda value, user: True)
    edges = _inner_edges(loop)
    if partials.intersection(loop.header.params) != {param}:
        return None
    kinds = set()
    for block in loop.blocks:
        if any(edge.condition in partials for edge in block.exits):
            return None
        for position, each in enumerate(block.params):
            passed = [edge.args[position] for _, edge in cfg.incoming[block] if edge in edges]
            if each in partials and not partials.issuperset(passed):
                return None
        for node in filter(partials.__contains__, block.ops):
            fed = [arg in partials for arg in node.args]
            if node.op == "select" and fed == [False, True, True] and not kind_of(node):
                continue
            subtracted = node.op == "sub" and fed[1]
            if not kind_of(node) or sum(fed) != 1 or subtracted:
                return None
            kinds.add(kind_of(node))
    kind = kinds.pop() if len(kinds) == 1 else None
    position = loop.header.params.index(param)
    first, following = loop.entries[0][1].args[position], loop.latches[0][1].args[position]
    return Reduction(first, kind, frozenset(partials), following) if kind else None


def copies(loop: Loop, param: Node, users: Users) -> set[Node] | None:
    """The values that may be the parameter's, if an iteration can end with it unchanged."""

    def is_copied(value: Node, user: Node) -> bool:
        return user.op == "select" and value in user.args[1:] and not kind_of(user)

    found = _reached(loop, param, users, is_copied)
    following = loop.latches[0][1].args[loop.header.params.index(param)]
    is_alone = found.intersection(loop.header.params) == {param}
    return found if is_alone and following in found else None


def tail(loop: Loop, params: list[Node], cfg: ControlFlowGraph) -> Tail | None:
    """The forward slice of some parameters, if the rest of the loop can run without it."""
    latch, back = loop.latches[0]
    depends = set(params)
    operations = []
    for block in loop.blocks:
        always_runs = cfg.loop_of[block] is loop and cfg.dominates(block, latch)
        for node in block.ops:
            if not depends.isdisjoint(node.args):
                if node.op in ACCESSES or not always_runs:
                    return None
                depends.add(node)
                operations.append(node)
        for edge in block.exits:
            passed = edge.args if edge.target in loop.blocks and edge is not back else []
            if not depends.isdisjoint([edge.condition, *passed]):
                return None
    pairs = zip(loop.header.params, back.args, strict=True)
    if any((param in params) != (following in depends) for param, following in pairs):
        return None
    others = loop.definitions() - depends
    inputs = list(dict.fromkeys(arg for node in operations for arg in node.args if arg in others))
    return (
        Tail(params, operations, inputs)
        if all(each.width <= _WIDEST_TERM for each in inputs)
        else None
    )
