"""Spreads a worker's irregular loads over both ports of a shared array, each of which has a network.

    v = load a[j]          ->        first  = load a[j] if turn
                                     second = load a[j] if not turn
                                     v = turn ? first : second          turn flips in every trip

Requests for unrelated words collide, so that a network serves about a third of what the cores could
ask. Two networks serve more, for the price of the second one.
"""

from dataclasses import replace

from a3d.hls.analysis.dependence import accesses_by_array
from a3d.hls.design import Infeasible
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import ControlFlowGraph, Loop
from a3d.hls.ir.edit import carry, restart
from a3d.hls.ir.model import FALSE, NO_ARRAY, Kernel, Node
from a3d.hls.parallel.team import JobCounts


def spread_loads(worker: Kernel, label: str, counts: JobCounts, pipelined: set[str]) -> None:
    """In the pipelines of one job, after all passes. `counts` gets the loads that result."""
    loops = ControlFlowGraph(worker).loops
    in_job = {block for loop in loops if loop.header.label == label for block in loop.blocks}
    for loop in loops:
        is_pipeline = loop.header.label in pipelined and len(loop.blocks) == 1
        if is_pipeline and loop.header in in_job and (loads := _lone_irregular_loads(loop, counts)):
            counts.alternating |= _alternate(loop, loads)
    if not counts.alternating:
        raise Infeasible(f"{label} has no irregular load that could use an idle second port")


def _lone_irregular_loads(loop: Loop, counts: JobCounts) -> set[Node]:
    found = set()
    for array, accesses in accesses_by_array(loop.operations()).items():
        is_irregular = None in counts.strides.get(array.name, ())
        has_idle_port = array.is_remote and array.ports == 2 and len(accesses) == 1
        if is_irregular and has_idle_port and accesses[0].op == "load":
            found.add(accesses[0])
    return found


def _alternate(loop: Loop, loads: set[Node]) -> set[Node]:
    """Each load becomes the choice between two new ones, which are returned."""
    block = loop.header
    turn = Node("param", 1, name="turn")
    body = restart(block)
    build = Builder(block)
    other_turn = build.invert(turn)
    halves = set()
    for node in body:
        if node in loads:
            index, guard = node.args
            first, second = (
                replace(node, args=(index, build.binary("and", guard, each)))
                for each in (turn, other_turn)
            )
            block.ops += [first, second]
            halves |= {first, second}
            node.op, node.args = "select", (turn, first, second)
            node.array, node.address = NO_ARRAY, None
        block.ops.append(node)
    carry(loop, turn, FALSE, other_turn)
    return halves
