"""The records and the file names of a LiteX system and of its route."""

from pathlib import Path

from a3d.support.records import Stored
from a3d.technology.resources import Resources

NATIVE = Path(__file__).parent / "native"
NAME = "soc"
"""The system's top module, and the stem of the files that LiteX writes."""
SOC, HEADER = "soc.json", "soc.h"
BLACK_BOX = "black_box.v"
"""The accelerator's ports, which stand for it while the system is synthesised."""
ROUTING, BITSTREAM = "route.json", "accelerator.bit"
NEXTPNR_REPORT, NEXTPNR_LOG = "nextpnr.json", "nextpnr.log"
CLOCK_OBTAINED = "placed and routed"
RESOURCES_OBTAINED = "placed and routed, without the LiteX system"
BAUD = 1_000_000
ROM_BYTES = 1024


class Soc(Stored):
    """`soc.json`: a board's system at one clock, without the accelerator."""

    sources: list[str]
    device: list[str]
    """The options that name the part for nextpnr."""
    resources: Resources = Resources()
    """As it was synthesised."""


class Routing(Stored):
    """`route.json`: a system that has been placed and routed, and that meets its clock."""

    build: str
    clock_mhz: int
    seed: int
    most_mhz: float
    """The highest clock that its paths allow."""
    whole: Resources
    """With the LiteX system."""
    accelerator: Resources
    """The whole, less the LiteX system as it was synthesised."""
