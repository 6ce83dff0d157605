"""Reads the two reports that a package's `reports.tcl` has Vivado write."""

import math
import re
from pathlib import Path

from a3d.support.errors import A3dError
from a3d.support.records import Stored
from a3d.system.model import System
from a3d.system.vitis.project import compute_unit
from a3d.technology.resources import Resources

TIMING, UTILIZATION = "timing.rpt", "utilization.rpt"
_SIGNATURE = re.compile(r"^a3d: the compute unit (\S+) has the clock (\S+)$", re.MULTILINE)
_MET, _NOT_MET = "All user specified timing constraints are met.", "Timing constraints are not met."
_ROUTED = re.compile(r"(fully )?routed|physopt postroute", re.IGNORECASE)
_NUMBER = r"-?\d+(?:\.\d+)?"
_ROWS = {
    "luts": "CLB LUTs",
    "registers": "CLB Registers",
    "dsps": "DSPs",
    "block_rams": "Block RAM Tile",
    "ultra_rams": "URAM",
}


class VivadoFigures(Stored):
    """`vivado.json`: one build, as Vivado placed and routed it."""

    build: str
    part: str
    tool: str
    clock_mhz: int
    """The clock that it was linked for."""
    reached_mhz: int
    """What the worst setup slack within that clock allows."""
    is_met: bool
    """Whether every constraint holds, the platform's too."""
    resources: Resources
    """Of the accelerator, without the platform."""

    @property
    def resources_obtained(self) -> str:
        """For the summary and package.json."""
        return f"placed and routed by {self.tool}"

    @property
    def clock_obtained(self) -> str:
        """The same. A clock that was missed replaces no prediction."""
        if self.is_met:
            return self.resources_obtained
        return f"predicted; {self.tool} missed its timing at {self.clock_mhz} MHz"

    def applied_to(self, system: System) -> System:
        """A copy with these figures. Its calls are taken to need as many cycles as before."""
        built = system.model_copy(update={"resources": self.resources}).model_copy(deep=True)
        if self.is_met:
            built.clock_mhz = self.clock_mhz
        for core in built.cores:
            if core.prediction:
                core.prediction.compute_seconds *= system.clock_mhz / built.clock_mhz
        return built


def read_figures(folder: Path, system: System) -> VivadoFigures:
    """Those of the reports in `folder`, which must be of this system."""
    timing, utilization = (_VivadoReport(folder / name, system) for name in (TIMING, UTILIZATION))
    state = utilization.header("Design State")
    if not _ROUTED.fullmatch(state):
        raise A3dError(f"{utilization.path} is of a design that is {state}, and not routed")

    clock = re.escape(timing.clock)
    period_ns = float(timing.find("Clock Summary", rf"^ *{clock} +\{{.*\}} +(\d+\.\d+) "))
    # A clock without setup paths has a row of only four numbers.
    row = rf"^ *{clock} +({_NUMBER})(?: +{_NUMBER}){{11}} *$"
    slack_ns = float(timing.find("Intra Clock Table", row))
    verdict = timing.find("Design Timing Summary", f"^({_MET}|{_NOT_MET})")
    if period_ns <= max(slack_ns, 0):
        raise A3dError(f"{timing.path} is damaged: the slack of {timing.clock} exceeds its period")

    present = system.board.resources.amounts()
    amounts = {name: utilization.used(row) for name, row in _ROWS.items() if present[name]}
    return VivadoFigures(
        build=system.build,
        part=system.board.part,
        tool=" ".join(timing.header("Tool Version").split()[:2]),
        clock_mhz=max(1, round(1000 / period_ns)),
        reached_mhz=math.floor(round(1000 / (period_ns - slack_ns), 6)),
        is_met=verdict == _MET and slack_ns >= 0,
        resources=Resources(**amounts),
    )


class _VivadoReport:
    def __init__(self, path: Path, system: System) -> None:
        self.path = path
        try:
            self._text = path.read_text(encoding="utf-8", errors="replace")
        except OSError as error:
            raise A3dError(
                f"cannot read {path}: {error.strerror}. The package's vitis/build.sh writes it."
            ) from None

        signature = _SIGNATURE.search(self._text)
        if not signature:
            raise A3dError(
                f"{path} is cut short, or does not come from the package's vitis/reports.tcl"
            )
        unit, self.clock = signature.groups()
        if unit != compute_unit(system.build):
            raise A3dError(
                f"{path} is from another build: it is of {unit}, and this is "
                f"{compute_unit(system.build)}. Run the package's vitis/build.sh."
            )
        # Reports give the speed grade or not, and the hyphens or not.
        device, wanted = self.header("Device"), "".join(system.board.part.split("-")[:2])
        if not device.replace("-", "").lower().startswith(wanted.lower()):
            raise A3dError(
                f"{path} is for the device {device}, and {system.board.name} has {system.board.part}"
            )

    def header(self, key: str) -> str:
        """A value in the box at the top."""
        found = re.search(rf"^\| {key} *: *(\S.*?) *$", self._text, re.MULTILINE)
        if not found:
            raise self._lacks(f"a line `{key}`")
        return found[1]

    def find(self, title: str, pattern: str) -> str:
        """The first group of a pattern, within one section of a timing report."""
        _, _, rest = self._text.partition(f"\n| {title}\n")
        section = re.split(r"^\| \w", rest, maxsplit=1, flags=re.MULTILINE)[0]
        found = re.search(pattern, section, re.MULTILINE)
        if not found:
            raise self._lacks(f"the `{title}` for the clock {self.clock}")
        return found[1]

    def used(self, site: str) -> int:
        """The first row for a kind of site. Half a block RAM counts as one."""
        column = None
        for line in self._text.splitlines():
            cells = [cell.strip() for cell in line.split("|")[1:-1]]
            if cells[:1] == ["Site Type"]:
                column = cells.index("Used") if "Used" in cells else None
            elif column and cells[:1] == [site] and len(cells) > column:
                if re.fullmatch(r"\d+(\.\d+)?", cells[column]):
                    return math.ceil(float(cells[column]))
                break
        raise self._lacks(f"the number of `{site}`")

    def _lacks(self, what: str) -> A3dError:
        return A3dError(f"{self.path} is not as a3d knows Vivado's reports: it lacks {what}")
