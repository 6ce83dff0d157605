"""Cut points for loop flattening: the edges of a nest at which an iteration of the flat loop ends.

    for (i = 0; i < n; i++) {
      end = start[i + 1];              the inner loop's prologue loads, so it is cut after
      for (; k < end; k++) body();     cut at the back edge
    }                                  cut at the back edge

With the cut after the prologue, no iteration both loads the bound and tests it in the inner loop.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from a3d.hls.ir.cfg import ControlFlowGraph, Loop
from a3d.hls.ir.model import ACCESSES, Block, Exit, Node


@dataclass(frozen=True)
class Prologue:
    """The code in front of an inner loop, and the exits that lead on from it within the nest."""

    blocks: dict[Block, None]
    edges: list[Exit]


@dataclass
class CutPoints:
    """The exits that end an iteration. Any choice of them is right, if it has every back edge."""

    nest: Loop
    edges: dict[Exit, None]
    slow: list[Prologue] = field(default_factory=list)
    """The prologues whose loads decide where the nest goes next. No exit is in two of them."""
    steering: set[Node] = field(default_factory=set)
    """The values that decide at which cut an iteration ends."""
    wait: int = 0
    """The idle iterations that give those loads time to arrive."""

    def span(self, start: Block) -> dict[Block, None]:
        """The blocks of the nest that one iteration can run from here on."""
        found = {start: None}
        for block in self.nest.blocks:
            if block in found:
                for edge in block.exits:
                    if edge.target and self.continues(edge):
                        found[edge.target] = None
        return found

    def continues(self, edge: Exit) -> bool:
        """Whether an exit stays within one iteration."""
        return edge not in self.edges and edge.target in self.nest.blocks


def find_cut_points(
    nest: Loop, cfg: ControlFlowGraph, alternate: bool, threaded: bool = False
) -> CutPoints:
    """Every back edge, and the exits after loads that may give an inner loop's bounds.

    To `alternate`, all outer code that uses a RAM has iterations of its own, and the nest waits for
    its bounds. A nest that is `threaded` has time for them anyway.
    """
    inner_loops = [loop for loop in cfg.loops if loop.header in nest.blocks][1:]
    edges = [edge for _, edge in nest.entries]
    for loop in (nest, *inner_loops):
        edges += [edge for _, edge in loop.latches]
    if threaded and not alternate:
        return CutPoints(nest, dict.fromkeys(edges))
    kinds = ACCESSES if alternate else {"load"}
    prologues = []
    for inner in inner_loops:
        prologue = _prologue(inner, nest, cfg)
        if _has_any(prologue.blocks, kinds):
            prologues.append(prologue)
            edges += prologue.edges
    cuts = CutPoints(nest, dict.fromkeys(edges))
    if not alternate:
        return cuts
    for inner in inner_loops:
        for _, edge in inner.leaving():
            if edge.target in nest.blocks and _has_any(cuts.span(edge.target), ACCESSES):
                cuts.edges[edge] = None
    if threaded:
        return cuts
    cuts.steering = _steering(cuts, cfg)
    for prologue in prologues:
        taken = {edge for other in cuts.slow for edge in other.edges}
        own = [edge for edge in prologue.edges if edge not in taken]
        loads = _loads_in_a_row(prologue, cuts.steering)
        if own and loads:
            cuts.slow.append(Prologue(prologue.blocks, own))
            cuts.wait = max(cuts.wait, loads + 1)
    return cuts


def _has_any(blocks: Iterable[Block], kinds: Container[str]) -> bool:
    return any(node.op in kinds for block in blocks for node in block.ops)


def _prologue(inner: Loop, nest: Loop, cfg: ControlFlowGraph) -> Prologue:
    """Walk back from a loop's entries, as far as its parent's header or another inner loop."""
    before: dict[Block, None] = {}
    worklist = [source for source, _ in inner.entries]
    while worklist:
        block = worklist.pop()
        if block not in before and cfg.loop_of[block] is inner.parent:
            before[block] = None
            if block is not cfg.loop_of[block].header:
                worklist += [source for source, _ in cfg.incoming[block]]
    exits = (edge for block in before for edge in block.exits)
    onward = [edge for edge in exits if edge.target in nest.blocks and edge.target not in before]
    return Prologue({block: None for block in nest.blocks if block in before}, onward)


def _steering(cuts: CutPoints, cfg: ControlFlowGraph) -> set[Node]:
    """The backward slice of the branches whose sides reach different cuts."""
    blocks = cuts.nest.blocks
    ends: dict[Block, frozenset[Exit]] = {}
    worklist: list[Node] = []
    for block in reversed(blocks):
        reached = [
            ends[edge.target] if edge.target and cuts.continues(edge) else frozenset([edge])
            for edge in block.exits
        ]
        ends[block] = frozenset().union(*reached)
        if len(set(reached)) > 1:
            worklist += [edge.condition for edge in block.exits]
    passed: dict[Node, list[Node]] = {}
    for block in blocks:
        for position, param in enumerate(block.params):
            passed[param] = [edge.args[position] for _, edge in cfg.incoming[block]]
    inside = cuts.nest.definitions()
    found = set()
    while worklist:
        node = worklist.pop()
        if node in inside and node not in found:
            found.add(node)
            worklist += passed.get(node, node.args)
    return found


def _loads_in_a_row(prologue: Prologue, among: set[Node]) -> int:
    """The most loads on one chain of dependent values."""
    loads: dict[Node, int] = {}
    for block in prologue.blocks:
        for node in block.ops:
            if node in among:
                before = max((loads.get(arg, 0) for arg in node.args), default=0)
                loads[node] = before + 1 if node.op == "load" else before
        for edge in block.exits:
            if edge.target:
                for param, arg in zip(edge.target.params, edge.args, strict=True):
                    loads[param] = max(loads.get(param, 0), loads.get(arg, 0))
    return max(loads.values(), default=0)
