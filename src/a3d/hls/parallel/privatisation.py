"""Array privatisation: each core gets its own copy of a scratch array.

That is right if no iteration reads what another wrote. It is checked as the loop runs, by keeping
track of the elements that this iteration has written:

    t[j] = x;     if (j == filled) filled++;
    y = t[k];     check k < filled;

A small array has a bit for each element instead, so that it may be filled in any order. Where the
indices are constants, all of it folds away.
"""

from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import ControlFlowGraph, Loop
from a3d.hls.ir.edit import restart
from a3d.hls.ir.model import ACCESSES, Array, Kernel, Node, const
from a3d.hls.parallel.loop_shape import require

_MOST_BITS = 32


def private_arrays(kernel: Kernel, loop: Loop, cfg: ControlFlowGraph) -> set[Array]:
    """The local arrays that only this loop uses, or its copies from other calls of its function."""
    copies = [each for each in cfg.loops if each.header.label == loop.header.label]
    within = {block for each in copies for block in each.blocks}
    elsewhere = {node.array for block in kernel.blocks if block not in within for node in block.ops}
    used = {node.array for node in loop.operations() if node.op in ACCESSES}
    return {array for array in used if array.kind == "local" and array not in elsewhere}


def check_written_first(loop: Loop, array: Array) -> None:
    """Add the checks. They use a variable, so `promote_variables` must follow."""
    has_bits = array.depth <= _MOST_BITS
    width = array.depth if has_bits else array.index_bits + 1
    written = Array("written", "variable", 1, width)
    for block in loop.blocks:
        build = Builder(block)
        for node in restart(block):
            if node.op in ACCESSES and node.array is array:
                build.line = node.line
                index, guard = node.args[:2]
                before = build.emit("get", width, array=written)
                track = _by_bits if has_bits else _by_prefix
                is_written, after = track(build, before, index)
                if node.op == "load":
                    require(build, build.binary("or", build.invert(guard), is_written))
                else:
                    build.emit("set", 0, build.select(guard, after, before), array=written)
            block.ops.append(node)
    loop.header.ops.insert(0, Node("set", 0, (const(0, width),), array=written))


def _by_bits(build: Builder, bits: Node, index: Node) -> tuple[Node, Node]:
    """Whether an element is written, and the record once it is."""
    is_written = build.resize(build.binary("lshr", bits, index), 1)
    return is_written, build.binary("or", bits, build.binary("shl", const(1, bits.width), index))


def _by_prefix(build: Builder, filled: Node, index: Node) -> tuple[Node, Node]:
    """The same, with the number of leading elements that are written."""
    index = build.resize(index, filled.width)
    is_next = build.compare("eq", index, filled)
    after = build.select(is_next, build.binary("add", index, 1), filled)
    return build.compare("ult", index, filled), after
