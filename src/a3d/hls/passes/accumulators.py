"""Scalar promotion (register promotion) of the array elements that a loop keeps updating.

    for (k...)                  t = c[i];
      c[i] += a[k];      ->     for (k...) t += a[k];
                                c[i] = t;

That takes a load and a store out of the recurrence. Afterwards a loop that touches only a few fixed
elements of an array loads them first and stores them last. The elements must be provably distinct,
and one that the loop never reached gets its own value back. `scalar_promotion.py` handles arrays
that are accessed at varying indices too.
"""

from collections import defaultdict
from itertools import combinations

from a3d.hls.analysis.affine import Affine, Sum
from a3d.hls.analysis.dependence import accesses_by_array
from a3d.hls.directives import Directives
from a3d.hls.ir.cfg import Loop
from a3d.hls.ir.edit import add_exit_blocks, add_preheaders, preheader
from a3d.hls.ir.model import TRUE, Array, Block, Kernel, Node
from a3d.hls.passes.simplify import simplify
from a3d.hls.passes.variables import promote_accesses

_MAX_ELEMENTS = 32


def run(kernel: Kernel, directives: Directives) -> None:
    """Promote the accumulators of pipelines, and of loops that repeated in the recorded call."""
    cfg = add_preheaders(kernel)
    affine = Affine(kernel)
    variables: dict[Node, Array] = {}
    promoted: defaultdict[Loop, list[list[Node]]] = defaultdict(list)
    for loop in cfg.loops:
        repeats = loop.header.count > preheader(loop).count
        if not repeats and loop.header.label not in directives.pipelined:
            continue
        for accesses in _fixed_elements(loop, affine, variables):
            array = accesses[0].array
            variables.update(dict.fromkeys(accesses, Array(array.name, "variable", 1, array.bits)))
            promoted[loop].append(accesses)
    exit_blocks = {loop: add_exit_blocks(kernel, loop) for loop in promoted}
    for loop, elements in promoted.items():
        for accesses in elements:
            _load_and_store(accesses, variables[accesses[0]], preheader(loop), exit_blocks[loop])

    if promoted:
        promote_accesses(kernel, variables)
    simplify(kernel)


def _load_and_store(
    accesses: list[Node], variable: Array, before: Block, after: list[Block]
) -> None:
    """Load one element in front of its loop, and store it behind if the loop writes it."""
    array, line = accesses[0].array, accesses[0].line
    index = accesses[0].args[0]
    first = Node("load", array.bits, (index, TRUE), array=array, line=line)
    before.ops += [first, Node("set", 0, (first,), array=variable)]
    if any(node.op == "store" for node in accesses):
        for block in after:
            last = Node("get", array.bits, array=variable)
            block.ops += [last, Node("store", 0, (index, TRUE, last), array=array, line=line)]


def _fixed_elements(loop: Loop, affine: Affine, taken: dict[Node, Array]) -> list[list[Node]]:
    """The accesses to each element that qualifies. An outer loop may have `taken` some already."""
    varying = loop.definitions()
    free = (node for node in loop.operations() if node not in taken)
    found: list[list[Node]] = []
    for array, accesses in accesses_by_array(free).items():
        # Storing an element's own value back would undo what another core or thread has written.
        if array.is_remote or array.kind in ("channel", "register"):
            continue
        fixed = not any(node.args[0] in varying for node in accesses)
        written = any(node.op == "store" for node in accesses)
        if not fixed or not written:
            continue
        elements: defaultdict[Sum, list[Node]] = defaultdict(list)
        for node in accesses:
            elements[affine.index(node)].append(node)
        pairs = combinations(elements.values(), 2)
        if len(elements) <= _MAX_ELEMENTS and all(affine.distinct(a[0], b[0]) for a, b in pairs):
            found += elements.values()
    return found
