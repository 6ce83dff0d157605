"""How many workers a design gets: as many as fit the card and still make its calls faster."""

from bisect import bisect_left
from dataclasses import replace

from a3d.system.assembly import Part, assemble
from a3d.system.model import System
from a3d.system.shell.geometry import Network
from a3d.system.timing import Demand, predict
from a3d.technology.board import Board

_WORTH = 1.03
"""Fewer workers are preferred while they take at most this much longer."""


def with_workers(board: Board, part: Part, demand: Demand, most: int) -> Part:
    """For a design with the card to itself. If not even one worker fits, it gets one."""
    if not part.design.parallelism:
        return part

    def alone(workers: int) -> System:
        return assemble(board, [replace(part, workers=workers)])

    counts = range(1, most + 1)
    fitting = bisect_left(counts, True, key=lambda n: bool(board.misfit(alone(n).resources)))
    systems: dict[int, System] = {}
    seconds = {}
    for workers in counts[: max(fitting, 1)]:
        # The memories, and so the time of the DMA, depend only on the lanes of the network.
        lanes = Network(workers).lanes
        if lanes not in systems:
            systems[lanes] = alone(workers)
        core = systems[lanes].cores[0].model_copy(update={"workers": workers})
        prediction = predict(systems[lanes], core, part.info, demand)
        seconds[workers] = prediction.compute_seconds + prediction.link_seconds
    good_enough = _WORTH * min(seconds.values())
    return replace(part, workers=min(n for n, time in seconds.items() if time <= good_enough))


def sizes(board: Board, part: Part, demand: Demand, most: int) -> list[Part]:
    """The design at its best size, and at smaller ones that leave room for other kernels."""
    found = [with_workers(board, part, demand, most)]
    while found[-1].workers > 1:
        found.append(replace(part, workers=found[-1].workers * 2 // 3))
    return found
