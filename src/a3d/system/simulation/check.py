"""Runs the recorded calls on a simulated card, through the driver."""

from pathlib import Path

from a3d.rtl import simulate
from a3d.system.model import Core
from a3d.system.simulation.card import SimulatedCard


def check_core(card: SimulatedCard, core: Core, calls: Path) -> float:
    """Require each call's results bit for bit. Returns the mean cycles from start to done."""
    library = card.library(core.kernel)
    outcomes = simulate.run_calls(library, core.interface, calls, card.environment)
    simulate.compare_calls(outcomes, core.interface, calls)
    traffic = card.take_traffic()
    return traffic.cycles / traffic.launches
