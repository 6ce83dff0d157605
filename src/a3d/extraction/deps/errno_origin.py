"""Where the `errno` that a function reads may come from.

A search runs backwards from each read, along every path:

    errno = 0; n = strtol(text, 0, 10); if (errno) ...    ends at the store
    if (!(file = fopen(name, "r"))) perror(name);         ends at the edge on which fopen has failed
    solve(grid); if (errno == ERANGE) ...                 meets a computation
    void die(const char *why) { perror(why); ... }        reaches the entry, so the callers decide
"""

import enum
from collections.abc import Callable, Set

from a3d.compiler.folding import as_unsigned, fold
from a3d.compiler.graphs import predecessors, reachable
from a3d.llvm.model import BasicBlock, Constant, Function, Global, Instruction, Value, local_name

LOCATION = "__errno_location"

_GIVE_NULL = (
    "fopen fopen64 fdopen freopen popen tmpfile opendir malloc calloc realloc aligned_alloc strdup"
    " getcwd realpath"
)
_GIVE_COUNT = "open open64 creat read write lseek lseek64 ftell fork"
_GIVE_STATUS = (
    "close stat stat64 fstat fstat64 lstat mkdir rmdir chdir unlink remove rename access fclose"
    " fflush fseek pipe gettimeofday clock_gettime getrusage"
)
_RESULTS = (
    dict.fromkeys(_GIVE_NULL.split(), (0, 1, 1 << 30))
    | dict.fromkeys(_GIVE_COUNT.split(), (-1, 0, 1, 1 << 30))
    | dict.fromkeys(_GIVE_STATUS.split(), (-1, 0))
)
"""The result with which a function says that it has set `errno`, and then some that say it has not.

`fread` is missing, since a short count may only mean the end of the file.
"""
_WIDTH = 64


class Origin(enum.IntEnum):
    """A larger one is the more likely to be a kernel."""

    SET = 0
    """A store to `errno`, or a call into the C library that has failed."""
    CALLER = 1
    COMPUTATION = 2


def read_origin(function: Function, readers: Set[str], computes: Callable[[str], bool]) -> Origin:
    """The largest origin of what a function reads, itself or by a call of one of `readers`."""
    addresses = {it.result for it in function.instructions() if it.callee == LOCATION}
    blocks = {block.label: block for block in function.blocks}
    sources = predecessors({block.label: block.successors for block in function.blocks})

    def last_origin(instructions: list[Instruction]) -> Origin | None:
        for it in reversed(instructions):
            if it.opcode == "store" and local_name(it.operands[1]) in addresses:
                return Origin.SET
            # A library may call a function that it is given.
            named = (each.name for each in it.operands if isinstance(each, Global))
            is_call = it.opcode in ("call", "invoke")
            if it.is_indirect_call or (is_call and any(map(computes, named))):
                return Origin.COMPUTATION
        return None

    def origin_before(block: BasicBlock, position: int) -> Origin:
        if (found := last_origin(block.instructions[:position])) is not None:
            return found
        # A node is the start of a block. An edge leads back through a block that leaves errno alone.
        at_end = {label: last_origin(each.instructions) for label, each in blocks.items()}
        earlier = {
            label: [each for each in sources[label] if _failure_arm(blocks[each]) != label]
            for label in blocks
        }
        edges = {
            label: [each for each in earlier[label] if at_end[each] is None] for label in blocks
        }
        starts = reachable([block.label], edges)
        origins = [at_end[each] or Origin.SET for label in starts for each in earlier[label]]
        if function.blocks[0].label in starts:
            origins.append(Origin.CALLER)
        return max(origins, default=Origin.SET)

    def reads(it: Instruction) -> bool:
        is_load = it.opcode == "load" and local_name(it.operands[0]) in addresses
        return is_load or it.callee in readers

    origins = (
        origin_before(block, position)
        for block in function.blocks
        for position, it in enumerate(block.instructions)
        if reads(it)
    )
    return max(origins, default=Origin.SET)


def _failure_arm(block: BasicBlock) -> str | None:
    """The successor that a block goes to only if its last call, into the C library, has failed."""
    branch = block.terminator
    calls = [it for it in block.instructions if it.opcode == "call"]
    makers = {it.result: it for it in block.instructions}
    if (
        branch.opcode != "br"
        or not branch.operands
        or not calls
        or calls[-1].callee not in _RESULTS
    ):
        return None
    test = makers.get(local_name(branch.operands[0]))
    if not test or test.opcode != "icmp" or not isinstance(test.operands[1], Constant):
        return None
    if test.operands[0] not in _copies(calls[-1], block):
        return None

    bound = as_unsigned(int(test.operands[1].value or 0), _WIDTH)

    def holds(result: int) -> int:
        return fold(test.predicate, [as_unsigned(result, _WIDTH), bound], _WIDTH, 1)

    failure, *successes = _RESULTS[calls[-1].callee]
    # A test such as `read(...) < size` also takes some results that are no failure.
    if any(holds(each) == holds(failure) for each in successes):
        return None
    return branch.labels[0 if holds(failure) else 1]


def _copies(call: Instruction, block: BasicBlock) -> set[Value]:
    """A call's result, and the later loads in its block of a variable that it was just stored to."""
    copies: set[Value] = {call.value}
    variable = None
    for it in block.instructions[block.instructions.index(call) :]:
        if it.opcode == "store":
            variable = it.operands[1] if it.operands[0] in copies else None
        elif it.opcode == "load" and it.operands[0] == variable:
            copies.add(it.value)
    return copies
