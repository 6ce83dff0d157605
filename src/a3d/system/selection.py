"""Chooses one design for each kernel, so that together they fit a card and take the least time.

It is a local search. It starts from each kernel's smallest design, and takes the best single
exchange for as long as one helps.
"""

from collections.abc import Mapping, Sequence

from a3d.support.errors import A3dError
from a3d.system.assembly import Part, assemble
from a3d.system.model import System
from a3d.system.timing import Demand, predict
from a3d.technology.board import Board


def choose_system(
    board: Board, options: Sequence[Sequence[Part]], demands: Mapping[str, Demand]
) -> System:
    """`options` has each kernel's designs. The result has a prediction for each of its cores."""

    def predicted(parts: Sequence[Part]) -> System:
        system = assemble(board, parts)
        for core, part in zip(system.cores, parts, strict=True):
            core.prediction = predict(system, core, part.info, demands[part.kernel])
        return system

    def badness(system: System) -> tuple[float, float]:
        """One that is too large is judged by how far it is from fitting."""
        excess = max(system.resources.shares_of(board.budget).values())
        is_too_large = bool(board.misfit(system.resources))
        return (1 + excess if is_too_large else 0), system.seconds

    chosen = [min(parts, key=lambda part: board.price(part.all_logic)) for parts in options]
    best = predicted(chosen)
    while True:
        exchanges = [
            [*chosen[:place], part, *chosen[place + 1 :]]
            for place, parts in enumerate(options)
            for part in parts
        ]
        tried = [(predicted(parts), parts) for parts in exchanges]
        system, parts = min(tried, key=lambda pair: badness(pair[0]))
        if badness(system) >= badness(best):
            break
        best, chosen = system, parts
    if misfit := board.misfit(best.resources):
        raise A3dError(
            f"the kernels' designs do not fit the card together: {misfit}\n"
            "  Name fewer `kernels`, or smaller designs, or choose a larger target."
        )
    return best
