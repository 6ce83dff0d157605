"""Sliding windows: loads that an earlier iteration has already made."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from a3d.hls.facts.affine import Affine, Sum
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import Flow, Loop
from a3d.hls.ir.edit import add_preheaders, rewrite
from a3d.hls.ir.interval import as_signed
from a3d.hls.ir.model import TRUE, Array, Kernel, Node, const
from a3d.hls.passes.simplify import simplify
from a3d.hls.passes.variables import promote_variables

_MAX_GAP = 4
"""The most iterations between two neighbouring loads of a window. Each costs a register."""


def slide_windows(kernel: Kernel, pipelined: Collection[str]) -> None:
    """Afterwards a pipeline loads each element of a window once and shifts it through registers.

    That is done for arrays that the loop does not write, and that it would read more than twice per iteration.
    """
    flow, affine = add_preheaders(kernel), Affine(kernel)
    loops = [loop for loop in flow.loops if loop.header.label in pipelined and not loop.children]
    windows = [(loop, *window) for loop in loops for window in _windows(loop, flow, affine)]
    aliases: dict[Node, Node] = {}
    for loop, lead, index, stride, followers in windows:
        array = lead.array
        variables = [Array(array.name, "variable", 1, array.bits) for _ in range(max(followers.values()))]
        held = [Node("get", array.bits, array=variable) for variable in variables]
        shifts = [Node("set", 0, (value,), array=to) for value, to in zip([lead, *held], variables, strict=False)]
        home = next(block for block in loop.blocks if lead in block.ops)
        home.ops.append(shifts[0])
        loop.header.ops[:0] = [*held, *shifts[1:]]
        aliases.update({load: held[distance - 1] for load, distance in followers.items()})
        build = Builder(loop.entries[0][0])
        build.line, first = lead.line, _at_entry(build, loop, affine.terms(index), array.index_bits)
        for distance, variable in enumerate(variables, 1):
            place = build.binary("add", first, index.offset - distance * stride)
            earlier = build.emit("load", array.bits, place, TRUE, array=array)
            build.emit("set", 0, earlier, array=variable)
    if windows:
        rewrite(kernel, aliases=aliases)
        promote_variables(kernel)
    simplify(kernel)


def _windows(loop: Loop, flow: Flow, affine: Affine) -> Iterator[tuple[Node, Sum, int, dict[Node, int]]]:
    """A load that every iteration makes, its index and stride, and the loads that follow it by some iterations."""
    inside, written = loop.definitions(), {node.array for node in loop.operations() if node.op == "store"}
    loads = [node for node in loop.operations() if node.op == "load" and node.array not in written]
    always = (block for block in loop.blocks if all(flow.dominates(block, latch) for latch, _ in loop.latches))
    certain = {node for block in always for node in block.ops if node.op == "load" and node.args[1] is TRUE}
    rows: defaultdict[tuple[Array, object, int, int], list[tuple[int, Node]]] = defaultdict(list)
    for load in loads:
        if sum(other.array is load.array for other in loads) > 2 and (stride := affine.stride(load, loop, inside)):
            base, offset = affine.index(load)
            ahead, phase = divmod(as_signed(offset, load.array.index_bits), stride)
            rows[load.array, base, stride, phase].append((ahead, load))
    for (_, _, stride, _), row in rows.items():
        row.sort(key=lambda member: -member[0])
        while row:
            (front, lead), last, followers = row.pop(0), 0, {}
            while lead in certain and row and front > row[0][0] >= front - last - _MAX_GAP:
                ahead, load = row.pop(0)
                followers[load] = last = front - ahead
            if followers:
                yield lead, affine.index(lead), stride, followers


def _at_entry(build: Builder, loop: Loop, terms: list[tuple[Node, int]], bits: int) -> Node:
    """A sum of terms in the first iteration."""
    first = dict(zip(loop.header.params, loop.entries[0][1].args, strict=True))
    total = const(0, bits)
    for term, coefficient in terms:
        total = build.binary("add", total, build.binary("mul", build.resize(first.get(term, term), bits), coefficient))
    return total
