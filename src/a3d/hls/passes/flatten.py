"""Pipelining a loop that holds other loops."""

from collections.abc import Collection
from dataclasses import replace

from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import Flow, Loop
from a3d.hls.ir.edit import export, substitute
from a3d.hls.ir.model import TRUE, Array, Block, Exit, Kernel, Node, const
from a3d.hls.passes.simplify import simplify
from a3d.hls.passes.variables import promote_variables


def flatten_nests(kernel: Kernel, pipelined: Collection[str]) -> None:
    """Afterwards a pipelined loop holds no other. Each iteration resumes the nest where the one before left off.

    An inner loop then starts without waiting for the pipeline to drain, but the code around it takes RAM ports in
    every iteration, and strides no longer tell accesses apart.
    """
    while nest := next((loop for loop in Flow(kernel).loops if loop.children and loop.header.label in pipelined), None):
        _flatten(kernel, nest)
        promote_variables(kernel)
        simplify(kernel)


def _flatten(kernel: Kernel, nest: Loop) -> None:
    pauses = _pauses(nest, Flow(kernel))
    resumed = list(dict.fromkeys([nest.header, *(way.target for way in pauses if way.target)]))
    state = Node("param", (len(resumed) - 1).bit_length(), name="place")
    head = Block("nest", [state], label=nest.header.label)
    for place, block in enumerate(resumed):
        count = sum(way.count for way in pauses if way.target is block)
        head.exits.append(Exit(Builder(head).compare("eq", state, place), block, [], count))
    for node in nest.operations():
        node.address = node.address and replace(node.address, stride=None)
    variables = {param: Array(param.name, "variable", 1, param.width) for block in resumed for param in block.params}
    steps = []
    for way in [way for block in kernel.blocks for way in block.exits]:
        if way.target and way.target in resumed:
            pairs = zip(way.target.params, way.args, strict=True)
            sets = [Node("set", 0, (arg,), array=variables[param]) for param, arg in pairs]
            onward = Exit(TRUE, way.target, [], way.count)
            if way in pauses:
                onward.target, onward.args = head, [const(resumed.index(way.target), state.width)]
            steps.append(Block("step", [], sets, [onward]))
            way.target, way.args = steps[-1], []
    kernel.blocks += [head, *steps]
    for block in kernel.blocks:
        reads = {use: Node("get", use.width, array=variables[use]) for use in block.uses() if use in variables}
        substitute(block, reads)
        block.ops[:0] = reads.values()
    for block in nest.blocks:
        block.label, block.params = "", [] if block in resumed else block.params
        export(kernel, [block])


def _pauses(nest: Loop, flow: Flow) -> dict[Exit, None]:
    """The exits that end an iteration: every back edge, and those after loads that may give an inner loop's bounds."""
    loops = [loop for loop in flow.loops if loop.header in nest.blocks]
    ways = [way for _, way in nest.entries] + [way for loop in loops for _, way in loop.latches]
    for inner in loops[1:]:
        before: dict[Block, None] = {}
        waiting = [source for source, _ in inner.entries]
        while waiting:
            if (block := waiting.pop()) not in before and flow.loop_of[block] is inner.parent:
                before[block] = None
                waiting += [] if block is flow.loop_of[block].header else [source for source, _ in flow.incoming[block]]
        if any(node.op == "load" for block in before for node in block.ops):
            onward = (way for block in before for way in block.exits)
            ways += [way for way in onward if way.target in nest.blocks and way.target not in before]
    return dict.fromkeys(ways)
