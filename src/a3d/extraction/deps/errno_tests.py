"""Whether a program learns of a math function's range or domain error from `errno`.

Hardware does not set `errno`, so in such a program those errors become guards. Most programs read
it only to hear what a call into the C library has just said, which no kernel can change:

    errno = 0; n = strtol(text, 0, 10); if (errno) ...      of no concern
    errno = 0; solve(grid); if (errno == ERANGE) ...        may come from the kernel
    if (!(file = fopen(name, "r"))) perror(name);           of no concern
    solve(grid); perror("solve");                           may come from the kernel
"""

import errno
import re
from collections.abc import Callable, Iterator

from a3d.application import binaries
from a3d.application.app import Application
from a3d.application.profiling.model import KernelSite
from a3d.arithmetic.headers import MATH_FUNCTIONS
from a3d.compiler.graphs import predecessors, reachable
from a3d.extraction.closure import externals
from a3d.extraction.closure.model import CallClosure, is_library
from a3d.llvm.model import BasicBlock, Constant, Function, Instruction, Value, local_name
from a3d.llvm.module import Module
from a3d.support.errors import Refusal

_LOCATION = "__errno_location"
_CONVERSIONS = ("_ZN9__gnu_cxx6__stoa", "_ZZN9__gnu_cxx6__stoa")
"""The helper of `std::stoi` and its relatives, whose call through a pointer is `strtol`."""
_REPORTERS = frozenset({"perror", "err", "warn"})
"""They print the message for `errno`."""
_UNGUARDED = re.compile(r"(a3d_)?(ldexp|scalbn|fdim)f?")
"""Our library has these as plain arithmetic."""
_TELLING = {0, errno.EDOM, errno.ERANGE}


def needs_errno_guards(app: Application, kernel: KernelSite, closure: CallClosure, ir: str) -> bool:
    """Whether a kernel's math functions need guards. One with a function that has none is refused."""
    callees = Module(ir).function_rows
    calls_math = any(externals.plain_name(name) in MATH_FUNCTIONS for name in callees)
    unguarded = [
        each.symbol.removeprefix("a3d_")
        for each in closure.functions
        if is_library(each.unit) and _UNGUARDED.fullmatch(each.symbol)
    ]
    if not (calls_math or unguarded) or not _tests_for_math_errors(app):
        return False
    if unguarded:
        reason = (
            f"the program tests errno, and hardware does not set it when {unguarded[0]} overflows"
        )
        advice = "Have the application test its results with isfinite instead."
        raise Refusal(kernel.file, kernel.line, reason, advice)
    return True


def _tests_for_math_errors(app: Application) -> bool:
    """Whether some test of `errno` may see what the program's own computation left there."""
    inputs = {file for link in app.build.links for file in link.inputs.values()}
    units = {
        unit
        for file in inputs
        # The NULs around a name in the table of symbols keep a short one from matching everywhere.
        for symbol in (_LOCATION, "perror", "\0err\0", "\0warn\0")
        for unit in binaries.units_naming(app.folder / file, symbol)
    }
    # An archive has members that no program takes.
    linked = {unit for link in app.build.links for unit in link.units}
    return any(_has_such_test(app, unit) for unit in sorted(units & linked))


def _has_such_test(app: Application, unit: str) -> bool:
    module = Module(app.emit_ir(unit))

    def computes(callee: str) -> bool:
        is_own = module.defines(callee) or bool(app.definitions(callee, near=unit))
        return is_own or externals.plain_name(callee) in MATH_FUNCTIONS

    def may_hold_kernel(callee: str) -> bool:
        # A message is put together by many calls of inline functions and templates.
        is_inline = module.defines(callee) and module.linkage(callee).startswith("linkonce")
        return computes(callee) and not is_inline

    names = module.definitions_using([_LOCATION, *_REPORTERS])
    functions = (module.function(name) for name in names if not name.startswith(_CONVERSIONS))
    return any(
        _follows_computation(function, computes) or _reports_computation(function, may_hold_kernel)
        for function in functions
    )


