"""A design's figures on a board, where it is judged with its workers, its shell and its RAMs."""

from dataclasses import dataclass
from pathlib import Path

from a3d.abi.interface import Interface
from a3d.dse.point import Figures, Rams
from a3d.hls.design import Design, Infeasible
from a3d.hls.kernel_info import ANALYSIS, KernelInfo
from a3d.system.assembly import Part, assemble
from a3d.system.sizing import with_workers
from a3d.system.timing import DEMAND, Demand, predict
from a3d.technology.board import Board
from a3d.technology.resources import Resources

OBTAINED = "cycles simulated; core synthesised, shell modelled; clock predicted"


@dataclass(frozen=True)
class Setting:
    """A kernel, the card that it has to itself, and the run that it is for."""

    board: Board
    info: KernelInfo
    demand: Demand
    most_workers: int

    @classmethod
    def of(cls, board: Board, analysis: Path, most_workers: int) -> "Setting":
        """Outside a run, nothing is known but the counted call."""
        info = KernelInfo.load(analysis / ANALYSIS)
        demand = Demand(calls=1, mean_work=1, most_work=1, elements={})
        if (analysis / DEMAND).exists():
            demand = Demand.load(analysis / DEMAND)
        return cls(board, info, demand, most_workers)


def board_figures(
    setting: Setting,
    design: Design,
    logic: tuple[Resources, Resources],
    critical_ns: float,
    cycles: int,
) -> Figures:
    """`logic` is that of the core or master, and of a worker. One that does not fit is `Infeasible`."""
    board, info = setting.board, setting.info
    no_ports = Interface(top=info.top, ports=[])  # only a driver needs them
    part = Part(
        info.top, "", Path(), design, no_ports, info, logic[0], critical_ns, cycles, logic[1]
    )
    system = assemble(board, [with_workers(board, part, setting.demand, setting.most_workers)])
    used, (core,) = system.resources, system.cores
    if misfit := board.misfit(used):
        raise Infeasible(misfit)
    blocks = Resources(dsps=used.dsps, block_rams=used.block_rams, ultra_rams=used.ultra_rams)
    rams = Rams(
        bits=sum(a.rows * a.parts * a.memory.banks * a.memory.bits * a.copies for a in core.arrays),
        banks=sum(each.memory.banks * each.copies for each in core.arrays),
        ports=sum(len(each.memory.ports) * each.copies for each in core.arrays),
        cost=round(board.price(blocks)),
    )
    prediction = predict(system, core, info, setting.demand)
    seconds = prediction.compute_seconds + prediction.link_seconds
    return Figures(
        cycles=cycles,
        clock_ns=round(1000 / system.clock_mhz, 2),
        area=used.luts,
        rams=rams,
        resources=used,
        workers=core.workers,
        call_ns=round(1e9 * seconds / max(prediction.calls, 1)),
    )
