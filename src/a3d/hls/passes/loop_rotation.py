"""Loop rotation: a loop that begins with a small test ends with it.

    while (i < n) body;    ->    if (i < n) do body; while (i < n);

The test then shares the body's block and cycles, and the body runs whenever the loop is entered.
Trip-count analysis and unrolling expect this form.
"""

from a3d.hls.directives import Directives
from a3d.hls.ir.cfg import Loop
from a3d.hls.ir.edit import add_preheaders, clone, export
from a3d.hls.ir.model import DIVISIONS, FLOATING, Kernel
from a3d.hls.passes.simplify import simplify
from a3d.hls.passes.variables import promote_variables

_MAX_TEST = 24
"""Operations that a loop's test may have, since it is copied."""
_COSTLY = DIVISIONS | (FLOATING - {"fcmp"})


def run(kernel: Kernel, directives: Directives) -> None:
    """Rotate every loop whose test is cheap to copy."""
    for loop in add_preheaders(kernel).loops:
        if not _starts_with_test(loop):
            continue
        header = loop.header
        (body,) = (block for block in header.successors if block in loop.blocks)
        export(kernel, [header])
        guard = clone(kernel, [header])[header]
        _, entry = loop.entries[0]
        entry.target = guard
        body.label = header.label
        header.label = guard.label = ""
    promote_variables(kernel)
    simplify(kernel)


def _starts_with_test(loop: Loop) -> bool:
    header = loop.header
    leaving = {block for block, _ in loop.leaving()}
    # What is the same in every iteration is not computed twice: the copy in front serves the loop.
    varying = set(header.params)
    for node in header.ops:
        if node.op == "load" or not varying.isdisjoint(node.args):
            varying.add(node)
    cheap = len(header.ops) <= _MAX_TEST and not any(node.op in _COSTLY for node in varying)
    ends_with_test = any(latch in leaving for latch, _ in loop.latches) and len(loop.latches) == 1
    return header in leaving and cheap and not ends_with_test and header not in header.successors
