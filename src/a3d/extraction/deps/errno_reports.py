"""Whether a function prints, returns or passes on an `errno` that a kernel may have set.

A search runs backwards from each such use, to the call that the value is about:

    if (!(file = fopen(name, "r"))) perror(name);       the library's failure
    solve(grid); perror("solve");                       the kernel's
    void die(const char *why) { perror(why); ... }      its callers', so each is searched in turn
"""

import enum
from collections.abc import Callable, Iterator, Set
from typing import NamedTuple

from a3d.compiler.graphs import predecessors, reachable
from a3d.llvm.model import BasicBlock, Function, Instruction, Value, local_name

LOCATION = "__errno_location"
REPORTERS = frozenset({"perror", "err", "warn"})
"""They print the message for `errno`."""


class Origin(enum.IntEnum):
    """Where a reported value comes from. A larger one is the more likely to be a kernel's."""

    LIBRARY = 0
    """A call into the C library whose result is tested, or a store to `errno`."""
    CALLER = 1
    COMPUTATION = 2


class _Place(NamedTuple):
    """The first `length` instructions of a block, on a path to the use."""

    label: str
    length: int
    is_conditional: bool
    """Whether that path has a branch."""


def reported_origin(
    function: Function, reporters: Set[str], computes: Callable[[str], bool]
) -> Origin:
    """The largest origin of what a function reports, itself or by a call of one of `reporters`."""
    search = _BackwardSearch(function, computes)
    after_failure = _arms_of_status_tests(function, computes)
    origins = (
        search.origin(block, position)
        for block in function.blocks
        if block.label not in after_failure
        for position in _reports(block, search.addresses, reporters)
    )
    return max(origins, default=Origin.LIBRARY)


def _reports(block: BasicBlock, addresses: Set[str | None], reporters: Set[str]) -> Iterator[int]:
    """The positions of the calls of reporters, and of loads of `errno` that are not just compared."""
    for position, it in enumerate(block.instructions):
        if it.callee in reporters:
            yield position
        elif it.opcode == "load" and local_name(it.operands[0]) in addresses:
            users = [each for each in block.instructions if it.value in each.operands]
            if not users or any(each.opcode not in ("icmp", "switch") for each in users):
                yield position


class _BackwardSearch:
    def __init__(self, function: Function, computes: Callable[[str], bool]) -> None:
        self.addresses = {it.result for it in function.instructions() if it.callee == LOCATION}
        self._computes = computes
        self._blocks = {block.label: block for block in function.blocks}
        self._sources = predecessors({block.label: block.successors for block in function.blocks})
        self._used = {local_name(each) for it in function.instructions() for each in it.operands}

    def origin(self, block: BasicBlock, position: int) -> Origin:
        """The largest origin on any path to an instruction."""
        start = _Place(block.label, position, is_conditional=False)
        whole_blocks = (
            _Place(label, len(each.instructions), is_conditional)
            for label, each in self._blocks.items()
            for is_conditional in (False, True)
        )
        found = {place: self._origin_in(place) for place in (start, *whole_blocks)}
        edges = {
            place: self._before(place) if origin is None else [] for place, origin in found.items()
        }
        return max(found[place] or Origin.LIBRARY for place in reachable([start], edges))

    def _origin_in(self, place: _Place) -> Origin | None:
        """None if the search must go on in the blocks before."""
        for it in reversed(self._blocks[place.label].instructions[: place.length]):
            is_call = it.opcode in ("call", "invoke") and it.callee != LOCATION
            if it.opcode == "store" and local_name(it.operands[1]) in self.addresses:
                return Origin.LIBRARY
            if is_call and (it.callee is None or self._computes(it.callee)):
                return Origin.COMPUTATION
            if is_call and place.is_conditional and it.result in self._used:
                return Origin.LIBRARY
        return None if self._sources[place.label] else Origin.CALLER

    def _before(self, place: _Place) -> list[_Place]:
        places = []
        for label in self._sources[place.label]:
            source = self._blocks[label]
            branches = place.is_conditional or len(source.normal_successors) > 1
            places.append(_Place(label, len(source.instructions), branches))
        return places


def _arms_of_status_tests(function: Function, computes: Callable[[str], bool]) -> set[str]:
    """The targets of branches on a variable that holds the result of a call into a library."""
    makers = {it.result: it for it in function.instructions() if it.result}

    def maker(value: Value) -> Instruction:
        return makers.get(local_name(value), Instruction(""))

    statuses = {
        it.operands[1]
        for it in function.instructions()
        if it.opcode == "store"
        and (callee := maker(it.operands[0]).callee)
        and not computes(callee)
    }
    arms = set()
    for branch in (block.terminator for block in function.blocks):
        if branch.opcode == "br" and branch.operands and maker(branch.operands[0]).opcode == "icmp":
            tested = maker(maker(branch.operands[0]).operands[0])
            if tested.opcode == "load" and tested.operands[0] in statuses:
                arms.add(branch.labels[0])
    return arms
