"""Shift-register inference: on some devices one LUT holds many stages of a bit that only waits.

Synthesis finds such runs by itself, if nothing taps them and they have one enable. With an II of 1
they have none. Otherwise each stage has that of its own cycle, so a long run gets a common one:

    if (cycle[2]) r1 <= r0;                 phase_0 = cycle[0] | cycle[2] | cycle[4] | ...
    if (cycle[4]) r2 <= r1;        ->       if (phase_0) r1 <= r0;
                                            if (phase_0) r2 <= r1;

A stage then also moves on when no iteration follows. By then its own iteration has read it.
"""

import math

from a3d.hls.binding.netlist import AnyOf, Net, Netlist, Register
from a3d.hls.binding.registers import BoundBlock, Run
from a3d.hls.scheduling.bits import Bit

_LEAST_INFERRED = 3
"""The shortest run that Yosys and Vivado put into a LUT."""
_LEAST_WORTHWHILE = 8
"""A shorter run stays in flip-flops if it can, since a design usually runs out of LUTs first."""


def pack_runs(netlist: Netlist, runs: list[Run], stages_per_lut: int) -> None:
    """Give long runs a common enable, and mark all that will lie in LUTs."""
    phases: dict[tuple[BoundBlock, int], Net] = {}
    for run in runs:
        ii, length = run.bound.schedule.ii, len(run.registers)
        if not ii or length < (_LEAST_INFERRED if ii == 1 else _LEAST_WORTHWHILE):
            continue
        for register in run.registers:
            register.lut_share = math.ceil(length / stages_per_lut) / length
        if ii > 1:
            key = run.bound, run.cycle % ii
            if key not in phases:
                phases[key] = _phase(netlist, *key)
            for register in run.registers:
                _enable_by(register, phases[key])


def _phase(netlist: Netlist, bound: BoundBlock, phase: int) -> Net:
    """High whenever a pipeline's iterations are in these cycles, modulo its II."""
    cycles = range(phase, bound.schedule.depth, bound.schedule.ii or 1)
    net = netlist.net(f"{bound.state.name}_phase", 1)
    bound.section.add(AnyOf(net, [(bound.at(cycle),) for cycle in cycles]))
    return net


def _enable_by(register: Register, enable: Net) -> None:
    (signal,) = register.choice
    register.choice[signal] = [(Bit(enable),)]
