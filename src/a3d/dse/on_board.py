"""A design's figures on a board, where it is judged with the shell and the RAMs that it needs."""

from a3d.dse.point import Figures, Rams
from a3d.hls.design import Design, Infeasible
from a3d.hls.kernel_info import KernelInfo
from a3d.system.assembly import clock_mhz
from a3d.system.memories import Tenant, allocate, streamed_arrays
from a3d.technology.board import Board
from a3d.technology.resources import Resources

OBTAINED = "cycles simulated; core synthesised, shell modelled; clock predicted"


def board_figures(
    board: Board,
    design: Design,
    info: KernelInfo,
    logic: Resources,
    critical_ns: float,
    cycles: int,
) -> Figures:
    """Those of a core with the card to itself. One that does not fit is `Infeasible`."""
    allocation = allocate(board, [Tenant(design, logic, streamed_arrays(info))])
    used, (arrays,) = allocation.resources, allocation.arrays
    if misfit := board.misfit(used):
        raise Infeasible(misfit)
    blocks = Resources(dsps=used.dsps, block_rams=used.block_rams, ultra_rams=used.ultra_rams)
    rams = Rams(
        bits=sum(each.rows * each.parts * each.memory.banks * each.memory.bits for each in arrays),
        banks=sum(each.memory.banks for each in arrays),
        ports=sum(len(each.memory.ports) for each in arrays),
        cost=round(board.price(blocks)),
    )
    clock_ns = round(1000 / clock_mhz(board, critical_ns), 2)
    return Figures(cycles=cycles, clock_ns=clock_ns, area=used.luts, rams=rams, resources=used)
