"""What simulation and full synthesis found, and the front that they give."""

from a3d.dse.point import Figures
from a3d.support.records import Record, Stored
from a3d.technology.resources import Resources

COSIMULATION, SYNTHESIS, ROUND, FRONT = (
    "cosimulation.json",
    "synthesis.json",
    "round.json",
    "front.json",
)


class Round(Stored):
    """`round.json`: the designs that one round verifies."""

    designs: list[str]
    last: bool


class Cosimulation(Stored):
    """`cosimulation.json`, which exists only if every recorded call matched bit for bit."""

    cycles: dict[str, int]
    """By recorded call."""
    largest_call: str


class Measurement(Stored):
    """`synthesis.json`: simulated cycles with the synthesised clock and area, or why there are none."""

    figures: Figures | None = None
    energy_nj: float | None = None
    reason: str = ""
    simulated: bool = True
    """It is false only for an external tool's design."""
    obtained: str = "cycles simulated; clock and area synthesised"
    logic: Resources | None = None
    """On a board, what the core takes without its shell. Of a design with parallel loops, its master."""
    worker_logic: Resources = Resources()
    critical_ns: float = 0
    """Its longest path there, with no margin."""


class Verified(Record):
    """A design on the front."""

    id: str
    figures: Figures
    energy_nj: float | None


class Front(Stored):
    """`front.json`, fastest design first."""

    technology: str
    area_unit: str
    designs: list[Verified]
