"""With a target: what each design would give the application, and how much of the card it takes."""

from collections.abc import Mapping
from typing import NamedTuple

from a3d.dse.point import Figures
from a3d.flow.report.summary import KernelSummary, Outlook
from a3d.technology.board import Board


class Gain(NamedTuple):
    """One design, in the place of the card's own for its kernel."""

    card_share: float
    """Of the resource of which it takes the most."""
    speedup: float
    """The whole application's, predicted."""


def gains_of(
    kernel: KernelSummary, designs: Mapping[str, Figures], outlook: Outlook, board: Board
) -> dict[str, Gain]:
    """By id. The host's work and the other kernels' time stay as they are."""
    if not (own := kernel.speedup):
        return {}
    others = outlook.time.total - own.compute_seconds - own.transfer_seconds
    gains = {}
    for name, figures in designs.items():
        if figures.resources and figures.call_ns:
            total = max(others, 0) + own.calls * figures.call_ns / 1e9
            share = max(figures.resources.shares_of(board.resources).values())
            gains[name] = Gain(share, outlook.original_seconds / total)
    return gains


def front_of(gains: Mapping[str, Gain]) -> list[str]:
    """The designs that no smaller one matches, the smallest first."""
    front: list[str] = []
    for name in sorted(gains, key=lambda name: (gains[name].card_share, -gains[name].speedup)):
        if not front or gains[name].speedup > gains[front[-1]].speedup:
            front.append(name)
    return front
