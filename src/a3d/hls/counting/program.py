"""A kernel's IR as a C++ library that exports `a3d_run` and counts the exits that it takes."""

from a3d.abi.interface import Interface
from a3d.hls.ir.cfg import ControlFlowGraph
from a3d.hls.ir.model import Block, Exit, Kernel, Node

_FORMS = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "xor": "{0} ^ {1}",
    "udiv": "divide({0}, {1})",
    "urem": "modulo({0}, {1})",
    "sdiv": "divide({signed[0]}, {signed[1]})",
    "srem": "modulo({signed[0]}, {signed[1]})",
    "isqrt": "isqrt<{width}>({0})",
    "shl": "(U<{width} + 1>){0} << at_most<{last}>({1}, {width})",
    "lshr": "(U<{width} + 1>){0} >> at_most<{last}>({1}, {width})",
    "ashr": "{signed[0]} >> at_most<{last}>({1}, {width})",
    "eq": "{0} == {1}",
    "ult": "{0} < {1}",
    "slt": "{signed[0]} < {signed[1]}",
    "select": "{0} ? {1} : {2}",
    "trunc": "{0}",
    "zext": "{0}",
    "sext": "{signed[0]}",
    "fadd": "bits(real({0}) + real({1}))",
    "fmul": "bits(real({0}) * real({1}))",
    "fma": "bits(__builtin_elementwise_fma(real({0}), real({1}), real({2})))",
    "fdiv": "bits(real({0}) / real({1}))",
    "fsqrt": "bits(__builtin_elementwise_sqrt(real({0})))",
    "fcmp": "order(real({0}), real({1}))",
    "floor": "bits(__builtin_elementwise_floor(real({0})))",
    "ceil": "bits(__builtin_elementwise_ceil(real({0})))",
    "ftrunc": "bits(__builtin_elementwise_trunc(real({0})))",
    "round": "bits(__builtin_elementwise_round(real({0})))",
    "rint": "bits(__builtin_elementwise_rint(real({0})))",
    "fconvert": "bits(({real})real({0}))",
    "sitofp": "bits(({real}){signed[0]})",
    "uitofp": "bits(({real}){0})",
    "fptosi": "whole(real({0}))",
    "fptoui": "whole(real({0}))",
    "lookup": "{0} < {depth}u ? {array}[{0}] : 0",
    "load": "{1} && {0} < {depth}u ? {array}[{0}] : JUNK",
}


PROBE_BITS = 16


def is_probe(node: Node) -> bool:
    """A check with a status of `PROBE_BITS` ends no call. Its failures are counted by that status."""
    return node.op == "check" and node.args[1].width == PROBE_BITS


def write_program(kernel: Kernel, interface: Interface) -> str:
    """The source text. Exits and loops are numbered in the order of the blocks."""
    writer = _ProgramWriter(kernel, interface)
    entry = [
        'extern "C" __attribute__((visibility("default")))',
        "uint32_t a3d_run(void *const *ports, const uint64_t *, uint64_t *) {",
        "uint32_t status = run(ports);",
        f"report(exits, {writer.counters}, loops, {len(writer.loops)});",
        "return status;",
        "}\n",
    ]
    return "\n".join([*writer.lines(), *entry])


def write_run(kernel: Kernel, interface: Interface) -> str:
    """That text without its entry: the function `run`, and the array `exits` in which it counts."""
    return "\n".join(_ProgramWriter(kernel, interface).lines())