def _follows_computation(function: Function, computes: Callable[[str], bool]) -> bool:
    """A search forwards from the entry and from each call that `computes`, up to a store to `errno`.

    A call into the C library does not end it, since one that succeeds leaves `errno` alone.
    """
    addresses = {it.result for it in function.instructions() if it.callee == _LOCATION}
    tested = set(_tested_loads(function))
    blocks = {block.label: block for block in function.blocks}

    def scan(block: BasicBlock, is_open: bool) -> tuple[bool, bool]:
        """Whether the block tests a value that is `open` to the kernel, and whether it leaves one."""
        for it in block.instructions:
            is_errno = bool(it.operands) and local_name(it.operands[-1]) in addresses
            if it.opcode == "load" and is_errno and is_open and it in tested:
                return True, is_open
            if it.opcode == "store" and is_errno:
                is_open = False
            elif it.is_indirect_call or (it.callee and computes(it.callee)):
                is_open = True
        return False, is_open

    # A node is a block with the state in which it is entered.
    scans = {
        (block.label, is_open): scan(block, is_open)
        for block in function.blocks
        for is_open in (False, True)
    }
    edges = {
        (label, is_open): [(each, stays_open) for each in blocks[label].normal_successors]
        for (label, is_open), (_, stays_open) in scans.items()
    }
    starts = [(block.label, block is function.blocks[0]) for block in function.blocks]
    return any(scans[node][0] for node in reachable(starts, edges))


def _reports_computation(function: Function, computes: Callable[[str], bool]) -> bool:
    """Whether `errno` is printed, returned or passed on, other than to explain a library's failure.

    A search backwards from each such use, up to a call of the C library whose result may be tested.
    """
    addresses = {it.result for it in function.instructions() if it.callee == _LOCATION}
    blocks = {block.label: block for block in function.blocks}
    sources = predecessors({block.label: block.successors for block in function.blocks})

    used = {local_name(operand) for it in function.instructions() for operand in it.operands}

    after_failure = _arms_of_status_tests(function, computes)

    def verdict(instructions: list[Instruction], is_conditional: bool) -> bool | None:
        """Whether the kernel may have left `errno` there; None if the search must go on."""
        for it in reversed(instructions):
            is_call = it.opcode in ("call", "invoke") and it.callee != _LOCATION
            if it.opcode == "store" and local_name(it.operands[1]) in addresses:
                return False
            if is_call and (it.callee is None or computes(it.callee)):
                return True
            if is_call and is_conditional and it.result in used:
                return False
        return None

    def is_open(block: BasicBlock, end: int, is_message: bool) -> bool:
        # A place is some first instructions of a block, and whether a branch lies after them.
        places = [(block.label, end, False)]
        for label, count, is_conditional in places:
            found = verdict(blocks[label].instructions[:count], is_conditional)
            # A function that only prints a message explains the failure that its caller saw.
            if found or (found is None and not sources[label] and not is_message):
                return True
            for source in (blocks[each] for each in sources[label] if found is None):
                branches = is_conditional or len(source.normal_successors) > 1
                if (place := (source.label, len(source.instructions), branches)) not in places:
                    places.append(place)
        return False

    for block in function.blocks:
        for position, it in enumerate(block.instructions):
            is_read = it.opcode == "load" and local_name(it.operands[0]) in addresses
            if not is_read and it.callee not in _REPORTERS:
                continue
            users = [each for each in block.instructions if is_read and it.value in each.operands]
            if users and all(each.opcode in ("icmp", "switch") for each in users):
                continue
            is_message = all("strerror" in (each.callee or "") for each in users)
            if block.label not in after_failure and is_open(block, position, is_message):
                return True
    return False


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


def _tested_loads(function: Function) -> Iterator[Instruction]:
    """The loads that are compared with a value of interest, directly or after a copy to a variable."""
    loads = {it.result or "": it for it in function.instructions() if it.opcode == "load"}
    tested = [
        loads[name]
        for it in function.instructions()
        if it.opcode in ("icmp", "switch")
        and any(isinstance(each, Constant) and each.value in _TELLING for each in it.operands)
        for name in map(local_name, it.operands)
        if name in loads
    ]
    yield from tested
    variables = {load.operands[0] for load in tested}
    for it in function.instructions():
        if (
            it.opcode == "store"
            and it.operands[1] in variables
            and local_name(it.operands[0]) in loads
        ):
            yield loads[local_name(it.operands[0])]
