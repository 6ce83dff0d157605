"""Records the affine form of each access's index, for dependence and bank analysis.

    load a[4 * i + 1]    ->    the same, with base {4 i}, offset 1, stride 4, low bits 01

Later passes narrow the index arithmetic and take it apart, so this is noted while it is still plain
to see. Afterwards every load and store has an `address`, and no pass may move one to another loop
without clearing its stride.
"""

from a3d.hls.analysis.affine import Affine
from a3d.hls.directives import Directives
from a3d.hls.ir.cfg import ControlFlowGraph
from a3d.hls.ir.model import ACCESSES, IndexFacts, Kernel


def run(kernel: Kernel, directives: Directives) -> None:
    """Give every load and store its `address`."""
    cfg = ControlFlowGraph(kernel)
    affine = Affine(kernel)
    inside = {loop: loop.definitions() for loop in cfg.loops}
    for block in kernel.blocks:
        loop = cfg.loop_of.get(block)
        for node in block.ops:
            if node.op in ACCESSES:
                stride = affine.stride(node, loop, inside[loop]) if loop else None
                base, offset = affine.index(node)
                low = affine.low[node.args[0]]
                once = loop is not None and loop.header.label in directives.parallel
                node.address = IndexFacts(base, offset, stride, low.bits, low.value, once)
