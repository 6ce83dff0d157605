"""Scalar promotion of a pipeline's fixed elements, with run-time alias checks.

    for (j...) {              t = f[i];
      f[i] += d;              for (j...) {
      f[j] -= d;       ->       t += d;
    }                           v = (j == i ? t : f[j]) - d;  f[j] = v;  if (j == i) t = v;
                              }
                              f[i] = t;

Afterwards such an element is in a register during the loop, and the accesses that may alias it
compare their index with its. One that hits it reads or writes the register, so the result is the
same whether or not they collide. `accumulators.py` handles the case that needs no checks.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import combinations

from a3d.hls.analysis.banks import PORTS
from a3d.hls.analysis.dependence import accesses_by_array, address, may_alias
from a3d.hls.directives import Directives
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import ControlFlowGraph, Loop
from a3d.hls.ir.edit import add_exit_blocks, add_preheaders, become, carry, preheader, restart
from a3d.hls.ir.model import TRUE, Array, Kernel, Node
from a3d.hls.passes.if_conversion import if_convert

_MAX_COMPARATORS = 24


def run(kernel: Kernel, directives: Directives) -> None:
    """Promote in the pipelines."""
    promote_elements(kernel, directives.pipelined)


def promote_elements(kernel: Kernel, labels: Collection[str]) -> None:
    """Promote in the loops with these labels, each of which must be a single block."""
    loops = ControlFlowGraph(kernel).loops
    if not any(loop.header.label in labels and candidates(loop) for loop in loops):
        return
    for loop in add_preheaders(kernel).loops:
        if loop.header.label in labels and (found := candidates(loop)):
            exit_blocks = add_exit_blocks(kernel, loop)
            for fixed, others in found:
                stores = _promote(loop, fixed, others[0].array)
                for block in exit_blocks:
                    block.ops += [replace(store) for store in stores]
    if_convert(kernel, labels)  # merges the new blocks into their neighbours


def candidates(loop: Loop) -> list[tuple[dict[Node, Node], list[Node]]]:
    """For each array that qualifies, its accesses at fixed indices, and the others.

    Each of the former comes with the first access to its element, which stands for the element.
    """
    varying = loop.definitions()
    found = []
    for array, accesses in accesses_by_array(loop.operations()).items():
        if array.is_remote:  # as in `accumulators.py`
            continue
        firsts: dict[Node, Node] = {}
        fixed = {}
        for node in accesses:
            index = node.args[0]
            if index not in varying:
                fixed[node] = firsts.setdefault(index, node)
        others = [node for node in accesses if node not in fixed]
        comparators = len(firsts) * len({node.args[0] for node in others})
        separate = not any(may_alias(a, b) for a, b in combinations(firsts.values(), 2))
        if separate and len(accesses) > PORTS and 0 < comparators <= _MAX_COMPARATORS:
            found.append((fixed, others))
    return found


def _promote(loop: Loop, fixed: dict[Node, Node], array: Array) -> list[Node]:
    """Move an array's fixed elements to parameters, and give the stores that follow the loop."""
    block = loop.header
    build = Builder(block)
    params = {element: Node("param", array.bits, name=array.name) for element in fixed.values()}
    # By element, the stores so far in this iteration, each with the condition that it hits.
    writes: dict[Node, list[tuple[Node, Node]]] = {element: [] for element in params}
    # By element, an access to it that holds outside the loop.
    outside = {
        element: replace(element, address=replace(address(element), stride=None))
        for element in params
    }

    def current(element: Node, reader: Node) -> Node:
        """The element's value for one reader. Stores that surely go elsewhere stay off its path."""
        value = params[element]
        for hit, store in writes[element]:
            if may_alias(store, reader):
                value = build.select(hit, store.args[2], value)
        return value

    for node in restart(block):
        build.line = node.line
        if node in fixed and node.op == "store":
            writes[fixed[node]].append((node.args[1], node))
            continue
        if node in fixed:
            become(node, current(fixed[node], node))
        elif node.array is array:
            index, guard = node.args[:2]
            hits = {
                element: build.compare("eq", index, access.args[0])
                for element, access in outside.items()
                if may_alias(access, node)
            }
            if node.op == "store":
                for element, hit in hits.items():
                    writes[element].append((build.binary("and", guard, hit), node))
            else:
                value = build.copy(node, node.args)
                for element, hit in hits.items():
                    value = build.select(hit, current(element, node), value)
                become(node, value)
        block.ops.append(node)
    stores = []
    for element, access in outside.items():
        index = access.args[0]
        last = current(element, access)
        first = replace(access, op="load", width=array.bits, args=(index, TRUE))
        preheader(loop).ops.append(first)
        carry(loop, params[element], first, last)
        if any(store in fixed for _, store in writes[element]):
            stores.append(replace(access, op="store", width=0, args=(index, TRUE, last)))
    return stores
