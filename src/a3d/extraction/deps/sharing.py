"""How a closure deals with other processes and threads."""

import re
from collections.abc import Iterator

from a3d.compiler.graphs import reachable
from a3d.extraction.closure.guards import guard_at
from a3d.extraction.closure.model import Guard
from a3d.extraction.closure.walk import Walk
from a3d.extraction.deps.openmp import FENCE_SCOPE
from a3d.llvm.model import Instruction
from a3d.llvm.module import Module
from a3d.llvm.nests import FunctionGraph
from a3d.llvm.symbols import demangle
from a3d.support.errors import Refusal

_MESSAGE = re.compile(
    r"P?MPI_I?([bsr]?send\w*|recv|wait\w*|barrier|bcast"
    r"|(all)?(reduce|gather|toall)\w*|scatterv?|(ex)?scan)",
    re.IGNORECASE,
)


def refuse_messages(walk: Walk) -> None:
    """Refuse a kernel that can exchange messages.

    A guard would do, but then only a run with a single rank would be accelerated.
    """
    for module, it in _instructions(walk):
        if it.callee and "MPI_" in it.callee:
            name = demangle(it.callee)
            if _MESSAGE.fullmatch(name):
                place = guard_at(walk.program.root, module.location(it), "")
                raise Refusal(place.file, place.line, f"communication through {name}")


def synchronisation(walk: Walk) -> Guard | None:
    """The first atomic or volatile access, or use of OpenMP.

    Hardware works on a copy of the data, which other threads do not see.
    """
    for member in walk.members.values():
        module = walk.program.module(member.symbol.unit)
        for it in member.live_instructions():
            if what := _synchronises(it):
                return guard_at(walk.program.root, module.location(it), what)
    return None


def _synchronises(it: Instruction) -> str | None:
    if it.sync_scope == FENCE_SCOPE:
        return "an OpenMP construct"
    if "volatile" in it.flags:
        return "a volatile access"
    if it.opcode in ("atomicrmw", "cmpxchg", "fence") or "atomic" in it.flags:
        return "an atomic operation"
    return None


def _instructions(walk: Walk) -> Iterator[tuple[Module, Instruction]]:
    """Those on any path to a return, whether or not hardware can take it."""
    for member in walk.members.values():
        module = walk.program.module(member.symbol.unit)
        graph = FunctionGraph(module, member.symbol.symbol)
        for label in reachable(graph.returns, graph.edges, backwards=True):
            for it in graph.blocks[label]:
                yield module, it
