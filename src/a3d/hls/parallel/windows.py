"""Stencil windows in a parallel loop: a core takes several neighbouring iterations at once.

    core c:  b[c] = a[c - 1] + a[c] + a[c + 1]    ->    load a[3c - 3] to a[3c + 1]: 5 words, not 9
                                                        store b[3c - 2] to b[3c]

A sliding window cannot serve there, since a core's next iteration is far from its last. This is
unrolling by that many, with the stores moved behind all loads. That is right for independent
iterations, even where they read and write one array, and lets `store_forwarding` merge the loads.

Window k ends with iteration k·length, so the first and the last may have copies that lie outside
the loop. Those load as the others do, and only their stores and checks are switched off.
"""

from collections.abc import Mapping
from dataclasses import replace

from a3d.hls.ir.builder import Builder
from a3d.hls.ir.model import Array, Node
from a3d.hls.parallel.loop_shape import CountedLoop, Serial


def require_plain_body(shape: CountedLoop, own: set[Array]) -> None:
    """Raise `Serial` unless stores may be moved so. `own` are the private and the summed arrays."""
    if len(shape.loop.blocks) > 1 or shape.reductions or shape.copies:
        raise Serial("it can only be unrolled if it has no branch, inner loop or total")
    written = set()
    for node in shape.loop.header.ops:
        if node.array in own or (node.op == "load" and node.array in written):
            raise Serial(
                f"it cannot be unrolled, since it may read what it wrote to {node.array.name}"
            )
        if node.op == "store":
            written.add(node.array)


def with_lead_in(build: Builder, count: Node, length: int) -> Node:
    """The number of positions at which a window may end and still hold one of `count` iterations."""
    if length == 1:
        return count
    return build.binary("add", build.resize(count, count.width + length.bit_length()), length - 1)


def predicate(build: Builder, node: Node, condition: Node) -> None:
    """Make a check or a store depend on one more condition. Other operations stay as they are."""
    if node.op in ("check", "store"):
        args = list(node.args)
        guard = 0 if node.op == "check" else 1
        args[guard] = build.binary("and", args[guard], condition)
        node.args = tuple(args)


def repeat_body(
    build: Builder,
    body: list[Node],
    shape: CountedLoop,
    last_values: Mapping[Node, Node],
    position: Node,
    count: Node,
    length: int,
) -> None:
    """Emit the window that ends at iteration `position`, whose inductions have `last_values`."""
    width = max(position.width, count.width) + 1
    stores: list[Node] = []
    for behind in reversed(range(length)):
        iteration = build.binary("sub", build.resize(position, width), behind)
        is_inside = build.compare("ult", iteration, build.resize(count, width))
        values = {}
        for param, induction in shape.inductions.items():
            distance = build.binary("mul", induction.step, behind)
            values[param] = build.binary("sub", last_values[param], distance)
        for node in body:
            args = tuple(values.get(arg, arg) for arg in node.args)
            # What was known of a value does not hold outside the loop, where a load may still matter.
            values[node] = replace(node, args=args, known=None)
            predicate(build, values[node], is_inside)
            (stores if node.op == "store" else build.block.ops).append(values[node])
    build.block.ops += stores
