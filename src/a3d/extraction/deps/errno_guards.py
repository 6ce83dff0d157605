"""Whether a program learns of a math function's range or domain error from `errno`.

Hardware does not set `errno`, so in such a program those errors become guards. Most programs read
it only to hear what a call into the C library has just said, which no kernel can change:

    errno = 0; n = strtol(text, 0, 10); if (errno) ...      of no concern
    errno = 0; solve(grid); if (errno == ERANGE) ...        may come from the kernel

`errno_reports` does the same for a value that is printed or passed on.
"""

import errno
import re
from collections.abc import Callable, Iterator, Set

from a3d.application import binaries
from a3d.application.app import Application
from a3d.application.profiling.model import KernelSite
from a3d.arithmetic.headers import MATH_FUNCTIONS
from a3d.compiler.graphs import reachable
from a3d.extraction.closure import externals
from a3d.extraction.closure.model import CallClosure, is_library
from a3d.extraction.deps.errno_reports import LOCATION, REPORTERS, Origin, reported_origin
from a3d.llvm.model import BasicBlock, Constant, Function, Instruction, local_name
from a3d.llvm.module import Module
from a3d.support.errors import Refusal

_CONVERSIONS = ("_ZN9__gnu_cxx6__stoa", "_ZZN9__gnu_cxx6__stoa")
"""The helper of `std::stoi` and its relatives, whose call through a pointer is `strtol`."""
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
    """Whether some use of `errno` may see what the program's own computation left there."""
    reporters = set(REPORTERS)
    sought = {LOCATION, *REPORTERS}
    while sought:
        helpers: set[str] = set()
        for unit in _units_naming(app, sought):
            found = _helpers_of(app, unit, reporters)
            if found is None:
                return True
            helpers |= found
        sought = helpers - reporters
        reporters |= helpers
    return False


def _units_naming(app: Application, symbols: Set[str]) -> list[str]:
    inputs = {file for link in app.build.links for file in link.inputs.values()}
    units = {unit for file in inputs for unit in binaries.units_naming(app.folder / file, symbols)}
    # An archive has members that no program takes.
    linked = {unit for link in app.build.links for unit in link.units}
    return sorted(units & linked)


def _helpers_of(app: Application, unit: str, reporters: Set[str]) -> set[str] | None:
    """A unit's functions that report their caller's `errno`; None if any may see a kernel's."""
    module = Module(app.emit_ir(unit))

    def computes(callee: str) -> bool:
        is_own = module.defines(callee) or bool(app.definitions(callee, near=unit))
        return is_own or externals.plain_name(callee) in MATH_FUNCTIONS

    def may_hold_kernel(callee: str) -> bool:
        # A message is put together by many calls of inline functions and templates.
        is_inline = module.defines(callee) and module.linkage(callee).startswith("linkonce")
        return computes(callee) and not is_inline

    # A helper that was inlined has no symbol, so the unit's own are followed up here.
    known, helpers = set(reporters), set[str]()
    names = module.definitions_using([LOCATION, *known])
    while names:
        for name in names:
            if name.startswith(_CONVERSIONS):
                continue
            function = module.function(name)
            origin = reported_origin(function, known, may_hold_kernel)
            if origin is Origin.COMPUTATION or _follows_computation(function, computes):
                return None
            if origin is Origin.CALLER:
                helpers.add(name)
        names = module.definitions_using(helpers - known)
        known |= helpers
    return None if known & module.addresses_taken() else helpers


def _follows_computation(function: Function, computes: Callable[[str], bool]) -> bool:
    """A search forwards from the entry and from each call that `computes`, up to a store to `errno`.

    A call into the C library does not end it, since one that succeeds leaves `errno` alone.
    """
    addresses = {it.result for it in function.instructions() if it.callee == LOCATION}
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
