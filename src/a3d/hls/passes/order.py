"""The order of the passes."""

from collections.abc import Callable
from functools import partial

from a3d.hls.directives import Directives
from a3d.hls.ir.cfg import Flow
from a3d.hls.ir.model import Kernel
from a3d.hls.passes.accumulators import keep_accumulators
from a3d.hls.passes.addresses import note_addresses
from a3d.hls.passes.bounds import record_bounds
from a3d.hls.passes.fit_tests import read_top_bits
from a3d.hls.passes.forward import forward_memory
from a3d.hls.passes.hoist import hoist_invariants
from a3d.hls.passes.narrow import narrow
from a3d.hls.passes.regions import form_regions
from a3d.hls.passes.rotate import rotate_loops
from a3d.hls.passes.simplify import simplify
from a3d.hls.passes.small_arrays import dissolve_small_arrays
from a3d.hls.passes.strength import reduce_strength
from a3d.hls.passes.unroll import unroll_loops
from a3d.hls.passes.variables import promote_variables

Pass = Callable[[Kernel], None]

GENERAL: tuple[Pass, ...] = (
    promote_variables,
    simplify,
    dissolve_small_arrays,
    rotate_loops,
    forward_memory,
    record_bounds,
    read_top_bits,
)
"""Run once per kernel, before branches are counted."""


def directed(directives: Directives) -> list[Pass]:
    """The passes that make a design point's regions out of the general form."""
    pipelined = {label for label, ii in directives.pipeline.items() if ii}

    def interleave(kernel: Kernel) -> None:
        for array in kernel.arrays:
            array.banks = min(directives.interleave.get(array.name, 1), 1 << (array.depth.bit_length() - 1))

    def cheapen(kernel: Kernel) -> None:
        in_pipeline = {block for loop in Flow(kernel).loops if loop.header.label in pipelined for block in loop.blocks}
        reduce_strength(kernel, lambda block: block in in_pipeline or (directives.goal == "latency" and block.count > 1))

    return [
        partial(unroll_loops, factors=directives.unroll),
        dissolve_small_arrays,
        partial(hoist_invariants, pipelined=pipelined),
        keep_accumulators,
        forward_memory,
        interleave,
        note_addresses,
        narrow,
        cheapen,
        narrow,
        partial(form_regions, pipelined=pipelined),
    ]
