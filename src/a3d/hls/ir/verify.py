"""The IR's verifier: the rules that well-formed IR obeys."""

from a3d.hls.ir.cfg import ControlFlowGraph
from a3d.hls.ir.model import COMPARISONS, DIVISIONS, SHIFTS, Block, Kernel, Node

_UNIFORM = (
    DIVISIONS
    | {"add", "sub", "mul", "and", "or", "xor", "isqrt"}
    | {"fadd", "fmul", "fma", "fdiv", "fsqrt"}
)
"""Their operands are all as wide as their result."""


def problems(kernel: Kernel) -> list[str]:
    """Uses that no definition dominates, widths that disagree and loops without a name."""
    cfg = ControlFlowGraph(kernel)
    found = []
    home: dict[Node, Block] = {}

    def use(node: Node, block: Block) -> None:
        if node.op in ("const", "input"):
            return
        if node not in home or not cfg.dominates(home[node], block):
            found.append(f"{block.name} uses {node} where it is not defined")

    for block in kernel.blocks:
        home.update(dict.fromkeys(block.params, block))
        for node in block.ops:
            for arg in node.args:
                use(arg, block)
            if not _widths_agree(node):
                found.append(f"{node} in {block.name} has operands {node.args}")
            home[node] = block
        for edge in block.exits:
            for arg in (edge.condition, *edge.args):
                use(arg, block)
            if edge.target:
                wanted = [param.width for param in edge.target.params]
            else:
                wanted = [scalar.bits for scalar in kernel.outputs]
            if edge.condition.width != 1 or [arg.width for arg in edge.args] != wanted:
                found.append(f"an exit of {block.name} passes {edge.args}")
    for loop in cfg.loops:
        if not loop.header.label:
            found.append(f"the loop at {loop.header.name} has no label")
    return found


def _widths_agree(node: Node) -> bool:
    widths = [arg.width for arg in node.args]
    array = node.array
    if node.op in _UNIFORM:
        return set(widths) == {node.width}
    if node.op in COMPARISONS:
        return widths[0] == widths[1] and node.width == 1
    if node.op in SHIFTS:
        return widths[0] == node.width
    match node.op:
        case "select":
            return widths == [1, node.width, node.width]
        case "trunc":
            return widths[0] > node.width
        case "zext" | "sext":
            return widths[0] < node.width
        case "load":
            return [*widths, node.width] == [array.index_bits, 1, array.bits]
        case "store":
            return widths == [array.index_bits, 1, array.bits]
    return True
