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
    """By id. The time on the card goes with a design's latency, and all else stays as it is."""
    if not kernel.speedup:
        return {}
    seconds, latency = kernel.speedup.compute_seconds, designs[kernel.speedup.design].latency_ns
    gains = {}
    for name, figures in designs.items():
        if figures.resources:
            total = outlook.time.total + seconds * (figures.latency_ns / latency - 1)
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
