"""The order of the passes, from the inlined LLVM function to the form that later stages work on."""

from collections.abc import Callable, Sequence

from a3d.extraction.closure.model import CallClosure
from a3d.extraction.ir.body import Body, Unsupported
from a3d.extraction.ir.verifier import verify
from a3d.extraction.passes.common_subexpressions import eliminate_common_subexpressions
from a3d.extraction.passes.dead_code import eliminate_dead_stores
from a3d.extraction.passes.escapes import clear_escaping_blocks
from a3d.extraction.passes.from_llvm import read_body
from a3d.extraction.passes.integer_legalisation import legalise_integers
from a3d.extraction.passes.irreducible_loops import fix_irreducible_loops
from a3d.extraction.passes.memory_intrinsics import expand_memory_intrinsic
from a3d.extraction.passes.nan_signs import guard_sign_reads
from a3d.extraction.passes.pointsto import Alias, PointsTo
from a3d.extraction.passes.recursion import eliminate_recursion
from a3d.extraction.passes.simplify import simplify
from a3d.extraction.passes.streams import check_streams
from a3d.extraction.passes.type_punning import split_punned_accesses
from a3d.llvm.module import Module

Pass = Callable[[Body], None]
MemoryPass = Callable[[Body, PointsTo], bool]
"""It says whether it changed the body, which makes the points-to analysis stale."""

NORMALISING: tuple[Pass, ...] = (
    legalise_integers,
    eliminate_recursion,
    simplify,
    guard_sign_reads,
    fix_irreducible_loops,
)
"""Run once, on the body as it was read."""

MEMORY: tuple[MemoryPass, ...] = (
    clear_escaping_blocks,
    expand_memory_intrinsic,
    eliminate_dead_stores,
    split_punned_accesses,
)
"""Run until none changes anything, starting again from the first after each change."""

STATIC: tuple[Pass, ...] = (simplify, eliminate_common_subexpressions)
"""Run once pointers have become indices."""


def run_passes(body: Body, passes: Sequence[Pass]) -> None:
    """Run some passes, and verify the body after each."""
    for step in passes:
        step(body)
        verify(body, after=step)


def flatten(module: Module, closure: CallClosure, follow_unseen: bool = False) -> Body:
    """A kernel as one reducible function without calls, whose integers have the usual widths.

    With `follow_unseen`, paths go on after a call to an unrecorded target.
    """
    body = read_body(module, closure, follow_unseen)
    verify(body, after=read_body)
    run_passes(body, NORMALISING)
    return body


def analyse(body: Body, aliases: Sequence[Alias] = ()) -> PointsTo:
    """Afterwards all memory is reached by loads and stores of fields.

    What hardware cannot do has become a guard.
    """
    while True:
        run_passes(body, [simplify])
        present = set(body.ops())
        remaining = [alias for alias in aliases if {alias.first, alias.second} <= present]
        try:
            points = PointsTo(body, remaining)
            if not _change_memory(body, points):
                check_streams(points)
                return points
        except Unsupported as problem:
            body.cut(problem.op, problem.reason)


def _change_memory(body: Body, points: PointsTo) -> bool:
    for step in MEMORY:
        if step(body, points):
            verify(body, after=step)
            return True
    return False
