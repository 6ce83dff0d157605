"""The technology that designs are mapped to, with every default settled."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from a3d.support.errors import A3dError
from a3d.support.records import Stored
from a3d.technology.board import Board
from a3d.technology.resources import Resources
from a3d.technology.settings import Family, TechnologySettings

DEFAULT_PACKAGE = "qflow-tech-osu018"
DEFAULT_LIBERTY = "osu018_stdcells.lib"
DEFAULT_FAMILY: Family = "xilinx"
_DSP_DISCOUNT = 0.25
"""A multiplier in LUTs is far harder to route, so a DSP block costs less than its share."""


@dataclass(frozen=True)
class Cost:
    """Combinational delay, and area in the technology's unit."""

    delay_ns: float
    area: float


@dataclass(frozen=True)
class DspBlock:
    """A hard multiplier."""

    bits: tuple[int, int]
    delay_ns: float
    price: float
    """In LUTs."""


class Technology(Stored):
    """A Liberty file, an FPGA family's plain fabric or a board, and the timing around the logic."""

    name: str
    liberty: Path | None = None
    fpga: Family | None = None
    board: Board | None = None
    driving_cell: str | None = None
    register_ns: float
    ram_cycle_ns: float
    """The shortest clock period."""
    margin: float = 1
    ram_read_ns: float = 0
    ram_request_ns: float = 0
    """`Device` explains these three."""
    synthesis_seconds: float

    @property
    def area_unit(self) -> str:
        """What areas are counted in."""
        return "um2" if self.liberty else "LUTs"

    def period(self, logic_ns: float) -> float:
        """The shortest clock period for this much logic between registers."""
        return max((logic_ns + self.register_ns) * self.margin, self.ram_cycle_ns)

    def logic_budget(self, clock_ns: float) -> float:
        """The time for logic in one cycle."""
        return clock_ns / self.margin - self.register_ns

    @property
    def confines_addresses(self) -> bool:
        """Whether a design must keep its requests within each RAM. A board's shell takes any."""
        return self.board is None

    @property
    def dsp(self) -> DspBlock | None:
        """Only a board's multipliers leave the fabric."""
        if not self.board or not self.board.resources.dsps:
            return None
        price = _DSP_DISCOUNT * self.board.price(Resources(dsps=1))
        return DspBlock(self.board.device.dsp_bits, self.board.device.dsp_ns, price)


def of_board(board: Board, settings: TechnologySettings) -> Technology:
    """The technology of a target. Of the settings, only the time limit applies."""
    if settings.liberty or settings.fpga:
        other = "technology.liberty" if settings.liberty else "technology.fpga"
        raise A3dError(f"target and {other} are both set: choose one")
    device = board.device
    return Technology(
        name=board.name,
        board=board,
        register_ns=device.register_ns,
        ram_cycle_ns=1000 / board.most_mhz,
        margin=device.margin,
        ram_read_ns=device.ram_read_ns,
        ram_request_ns=device.ram_request_ns,
        synthesis_seconds=settings.synthesis_seconds,
    )


def resolve(
    settings: TechnologySettings, debian_package: Callable[[str], Path], board: Board | None = None
) -> Technology:
    """Settle the technology. `debian_package` gives the folder of an unpacked binary package."""
    if board:
        return of_board(board, settings)
    liberty, fpga = settings.liberty, settings.fpga
    if liberty and fpga:
        raise A3dError("technology.liberty and technology.fpga are both set: choose one")
    if not liberty and not fpga:
        if shutil.which("apt-get"):
            liberty = min(debian_package(DEFAULT_PACKAGE).rglob(DEFAULT_LIBERTY))
        else:
            fpga = DEFAULT_FAMILY
    rest = settings.model_dump(exclude={"liberty", "fpga", "driving_cell"})
    if liberty:
        liberty = liberty.expanduser().absolute()
        driver = _driving_cell(liberty, settings.driving_cell)
        return Technology(name=liberty.stem, liberty=liberty, driving_cell=driver, **rest)
    return Technology(name=str(fpga), fpga=fpga, **rest)


def _driving_cell(liberty: Path, chosen: str | None) -> str | None:
    try:
        cells = re.findall(r"""\bcell\s*\(\s*"?([^\s")]+)""", liberty.read_text(encoding="latin-1"))
    except OSError as error:
        raise A3dError(f"technology.liberty: cannot read {liberty}: {error.strerror}") from None
    if not cells:
        raise A3dError(f"technology.liberty: {liberty} is not a Liberty file: it defines no cell")
    if chosen and chosen not in cells:
        raise A3dError(f"technology.driving_cell: {liberty} has no cell {chosen}")
    buffers = (cell for cell in cells if re.search(r"(^|_)buf_?x?2$", cell, re.IGNORECASE))
    return chosen or next(buffers, None)
