"""Puts designs together as a system: one clock, and memories within the board's budget."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from a3d.abi.interface import Interface
from a3d.hls.design import Design
from a3d.hls.kernel_info import KernelInfo
from a3d.system.memories import Tenant, allocate, streamed_arrays
from a3d.system.model import Core, System
from a3d.technology.board import Board
from a3d.technology.resources import Resources


@dataclass(frozen=True)
class Part:
    """One kernel's design, with its estimated or synthesised figures."""

    kernel: str
    design_id: str
    folder: Path
    """Where its Verilog is."""
    design: Design
    interface: Interface
    info: KernelInfo
    logic: Resources
    """Of a design with parallel loops, its master's."""
    critical_ns: float
    cycles: int
    """Of the core alone, on the largest recorded call."""
    worker_logic: Resources = field(default_factory=Resources)
    workers: int = 1

    @property
    def all_logic(self) -> Resources:
        """With every worker."""
        return self.logic + self.worker_logic * self.workers


def estimated_logic(design: Design) -> tuple[Resources, Resources]:
    """What the scheduler expects a core or a master to take, and each worker."""
    if parts := design.parallelism:
        master, worker = (
            Resources(luts=round(module.area), registers=module.register_bits, dsps=module.dsps)
            for module in (parts.master, parts.worker)
        )
        return master, worker
    registers = design.register_bits + design.operator_register_bits
    return Resources(luts=round(design.area), registers=registers, dsps=design.dsps), Resources()


def clock_mhz(board: Board, critical_ns: float) -> int:
    """The clock that a card is given for a predicted critical path."""
    period_ns = max(critical_ns, board.device.shell_ns) * board.device.margin
    return max(1, min(math.floor(round(1000 / period_ns, 6)), board.most_mhz))


def assemble(board: Board, parts: Sequence[Part]) -> System:
    """The system of some designs. `Board.misfit` tells whether it is too large."""
    tenants = [
        Tenant(part.design, part.all_logic, streamed_arrays(part.info), part.workers)
        for part in parts
    ]
    allocation = allocate(board, tenants)
    cores = [
        Core(
            kernel=part.kernel,
            design_id=part.design_id,
            design=part.design,
            interface=part.interface,
            arrays=arrays,
            logic=part.all_logic,
            workers=part.workers,
            cycles=part.cycles,
        )
        for part, arrays in zip(parts, allocation.arrays, strict=True)
    ]
    critical_ns = max(board.device.shell_ns, *(part.critical_ns for part in parts))
    return System(
        board=board,
        clock_mhz=clock_mhz(board, critical_ns),
        critical_ns=round(critical_ns, 2),
        cores=cores,
        resources=allocation.resources,
    )
