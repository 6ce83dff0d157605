"""The technology that designs are mapped to, with every default settled."""

import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from a3d.support.errors import A3dError
from a3d.support.records import Stored
from a3d.technology import cell_library
from a3d.technology.board import Board
from a3d.technology.resources import Resources
from a3d.technology.settings import Family, TechnologySettings

DEFAULT_PACKAGE = "qflow-tech-osu018"
DEFAULT_LIBERTY = "osu018_stdcells.lib"
DEFAULT_FAMILY: Family = "xilinx"
_DOUBLE_BUFFER = re.compile(r"(^|_)buf_?x?2($|_)", re.IGNORECASE)
_FANOUT = 4
_SLIGHT_LOAD_FF = 0.02
"""What the benchmarks' figures for the default library were measured with, Bambu's included."""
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
    load_ff: float = _SLIGHT_LOAD_FF
    """On each output of a block of logic."""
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
    files, fpga = settings.liberty_files, settings.fpga
    if files and fpga:
        raise A3dError("technology.liberty and technology.fpga are both set: choose one")
    if not files and not fpga:
        if shutil.which("apt-get"):
            files = [min(debian_package(DEFAULT_PACKAGE).rglob(DEFAULT_LIBERTY))]
        else:
            fpga = DEFAULT_FAMILY
    rest = settings.model_dump(include={"register_ns", "ram_cycle_ns", "synthesis_seconds"})
    if not files:
        return Technology(name=str(fpga), fpga=fpga, **rest)
    library = cell_library.prepare(files, settings.dont_use)
    driver = _driving_cell(library, settings.driving_cell)
    load_ff = settings.load_ff
    if load_ff is None:
        is_own = driver and settings.liberty
        load_ff = _FANOUT * library.input_ff[str(driver)] if is_own else _SLIGHT_LOAD_FF
    return Technology(
        name=_library_name(files),
        liberty=library.file,
        driving_cell=driver,
        load_ff=load_ff,
        **rest,
    )


def _library_name(files: list[Path]) -> str:
    stems = [Path(file.name.removesuffix(".gz")).stem for file in files]
    shared = os.path.commonprefix(stems)  # noqa: RUF071 (these are names, and not paths)
    return shared.rstrip("_-.") or stems[0]


def _driving_cell(library: cell_library.CellLibrary, chosen: str | None) -> str | None:
    if chosen and chosen not in library.input_ff:
        raise A3dError(f"technology.driving_cell: the library has no usable cell {chosen}")
    return chosen or next(filter(_DOUBLE_BUFFER.search, library.input_ff), None)
