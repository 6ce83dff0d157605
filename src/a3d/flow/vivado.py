"""Vivado's figures for a card, which a user brings back from a package to the results.

They are kept by build and part, outside any job's folder, so they hold for as long as the Verilog
stays the same.
"""

import shutil
from pathlib import Path

from a3d.flow.results import Results
from a3d.support.errors import A3dError, CheckFailed
from a3d.system.model import System
from a3d.system.package.description import DESCRIPTION, Package, revise_description
from a3d.system.vitis.project import PROJECT
from a3d.system.vitis.reports import TIMING, UTILIZATION, VivadoFigures, read_figures

_RECORD = "vivado.json"


def stored_figures(results: Results, system: System) -> VivadoFigures | None:
    """Those that were last read for this system."""
    file = _folder(results, system) / _RECORD
    return VivadoFigures.load(file) if file.exists() else None


def as_built(results: Results, system: System) -> System:
    """The system with Vivado's clock and resources, where they are known."""
    figures = stored_figures(results, system)
    return figures.applied_to(system) if figures else system


def store_reports(results: Results, system: System, package: Path) -> VivadoFigures:
    """Check the reports of a package against the system that it should hold, and keep them."""
    described = Package.load(package / DESCRIPTION)
    if (described.build, described.target) != (system.build, system.board.name):
        raise A3dError(
            f"{package} holds build {described.build} for {described.target}, and the results now "
            f"give {system.build} for {system.board.name}. Make a new package, and build that."
        )
    if system.board.device.is_routed_by_open_tools:
        raise A3dError(
            f"--read-reports is for AMD's boards. a3d routes {system.board.name} itself."
        )
    reports = package / PROJECT / "reports"
    figures = read_figures(reports, system)

    folder = _folder(results, system)
    folder.mkdir(parents=True, exist_ok=True)
    for name in (TIMING, UTILIZATION):
        shutil.copyfile(reports / name, folder / name)
    figures.save(folder / _RECORD)
    return figures


def describe_as_built(results: Results, system: System, package: Path) -> None:
    """Put the stored figures, if there are any, in a package's description."""
    if figures := stored_figures(results, system):
        described = Package.load(package / DESCRIPTION)
        described.clock_mhz = figures.applied_to(system).clock_mhz
        described.clock_obtained = figures.clock_obtained
        described.resources = figures.resources
        described.resources_obtained = figures.resources_obtained
        revise_description(described, package)


def require_met(figures: VivadoFigures, package: Path) -> None:
    """Fail, with what to do, if the layout does not meet its timing."""
    if figures.is_met:
        return
    project = package / PROJECT
    if figures.reached_mhz < figures.clock_mhz:
        raise CheckFailed(
            f"the accelerator misses its clock of {figures.clock_mhz} MHz: "
            f"its layout allows {figures.reached_mhz} MHz\n"
            f"  Lower the clock in {project / 'link.cfg'} to that or less, run build.sh, "
            "and read the reports again."
        )
    raise CheckFailed(
        f"the accelerator's own paths allow {figures.reached_mhz} MHz, but the design fails a hold "
        f"or pulse width check, or a path of another clock\n"
        f"  {project / 'reports' / TIMING} names it. Link again with a lower clock, or with "
        "`optimize=3` in link.cfg, and do not use this xclbin."
    )


def _folder(results: Results, system: System) -> Path:
    return results.folder / "vivado" / f"{system.build}-{system.board.part}"
