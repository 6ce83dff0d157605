"""What the flow asks of an HLS tool. The built-in engine and the external tools all answer it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from a3d.abi.interface import Interface
from a3d.application.debian import binary_package
from a3d.backends.settings import HlsSettings
from a3d.dse.point import Point
from a3d.dse.search import Screening
from a3d.dse.settings import DseSettings
from a3d.hls.kernel_info import ANALYSIS, KernelInfo
from a3d.technology.board import Board
from a3d.technology.model import Technology, resolve
from a3d.technology.settings import TechnologySettings

if TYPE_CHECKING:
    from a3d.dse.propose import Options


@dataclass(frozen=True)
class KernelFolders:
    """Where a kernel is, once it has its number formats."""

    numerics: Path
    """Its C++, headers and recorded calls."""
    baseline: Path
    """Its design with no directives, and what was learnt in making that."""

    @property
    def analysed(self) -> Path:
        """The folder of the engine's IR and loop counts, which every back end starts from."""
        return self.baseline / "analysis"

    def interface(self) -> Interface:
        """Its ports."""
        return Interface.load(self.numerics / "interface.json")

    def info(self) -> KernelInfo:
        """Its loops and arrays."""
        return KernelInfo.load(self.analysed / ANALYSIS)


@dataclass(frozen=True)
class Hardware:
    """The files of a verified design."""

    top: str
    verilog: list[Path]
    resources: dict[str, int] = field(default_factory=dict)
    """Counts of FPGA resources, if the tool states them."""


@dataclass(frozen=True)
class Backend(ABC):
    """One tool with a workload's settings. Each method that takes `out` is the work of one job."""

    settings: HlsSettings
    dse: DseSettings
    technology_settings: TechnologySettings
    board: Board | None = field(default=None, kw_only=True)

    has_native_ports: ClassVar[bool] = False
    """Whether its Verilog has the ports of docs/hardware.md, which a3d can drive by itself.

    `a3d offload --with rtl`, the refmodel and coverage stages and the agents' repairs need that.
    """
    design_files: ClassVar[dict[str, str]]
    """What a design's folder always holds, by the name that the rules give each file."""
    job_size: ClassVar[tuple[int, int] | None] = None
    """The gigabytes and minutes to ask of a cluster for one run, if they are not the rule's own."""

    @cached_property
    def technology(self) -> Technology:
        """What the built-in engine schedules for. It also guides the other tools' design spaces."""
        return resolve(self.technology_settings, binary_package, self.board)

    @property
    def needs_licence(self) -> bool:
        """Whether each run of the tool holds a licence."""
        return False

    @abstractmethod
    def identity(self) -> str:
        """Text that changes with the copy of the tool that a run would use."""

    @abstractmethod
    def require(self) -> None:
        """Raise `A3dError` unless the tool can start now."""

    @abstractmethod
    def target(self) -> tuple[str, str]:
        """The technology's name, and the unit of area."""

    @abstractmethod
    def make_baseline(self, kernel: KernelFolders) -> None:
        """Analyse the kernel, and make its design with no directives."""

    @abstractmethod
    def options(self, kernel: KernelFolders) -> "Options":
        """The directives that are worth exploring."""

    @abstractmethod
    def screen(self, kernel: KernelFolders) -> Callable[[Point], Screening]:
        """A quick test that finds points which are infeasible or the same design as another."""

    @abstractmethod
    def estimate(self, kernel: KernelFolders, point: Point, out: Path) -> None:
        """Make one design, and write `point.json`. An infeasible point is a result too."""

    @abstractmethod
    def cosimulate(self, kernel: KernelFolders, design: Path, out: Path) -> None:
        """Simulate the baseline's or a point's design on every call, or raise `CheckFailed`.

        `cosimulation.json` gets the cycles, if there has been a simulation.
        """

    @abstractmethod
    def measure(self, kernel: KernelFolders, design: Path, simulated: Path, out: Path) -> None:
        """Write `synthesis.json`, with the final figures of a simulated design."""

    @abstractmethod
    def hardware(self, kernel: KernelFolders, design: Path, simulated: Path) -> Hardware:
        """The Verilog that was simulated."""

    @abstractmethod
    def export(self, kernel: KernelFolders, point: Point | None, out: Path) -> Point:
        """Write a project that needs nothing from a3d. `None` asks for the baseline's point.

        The kernel has been analysed, but the baseline may be another tool's, or missing.
        """
