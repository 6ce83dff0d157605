"""Reduction reassociation: a total that an iteration updates several times is updated once.

    s1 = s + a                       t = c ? a + b : a
    s2 = c ? s1 + b : s1      ->     s1 = s + a
                                     s2 = s + t

Afterwards a pipeline gathers an iteration's terms by themselves, so the recurrence through the
total holds one operator. Tree-height reduction cannot do that where a partial total has a second
reader, as in an unrolled loop of unknown length.
"""

from a3d.hls.analysis.reductions import ReductionKind, kind_of
from a3d.hls.directives import Directives
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.edit import become, restart
from a3d.hls.ir.model import Block, Kernel, Node
from a3d.hls.passes.simplify import simplify


def run(kernel: Kernel, directives: Directives) -> None:
    """Regroup the reductions of the pipelines, which are single blocks by now."""
    pipelined = directives.pipelined
    changed = False
    for block in kernel.blocks:
        backs = [edge for edge in block.exits if edge.target is block]
        if block.label in pipelined and len(backs) == 1:
            for total, following in zip(block.params, backs[0].args, strict=True):
                if found := _updates(block, total, following):
                    _regroup(block, total, *found)
                    changed = True
    if changed:
        simplify(kernel)


def _updates(
    block: Block, total: Node, following: Node
) -> tuple[ReductionKind, dict[Node, bool]] | None:
    """The operator and the partial totals, if it is applied twice in a row.

    True marks a partial total that is a choice between two others.
    """
    # Forwards: find the partial totals, and how many operators lie between each and the total.
    depends = {total}
    depth = {total: 0}
    choices = set()
    for node in block.ops:
        if depends.isdisjoint(node.args):
            continue
        depends.add(node)
        fed = [arg for arg in node.args[-2:] if arg in depends]
        if not fed or not all(arg in depth for arg in fed):
            continue
        if len(fed) == 1 and kind_of(node) and (node.op != "sub" or fed[0] is node.args[0]):
            depth[node] = depth[fed[0]] + 1
        elif len(fed) == 2 and node.op == "select" and node.args[0] not in depends:
            depth[node] = max(depth[arg] for arg in fed)
            choices.add(node)
    if depth.get(following, 0) < 2:
        return None
    # Backwards: keep those that lead to the next iteration's total.
    chain = {following}
    for node in reversed(block.ops):
        if node in chain:
            chain.update(arg for arg in node.args[-2:] if arg in depth)
    kind, *others = {kind_of(node) for node in chain - choices - {total}}
    if others or not kind:
        return None
    for node in block.ops:
        if node in choices and chain.issuperset(node.args[1:]):
            chain.add(node)
    return kind, {node: node in choices for node in chain - {total}}


def _regroup(block: Block, total: Node, kind: ReductionKind, partials: dict[Node, bool]) -> None:
    """Make each partial total `total op gathered`, where `gathered` does not depend on it."""
    build = Builder(block)
    gathered = {total: kind.neutral(total.width)}
    for node in restart(block):
        if node in partials:
            build.line = node.line
            a, b = node.args[-2:]
            if partials[node]:
                gathered[node] = build.select(node.args[0], gathered[a], gathered[b])
            elif node.op == "sub":
                gathered[node] = build.binary("sub", gathered[a], b)
            else:
                earlier, term = (a, b) if a in gathered else (b, a)
                if earlier is total:
                    gathered[node] = term
                else:
                    gathered[node] = kind.apply(build, gathered[earlier], term)
            become(node, kind.apply(build, total, gathered[node]))
        block.ops.append(node)