class _ProgramWriter:
    def __init__(self, kernel: Kernel, interface: Interface) -> None:
        self.kernel = kernel
        self.interface = interface
        self.cfg = ControlFlowGraph(kernel)
        self.arrays = {array: f"m{number}" for number, array in enumerate(kernel.arrays)}
        values = [
            node for block in kernel.blocks for node in (*block.params, *block.ops) if node.width
        ]
        self.values = {node: f"v{number}" for number, node in enumerate(values)}
        edges = [edge for block in kernel.blocks for edge in block.exits]
        self.exits = {edge: number for number, edge in enumerate(edges)}
        self.loops = {loop: number for number, loop in enumerate(self.cfg.loops)}
        probes = [node.args[1].value for node in kernel.operations() if is_probe(node)]
        self.counters = len(self.exits) + max(probes, default=-1) + 1
        """One for each exit, and then one for each probe."""

    def lines(self) -> list[str]:
        lines = [
            '#include "a3d_counting.h"',
            f"static uint64_t exits[{self.counters}];",
            f"static Trips loops[{len(self.loops) + 1}];",
            "static uint32_t run(void *const *ports) {",
        ]
        for number, (array, name) in enumerate(self.arrays.items()):
            if array.kind == "table":
                contents = ", ".join(map(hex, array.contents))
                lines.append(f"static const uint64_t {name}[] = {{{contents}}};")
            elif array.kind == "local":
                fill = f"for (auto &word : {name}) word = JUNK;"
                lines.append(f"static U<{array.bits}> {name}[{array.depth}]; {fill}")
            else:
                bits = 8 * self.interface.ports[number].dtype.itemsize
                lines.append(f"auto {name} = (uint{bits}_t *)ports[{number}];")
        lines += [f"U<{node.width}> {name};" for node, name in self.values.items()]
        for block in self.kernel.blocks:
            lines.append(f"b{self.cfg.position[block]}:")
            loop = self.cfg.loop_of.get(block)
            if loop and loop.header is block:
                lines.append(f"loops[{self.loops[loop]}].iterations++;")
            lines += [self._statement(node) for node in block.ops if node.op != "assume"]
            lines += [
                f"if ({self._value(edge.condition)}) {{ {self._exit(block, edge)} }}"
                for edge in block.exits
            ]
            lines.append("abort();")
        return [*lines, "}"]

    def _value(self, node: Node) -> str:
        if node.op == "const":
            return f"(U<{node.width}>){node.value:#x}__uwb"
        if node.op == "input":
            return f"(U<{node.width}>)*{self.arrays[node.array]}"
        return self.values[node]

    def _extended(self, node: Node, signed: bool) -> str:
        return f"sign<{node.width}>({self._value(node)})" if signed else self._value(node)

    def _statement(self, node: Node) -> str:
        args = [self._value(arg) for arg in node.args]
        array = node.array
        if is_probe(node):
            return f"if ({args[0]}) exits[{len(self.exits) + node.args[1].value}]++;"
        if node.op == "check":
            return f"if ({args[0]} && {args[1]}) return {args[1]};"
        if node.op == "store":
            word = self._extended(node.args[2], array.signed)
            wanted = f"{args[1]} && {args[0]} < {array.depth}u"
            return f"if ({wanted}) {self.arrays[array]}[{args[0]}] = {word};"
        if node.op == "load" and array.lanes > 1:
            elements = self.interface.ports[list(self.arrays).index(array)].depth
            word = (
                f"packed<{array.bits}, {array.lanes}>({self.arrays[array]}, {elements}, {args[0]})"
            )
            return f"{self.values[node]} = {word};"
        expression = _FORMS[node.op].format(
            *args,
            signed=[self._extended(arg, True) for arg in node.args],
            width=node.width,
            last=node.args[-1].width,
            real="float" if node.width == 32 else "double",
            array=self.arrays.get(array),
            depth=array.depth,
        )
        return f"{self.values[node]} = {expression};"

    def _exit(self, block: Block, edge: Exit) -> str:
        steps = [f"exits[{self.exits[edge]}]++;"]
        loop = self.cfg.loop_of.get(block)
        while loop and edge.target not in loop.blocks:
            steps.append(f"loops[{self.loops[loop]}].leave();")
            loop = loop.parent
        if edge.target:
            # The arguments go through temporaries, since one may read another's parameter.
            steps += [
                f"auto t{position} = {self._value(arg)};" for position, arg in enumerate(edge.args)
            ]
            steps += [
                f"{self.values[param]} = t{position};"
                for position, param in enumerate(edge.target.params)
            ]
            return " ".join([*steps, f"goto b{self.cfg.position[edge.target]};"])
        results = list(zip(self.kernel.outputs, edge.args, strict=True))
        steps += [
            f"auto t{n} = {self._extended(arg, scalar.signed)};"
            for n, (scalar, arg) in enumerate(results)
        ]
        steps += [f"*{self.arrays[scalar]} = t{n};" for n, (scalar, _) in enumerate(results)]
        return " ".join([*steps, "return 0;"])
