"""Predictive commoning down the columns of a collapsed nest: a stencil's line buffer, in registers.

Each core keeps to one column, so what it loads from the row below is its centre in the next
iteration, and its row above in the one after that:

    up = a[y - 1][x]                  up = r2;  centre = r1
    centre = a[y][x]          ->      down = a[y + 1][x]
    down = a[y + 1][x]                r2 = centre;  r1 = down

A column begins with a lead-in of as many rows as the longest chain has registers. Those only fill
the registers, and their stores and checks are switched off.

The array may be one that the loop writes. The dependence test has made sure that no other
iteration writes what this one reads, so reading it early changes nothing.
"""

from dataclasses import dataclass, replace

from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import ControlFlowGraph
from a3d.hls.ir.edit import restart
from a3d.hls.ir.model import FALSE, TRUE, Array, Node
from a3d.hls.parallel.indices import Index, IndexSplitter
from a3d.hls.parallel.loop_shape import CountedLoop, Serial
from a3d.hls.parallel.polynomial import Algebra
from a3d.hls.parallel.windows import predicate


@dataclass(frozen=True)
class Chain:
    """Loads of which each reads what the one before it read in the row above."""

    loads: list[Node]
    index: Index
    """Of the first, which is the only one that stays, in terms of the row."""


def find_chains(
    outer: CountedLoop,
    inner: CountedLoop,
    split: IndexSplitter,
    cfg: ControlFlowGraph,
    own: set[Array],
) -> list[Chain]:
    """Raises `Serial` if there is none. `own` are the private and the summed arrays."""
    _require_every_row(outer, inner, cfg)
    loads: dict[tuple[Array, Index], Node] = {}
    unsuited = set(own)
    for node in inner.loop.header.ops:
        if node.op == "store":
            unsuited.add(node.array)  # a later load may read what this wrote
        elif node.op == "load" and node.array not in unsuited and node.args[1] is TRUE:
            index = split(node)
            if index.stride.terms and split.is_in_step(split.algebra.factors_of(index.rest)):
                loads.setdefault((node.array, index), node)

    def moved(index: Index, rows: int) -> Index:
        return replace(index, start=index.start + index.stride * rows)

    chains = []
    for (array, index), load in loads.items():
        if (array, moved(index, 1)) in loads:
            continue
        chain = [load]
        while follower := loads.get((array, moved(index, -len(chain)))):
            chain.append(follower)
        if len(chain) > 1:
            chains.append(Chain(chain, index))
    if not chains:
        raise Serial("it cannot slide, since no row reads what the row before it has read")
    return chains


def _require_every_row(outer: CountedLoop, inner: CountedLoop, cfg: ControlFlowGraph) -> None:
    """The registers must move on in every row, and a row of the lead-in must end on any data."""
    if inner.loop.children:
        raise Serial("it cannot slide, since its nest is more than two loops deep")
    varying = outer.loop.definitions()
    for block in outer.loop.blocks:
        is_before = cfg.position[block] < cfg.position[inner.loop.header]
        if is_before and any(edge.condition in varying for edge in block.exits):
            raise Serial("it cannot slide, since it may skip a row")


def lead_in(chains: list[Chain]) -> int:
    """The rows that a column begins early."""
    return max(len(chain.loads) for chain in chains) - 1


def slide(inner: CountedLoop, chains: list[Chain], algebra: Algebra, row: Node) -> list[Array]:
    """Replace the chains' loads by registers, which are returned. `row` counts from the lead-in."""
    block = inner.loop.header
    body = restart(block)
    build = Builder(block)
    registers = []
    for chain in chains:
        # The source's own index need not be right for a row that its loop never reaches.
        index = chain.index
        first = algebra.build(build, index.start + index.rest - index.stride * lead_in(chains))
        stride = algebra.build(build, index.stride)
        below = build.binary("mul", build.resize(row, stride.width), stride)
        chain.loads[0].args = (build.binary("add", first, below), TRUE)
    moves = []
    for chain in chains:
        for leader, follower in zip(chain.loads, chain.loads[1:], strict=False):
            register = Array(f"{follower.array.name}_above", "register", 1, follower.width)
            follower.array, follower.args = register, (FALSE, TRUE)
            leader.known = None  # that was not for the lead-in
            moves.append(Node("store", 0, (FALSE, TRUE, leader), array=register))
            registers.append(register)
    block.ops += body + moves
    return registers


def switch_off(outer: CountedLoop, is_real: Node) -> None:
    """Make every store and check of a nest depend on one more condition."""
    for block in outer.loop.blocks:
        build = Builder(block)
        for node in restart(block):
            predicate(build, node, is_real)
            block.ops.append(node)
