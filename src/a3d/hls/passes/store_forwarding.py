"""Store-to-load forwarding, redundant load elimination and dead store elimination.

    a[i] = x;
    y = a[i] + b[j];     ->     y = x + b[j];
    a[i] = y * b[j];            a[i] = y * b[j];    with b[j] loaded once

Each access that goes frees a RAM port for a cycle. Afterwards no load repeats a value that every
path has just seen, and no store is overwritten unread within its block.
"""

from a3d.hls.analysis.affine import Affine, Sum
from a3d.hls.analysis.dependence import written_arrays
from a3d.hls.directives import Directives
from a3d.hls.ir.cfg import ControlFlowGraph
from a3d.hls.ir.edit import rewrite
from a3d.hls.ir.model import ACCESSES, TRUE, Array, Block, Kernel, Node
from a3d.hls.passes.simplify import simplify

_Known = dict[tuple[Array, Sum], Node]
"""By element, the access that last gave or got its value."""


def run(kernel: Kernel, directives: Directives) -> None:
    """Remove redundant loads and stores."""
    forward_memory(kernel)


def forward_memory(kernel: Kernel) -> None:
    """The pass itself, for those that uncover more such accesses."""
    cfg = ControlFlowGraph(kernel)
    affine = Affine(kernel)
    aliases: dict[Node, Node] = {}
    at_end: dict[Block, _Known] = {}
    for block in kernel.blocks:
        known = at_end[block] = _at_start(block, cfg, at_end)
        unread: _Known = {}
        overwritten = set()
        for node in block.ops:
            if node.op not in ACCESSES or node.array.volatile:
                continue
            key = (node.array, affine.index(node))
            if node.op == "load" and key in known:
                earlier = known[key]
                aliases[node] = earlier if earlier.op == "load" else earlier.args[2]
                continue
            # A store may change what is known, and a load may read what was not yet read.
            _forget_aliases(known if node.op == "store" else unread, node, affine)
            if node.args[1] is TRUE:  # a guarded access may not happen
                known[key] = node
                if node.op == "store":
                    overwritten.add(unread.get(key))
                    unread[key] = node
        block.ops = [node for node in block.ops if node not in overwritten]
    if aliases:
        rewrite(kernel, aliases=aliases)
    simplify(kernel)


def _forget_aliases(table: _Known, access: Node, affine: Affine) -> None:
    for key, seen in list(table.items()):
        if seen.array is access.array and not affine.distinct(seen, access):
            del table[key]


def _at_start(block: Block, cfg: ControlFlowGraph, at_end: dict[Block, _Known]) -> _Known:
    """What all paths into a block know. A loop knows nothing of the arrays that it writes."""
    earlier = [at_end[source] for source, _ in cfg.incoming[block] if source in at_end]
    if not earlier:
        return {}
    loop = cfg.loop_of.get(block)
    written = written_arrays(loop.operations()) if loop and loop.header is block else set()
    return {
        key: node
        for key, node in earlier[0].items()
        if node.array not in written and all(other.get(key) is node for other in earlier)
    }
