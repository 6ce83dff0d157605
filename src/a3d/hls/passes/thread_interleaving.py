"""Thread interleaving (C-slow retiming, a barrel pipeline) of a worker's parallel loop.

    one thread:     A0 . . . A1 . . . A2        each step waits 4 cycles for the one before
    four threads:   A0 B0 C0 D0 A1 B1 C1 D1     A to D are different iterations of the loop

The loop is flat and if-converted, so one trip through its block is one step of one iteration. Each
parameter gets a lag of as many trips as there are threads, and each private array a copy for each.
A recurrence then has that many trips to finish in, and no arithmetic is reordered.

A thread that finds no iteration left tries again on its next turn. The loop ends once every thread
has found none.
"""

from a3d.hls.directives import Directives
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import Loop
from a3d.hls.ir.edit import add_preheaders, carry, restart, substitute
from a3d.hls.ir.model import ACCESSES, FALSE, Array, Kernel, Node, const
from a3d.hls.passes.simplify import simplify
from a3d.hls.passes.variables import promote_accesses


def run(kernel: Kernel, directives: Directives) -> None:
    """Interleave the loops that have threads."""
    if not directives.threads:
        return
    copies: dict[Array, int] = {}
    for loop in add_preheaders(kernel).loops:
        if threads := directives.threads.get(loop.header.label):
            private = {node.array for node in loop.operations() if node.array.kind == "local"}
            copies |= dict.fromkeys(private, threads)
            _interleave(loop, threads)
    for array, threads in copies.items():
        array.depth = threads << array.index_bits
    for block in kernel.blocks:  # a pass may have moved an access out of its loop
        build = Builder(block)
        for node in restart(block):
            if node.array in copies:
                node.args = (build.resize(node.args[0], node.array.index_bits), *node.args[1:])
            block.ops.append(node)
    promote_registers(kernel)


def _interleave(loop: Loop, threads: int) -> None:
    block = loop.header
    (_, entry), (_, back), (_, leave) = loop.entries[0], loop.latches[0], loop.leaving()[0]
    bits = (threads - 1).bit_length()
    thread, idle = Node("param", bits, name="thread"), Node("param", bits, name="idle_threads")
    is_warm = Node("param", 1, name="all_threads_begun")
    found_none = Node("param", 1, name="found_none", lag=threads)

    # A thread's parameters hold nothing on its first turn, or after a turn without work.
    body = restart(block)
    build = Builder(block)
    starts_afresh = build.binary("or", build.invert(is_warm), found_none)
    pairs = zip(block.params, entry.args, strict=True)
    current = {param: build.select(starts_afresh, first, param) for param, first in pairs}
    choices, block.ops = block.ops, body
    substitute(block, current)
    block.ops = choices
    for param in block.params:
        param.lag = threads
    for node in body:
        if node.op in ACCESSES and node.array.kind == "local":
            node.args = (build.concatenate([node.args[0], thread]), *node.args[1:])
        block.ops.append(node)

    has_none = leave.condition
    is_last = build.compare("eq", thread, threads - 1)
    zero = const(0, bits)
    carry(loop, thread, zero, build.select(is_last, zero, build.binary("add", thread, 1)))
    carry(loop, is_warm, FALSE, build.binary("or", is_warm, is_last))
    carry(loop, found_none, FALSE, has_none)
    carry(loop, idle, zero, build.select(has_none, build.binary("add", idle, 1), zero))
    leave.condition = build.binary("and", has_none, build.compare("eq", idle, threads - 1))
    back.condition = build.invert(leave.condition)
    block.threads = threads


def promote_registers(kernel: Kernel) -> None:
    """Make values of the arrays of the kind `register`. In a loop they have a lag of one."""
    registers = [array for array in kernel.arrays if array.kind == "register"]
    variables = {array: Array(array.name, "variable", 1, array.bits) for array in registers}
    accesses = {n: variables[n.array] for n in kernel.operations() if n.array in variables}
    kernel.arrays = [array for array in kernel.arrays if array not in variables]
    promote_accesses(kernel, accesses)
    simplify(kernel)
