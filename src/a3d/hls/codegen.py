"""From a kernel whose directives are applied to its Verilog and the record that describes it."""

import shutil
from collections import Counter
from pathlib import Path

from a3d.hls.binding.area import estimate_area, live_bits
from a3d.hls.binding.bind import bind
from a3d.hls.binding.netlist import Instance, Register
from a3d.hls.design import Design, LoopSchedule
from a3d.hls.directives import Directives
from a3d.hls.ir.cfg import ControlFlowGraph
from a3d.hls.ir.model import Block, Kernel
from a3d.hls.operators.catalogue import Catalogue, library_files
from a3d.hls.operators.model import Implementation
from a3d.hls.scheduling.schedule import Schedule, schedule
from a3d.hls.verilog.module import module_text
from a3d.technology.model import Technology


def build(kernel: Kernel, directives: Directives, technology: Technology, out: Path) -> Design:
    """Write a design with no parallel loop to the folder `out`, or raise `Infeasible`."""
    top = f"{kernel.name}_top"  # a C name can be a Verilog keyword
    design, _ = write_module(kernel, top, directives, technology, out)
    design.serial_cycles = design.cycles
    return design


def write_module(
    kernel: Kernel, top: str, directives: Directives, technology: Technology, out: Path
) -> tuple[Design, Schedule]:
    """Write the module `top` and its operators to the folder `out`, or raise `Infeasible`.

    The design's cycles are those of the counted call.
    """
    catalogue = Catalogue(technology, directives.clock_ns)
    scheduled = schedule(kernel, directives, catalogue)
    stages_per_lut = technology.board.device.stages_per_lut if technology.board else 0
    netlist = bind(scheduled, technology.confines_addresses, stages_per_lut)
    live = live_bits(netlist)
    variants = [
        element.variant
        for element in netlist.elements()
        if isinstance(element, Instance) and element.net in live
    ]
    out.mkdir(parents=True, exist_ok=True)
    (out / f"{top}.v").write_text(module_text(top, netlist, live, directives), encoding="utf-8")
    library = library_files(variants)
    for path in library:
        shutil.copyfile(path, out / path.name)
    inside_units_ns = [variant.longest_ns for variant in variants]
    longest_ns = max([_longest_ns(scheduled, catalogue), *inside_units_ns])
    registers = [element for element in netlist.elements() if isinstance(element, Register)]
    dsps = sum(variant.dsps for variant in variants)
    dsp_area = dsps * technology.dsp.price if technology.dsp else 0
    design = Design(
        top=top,
        verilog=[f"{top}.v", *(path.name for path in library)],
        directives=directives,
        cycles=1 + round(sum(block.cycles for block in scheduled.blocks.values())),
        clock_ns=min(round(technology.period(longest_ns), 2), directives.clock_ns),
        area=round(estimate_area(netlist, live, catalogue) - dsp_area),
        scalars=netlist.scalars,
        memories=netlist.memories,
        loops=_loops(scheduled),
        units=Counter(str(variant.operation) for variant in variants),
        states=sum(block.depth for block in scheduled.blocks.values()),
        register_bits=sum(live[register.net] for register in registers if not register.lut_share),
        operator_register_bits=sum(map(_register_bits, variants)),
        dsps=dsps,
        confines_addresses=technology.confines_addresses,
    )
    return design, scheduled


def _register_bits(variant: Implementation) -> int:
    """Each stage of a pipeline is taken to hold about as much as the operands."""
    stages = -(-variant.latency // variant.interval)
    return stages * sum(number.bits for number in variant.operation.operands)


def _longest_ns(scheduled: Schedule, catalogue: Catalogue) -> float:
    """The critical path outside the library modules."""
    enable_ns = catalogue.mux(1).delay_ns
    paths = []
    for block in scheduled.blocks.values():
        times = block.times
        for task, timing in block.timings.items():
            paths.append(times.ready_ns[task] + enable_ns)
            paths.append(times.end_ns(task, timing, times.start[task]))
    return max(paths)


def _loops(scheduled: Schedule) -> list[LoopSchedule]:
    cfg = ControlFlowGraph(scheduled.kernel)
    loops = []
    for loop in cfg.loops:
        # The depth is the longest path through the loop's blocks; those of inner loops count zero.
        finished: dict[Block, int] = {}
        for block in loop.blocks:
            before = [finished[source] for source, _ in cfg.incoming[block] if source in finished]
            own = scheduled.blocks[block].depth if cfg.loop_of[block] is loop else 0
            finished[block] = max(before, default=0) + own
        loops.append(
            LoopSchedule(
                label=loop.header.label,
                ii=scheduled.blocks[loop.header].ii,
                depth=max(finished.values()),
                limit=scheduled.limits.get(loop.header, ""),
            )
        )
    return loops
