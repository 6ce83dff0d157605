"""Loop-invariant code motion (LICM).

    for (j...)                          t = n * i;  u = x[i];
      y[n * i + j] = x[i];      ->      for (j...) y[t + j] = u;

Afterwards what every iteration would compute or load alike is done once, in the loop's preheader.
No operation can trap, so even conditional code may move.
"""

from collections.abc import Collection

from a3d.hls.analysis.dependence import written_arrays
from a3d.hls.directives import Directives
from a3d.hls.ir.edit import add_preheaders, preheader
from a3d.hls.ir.model import EFFECTS, Kernel
from a3d.hls.passes.simplify import simplify


def run(kernel: Kernel, directives: Directives) -> None:
    """Hoist out of every loop."""
    hoist_invariants(kernel, always=directives.pipelined)


def hoist_invariants(kernel: Kernel, always: Collection[str]) -> None:
    """Code that runs no more often than its loop is entered stays, except in the loops `always`.

    A pipeline would run such code in every iteration.
    """
    for loop in reversed(add_preheaders(kernel).loops):  # inner loops first
        before = preheader(loop)
        varying = loop.definitions()
        written = written_arrays(loop.operations())
        for block in loop.blocks:
            if block.count <= before.count and loop.header.label not in always:
                continue
            for node in block.ops:
                movable = node.op not in EFFECTS and node.array not in written
                if movable and not node.array.volatile and varying.isdisjoint(node.args):
                    varying.remove(node)
                    before.ops.append(node)
            block.ops = [node for node in block.ops if node in varying]
    simplify(kernel)
