"""Control-flow simplification, as in LLVM's SimplifyCFG, which also turns dead ends into guards.

A path that cannot reach the return is left to the original code. Its branch becomes a `require`,
unreachable blocks go, and a block is merged with its only predecessor.

    entry: br c, fail, work              entry: ok = xor c, true
    fail:  unsupported 3          ->            require ok, 3
    work:  store x, p                           store x, p
           ret                                  ret
"""

from a3d.compiler.graphs import predecessors, reachable
from a3d.extraction.closure.guards import refusal, to_blame
from a3d.extraction.ir.body import Body
from a3d.extraction.ir.builder import BodyBuilder
from a3d.extraction.ir.opcodes import Opcode
from a3d.llvm.model import Constant
from a3d.llvm.types import I1, VOID


def simplify_cfg(body: Body) -> None:
    """Afterwards every block lies on a path to the return. Raises a refusal if there is none."""
    _guard_dead_ends(body)
    _drop_unreachable(body)
    _merge_blocks(body)


def _guard_dead_ends(body: Body) -> None:
    edges = body.edges()
    failing: dict[str, int] = {}
    for label, ops in body.blocks.items():
        for op in ops:
            if op.kind is Opcode.UNSUPPORTED:
                failing.setdefault(label, op.number)
    returns = [label for label, ops in body.blocks.items() if ops[-1].kind is Opcode.RET]
    returning = set(reachable(returns, edges, barred=failing, backwards=True))

    def guard_of(dead_end: str) -> int:
        if blamed := to_blame(dead_end, failing, edges, returns):
            return failing[blamed]
        return body.guard(body.blocks[dead_end][-1].place, "a loop that never ends")

    entry = next(iter(edges))
    if entry not in returning:
        raise refusal(body.guards[guard_of(entry)])
    for label, targets in edges.items():
        if label not in returning or returning.issuperset(targets):
            continue
        branch = body.blocks[label].pop()
        to = BodyBuilder(body, body.blocks[label], branch.place)
        condition = branch.args[0]
        onwards, dead_end = targets
        if dead_end in returning:
            onwards, dead_end = dead_end, onwards
            condition = to.binary(Opcode.XOR, condition, Constant(I1, 1))
        to.add(Opcode.REQUIRE, VOID, condition, number=guard_of(dead_end))
        to.branch([onwards])


def _drop_unreachable(body: Body) -> None:
    body.sort_blocks()
    for label, sources in predecessors(body.edges()).items():
        for phi in body.phis(label):
            incoming = dict(zip(phi.labels, phi.args, strict=True))
            phi.labels = list(sources)
            phi.args = [incoming[source] for source in sources]


def _merge_blocks(body: Body) -> None:
    sources = predecessors(body.edges())
    for label, ops in list(body.blocks.items()):
        while label in body.blocks and len(ops[-1].labels) == 1:
            following = ops[-1].labels[0]
            if len(sources[following]) > 1 or body.blocks[following][0].kind is Opcode.PHI:
                break
            ops[-1:] = body.blocks.pop(following)
            body.relabel(ops[-1].labels, following, label)
