"""Two-entry phi folding: a branch around a little arithmetic becomes selects.

    if (x > best) { best = x; at = i; }    ->    c = x > best;  best = c ? x : best;  at = c ? i : at

Unlike `if_conversion.py` it moves no access and no check, so it can run before dependence analysis.
A recurrence is then plain data flow.
"""

from a3d.hls.directives import Directives
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import ControlFlowGraph
from a3d.hls.ir.model import ACCESSES, DIVISIONS, EFFECTS, TRUE, Block, Exit, Kernel
from a3d.hls.passes.simplify import simplify

_MOST_OPERATIONS = 12
_STAYS = ACCESSES | EFFECTS | DIVISIONS | {"fdiv", "fsqrt", "isqrt"}


def run(kernel: Kernel, directives: Directives) -> None:
    """Fold until none is left."""
    while True:
        cfg = ControlFlowGraph(kernel)
        folded = [block for block in kernel.blocks if _fold(block, cfg)]
        if not folded:
            return
        simplify(kernel)


def _fold(block: Block, cfg: ControlFlowGraph) -> bool:
    if len(block.exits) != 2:
        return False
    arms = [_arm(edge, cfg) for edge in block.exits]
    first, second = (
        arm.exits[0] if arm else edge for arm, edge in zip(arms, block.exits, strict=True)
    )
    if first.target is not second.target:
        return False
    block.ops += [node for arm in arms if arm for node in arm.ops]
    build, condition = Builder(block), block.exits[0].condition
    args = [build.select(condition, a, b) for a, b in zip(first.args, second.args, strict=True)]
    block.exits = [Exit(TRUE, first.target, args, block.count)]
    return True


def _arm(edge: Exit, cfg: ControlFlowGraph) -> Block | None:
    """The block that an exit leads to, if nothing else does and it may run when it is not wanted."""
    arm = edge.target
    if not arm or arm.params or len(cfg.incoming[arm]) > 1 or len(arm.exits) > 1:
        return None
    is_cheap = len(arm.ops) <= _MOST_OPERATIONS and not any(node.op in _STAYS for node in arm.ops)
    return arm if is_cheap else None
