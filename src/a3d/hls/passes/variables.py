"""SSA construction (mem2reg): variables become values and block parameters.

The front end reads and writes scalar ports as variables, and `scalar_replacement` makes one of each
element. The other passes see through values only.

    entry: set sum, 0; goto loop                 entry:      goto loop(0)
    loop:  a = get sum                    ->     loop(sum):  b = add sum, x
           b = add a, x                                      goto loop(b)
           set sum, b; goto loop

Every block gets a parameter for each live variable; `simplify` removes the needless ones.
"""

from collections.abc import Mapping

from a3d.compiler.liveness import VariableAccess, live_variables
from a3d.compiler.ssa import construct_ssa
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import sort_blocks
from a3d.hls.ir.edit import rewrite
from a3d.hls.ir.model import Array, Block, Kernel, Node, const


def promote_variables(kernel: Kernel) -> None:
    """Afterwards there is no `get` or `set`. A variable that was never set is zero."""
    sort_blocks(kernel)
    edges = {block: block.successors for block in kernel.blocks}
    accesses = {block: _accesses(block) for block in kernel.blocks}
    form = construct_ssa(
        edges,
        accesses,
        live_variables(edges, accesses),
        new_phi=lambda _, variable: Node("param", variable.bits, name=variable.name),
        unset=lambda variable: const(0, variable.bits),
        only_at_joins=False,
    )
    for block in kernel.blocks:
        block.params += [phi.result for phi in form.phis[block]]
        block.ops = [node for node in block.ops if node.op != "set"]
        for way in block.exits:
            if way.target:
                way.args = way.args + [phi.incoming[block] for phi in form.phis[way.target]]
    rewrite(kernel, aliases=form.reads)


def promote_accesses(kernel: Kernel, variables: Mapping[Node, Array]) -> None:
    """Make each of some loads and stores read or write its variable, and promote all variables."""

    def visit(build: Builder, node: Node, args: list[Node]) -> Node | None:
        if node not in variables:
            return None
        old = build.emit("get", node.array.bits, array=variables[node])
        if node.op == "load":
            return old
        _, guard, value = args
        return build.emit("set", 0, build.select(guard, value, old), array=variables[node])

    rewrite(kernel, visit)
    promote_variables(kernel)


def _accesses(block: Block) -> list[VariableAccess[Array, Node]]:
    accesses = []
    for node in block.ops:
        if node.op == "set":
            accesses.append(VariableAccess(node.array, node.args[0], writes=True))
        elif node.op == "get":
            accesses.append(VariableAccess(node.array, node, writes=False))
    return accesses
