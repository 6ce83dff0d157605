"""The master's side of a parallel loop: what takes the loop's place.

fork:   store the arguments, once; poll until no worker is busy, and fail if one has failed
join:   for each worker, combine its share into every total
after:  work out the last values of the induction variables
"""

from collections.abc import Mapping
from dataclasses import dataclass

from a3d.hls.ir.builder import Builder
from a3d.hls.ir.edit import preheader, restart, substitute
from a3d.hls.ir.model import (
    FALSE,
    NO_ARRAY,
    STATUS_BITS,
    TRUE,
    Array,
    Block,
    Exit,
    Kernel,
    Node,
    const,
)
from a3d.hls.parallel.loop_shape import CountedLoop, value_at
from a3d.hls.parallel.team import (
    ARGUMENTS,
    CORE_BITS,
    CORES,
    MAX_CORES,
    PROGRESS,
    RESULTS,
    RESULTS_LATENCY,
    join_label,
)


@dataclass(frozen=True)
class Channels:
    """The master's ends. A word is as wide as the job that needs the most."""

    arguments: Array
    progress: Array
    results: Array
    cores: Node

    @classmethod
    def add_to(cls, kernel: Kernel) -> "Channels":
        """New ones, whose words have no bits yet."""
        arguments = Array(ARGUMENTS, "channel", 1, 0, volatile=True)
        progress = Array(PROGRESS, "channel", 1, STATUS_BITS + 1, volatile=True)
        results = Array(RESULTS, "channel", MAX_CORES, 0, latency=RESULTS_LATENCY, volatile=True)
        cores = Array(CORES, "scalar", 1, CORE_BITS)
        kernel.arrays += [arguments, progress, results, cores]
        return cls(arguments, progress, results, Node("input", CORE_BITS, array=cores))


def replace_loop(
    kernel: Kernel, shape: CountedLoop, count: Node, arguments: Node, channels: Channels
) -> None:
    """The loop's blocks leave the kernel. `fit_words` must follow the last such call."""
    label, entries = shape.loop.header.label, shape.leave.count
    after = Block(
        f"after_{label}", exits=[Exit(TRUE, shape.leave.target, shape.leave.args, entries)]
    )
    kernel.blocks = [block for block in kernel.blocks if block not in shape.loop.blocks]
    kernel.blocks.append(after)
    last: dict[Node, Node] = {}
    done = Exit(TRUE, after, [], entries)
    if shape.reductions:
        join, last = _join(shape, after, channels)
        done = Exit(TRUE, join, [const(0, CORE_BITS)], entries)
        done.args += [total.first for total in shape.reductions.values()]
        kernel.blocks.append(join)
    fork = _fork(label, arguments, done, channels)
    kernel.blocks.append(fork)
    preheader(shape.loop).exits = [Exit(TRUE, fork, [TRUE], entries)]

    build = Builder(after)
    following = dict(zip(shape.loop.header.params, shape.back.args, strict=True))
    for param, induction in shape.inductions.items():
        last[param] = value_at(build, induction, build.binary("sub", count, 1))
        last[following[param]] = value_at(build, induction, count)
    for block in kernel.blocks:
        substitute(block, last)


def _fork(label: str, arguments: Node, done: Exit, channels: Channels) -> Block:
    """The store is inside the loop, since a block of its own would be merged with the one before.

    It could then be scheduled ahead of a store that the workers need.
    """
    is_first = Node("param", 1, name="first_poll")
    fork = Block("fork", [is_first], label=f"{label}_fork")
    build = Builder(fork)
    build.emit("store", 0, FALSE, is_first, arguments, array=channels.arguments)
    progress = build.emit("load", channels.progress.bits, FALSE, TRUE, array=channels.progress)
    status = build.resize(progress, STATUS_BITS)
    is_clean = build.binary("or", is_first, build.compare("eq", status, 0))
    build.emit("check", 0, build.invert(is_clean), status)
    waits = build.binary("or", is_first, build.field(progress, STATUS_BITS, 1))
    done.condition = build.invert(waits)
    fork.exits = [Exit(waits, fork, [FALSE], done.count), done]
    return fork


def _join(shape: CountedLoop, after: Block, channels: Channels) -> tuple[Block, dict[Node, Node]]:
    """Also gives the values that replace the totals of the loop's last iteration."""
    core = Node("param", CORE_BITS, name="core")
    totals = [Node("param", param.width, name=param.name) for param in shape.reductions]
    join = Block("join", [core, *totals], label=join_label(shape.loop.header.label))
    build = Builder(join)
    index = build.resize(core, channels.results.index_bits)
    bits = sum(each.width for each in totals)
    channels.results.bits = max(channels.results.bits, bits)
    word = build.emit("load", bits, index, TRUE, array=channels.results)
    last = {}
    low = 0
    for total, reduction in zip(totals, shape.reductions.values(), strict=True):
        share = build.field(word, low, total.width)
        last[reduction.following] = reduction.kind.apply(build, total, share)
        low += total.width
    next_core = build.binary("add", core, 1)
    goes_on = build.compare("ult", next_core, channels.cores)
    join.exits = [
        Exit(goes_on, join, [next_core, *last.values()]),
        Exit(build.invert(goes_on), after, [], shape.leave.count),
    ]
    return join, last


def fit_words(kernel: Kernel, widths: Mapping[Array, int]) -> None:
    """Give the channels their widths, and extend or cut each job's word to match."""
    for array, bits in widths.items():
        array.bits = bits
    for block in kernel.blocks:
        build = Builder(block)
        for node in restart(block):
            if node.array in widths and node.op == "store":
                node.args = (*node.args[:2], build.resize(node.args[2], node.array.bits))
            elif node.array in widths and node.width < node.array.bits:
                word = build.emit("load", node.array.bits, *node.args, array=node.array)
                node.op, node.args, node.array = "trunc", (word,), NO_ARRAY
            block.ops.append(node)
