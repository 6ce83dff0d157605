"""Escape analysis: which of the kernel's heap blocks the application may be left with.

An allocation escapes if a pointer to it can be stored where the application looks:

    list->next = malloc(n);         the application keeps a pointer, so the host must make the block
    tmp = malloc(n); free(tmp);     an array that the application never sees
"""

from a3d.compiler.loops import natural_loops
from a3d.extraction.ir.body import Body, Op
from a3d.extraction.ir.builder import BodyBuilder
from a3d.extraction.ir.opcodes import Opcode, Qualifier
from a3d.extraction.passes.pointsto import PointsTo
from a3d.llvm.model import Constant
from a3d.llvm.types import I8, VOID


def escaping_allocations(points: PointsTo) -> list[Op]:
    """Those on the heap whose pointers may be written to the application's memory."""
    fields = [field for region in points.host for field in region.fields.values()]
    escaping = {field.target.region for field in fields if field.written and field.target}
    return [
        op
        for op in points.body.ops_of(Opcode.ALLOCATE)
        if op.qualifier is Qualifier.HEAP and points.places[op.name].region in escaping
    ]


def clear_escaping_blocks(body: Body, points: PointsTo) -> bool:
    """Fill with zeros each block that may escape from a loop; or say False.

    Its array is used again and again. What an earlier block left there would reach the application
    in bytes that the kernel does not set, where a recorded call has zeros.
    """
    waiting = {op for op in escaping_allocations(points) if op.name not in body.zeroed}
    if not waiting:
        return False
    in_loops = {label for loop in natural_loops(body.edges()).values() for label in loop}
    cleared = len(body.zeroed)
    for label, ops in body.blocks.items():
        if label not in in_loops:
            continue
        to = BodyBuilder(body, [])
        for op in ops:
            to.ops.append(op)
            if op in waiting:
                to.place = op.place
                to.add(Opcode.MEMSET, VOID, op.value, Constant(I8, 0), op.args[0])
                body.zeroed.add(op.name)
        ops[:] = to.ops
    return len(body.zeroed) > cleared
