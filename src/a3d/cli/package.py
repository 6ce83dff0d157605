"""`a3d package`: the accelerator for a target, with its driver, as a folder that needs no a3d."""

import argparse
import shutil
import tempfile
from pathlib import Path

from a3d.application.workload import locate
from a3d.cli.arguments import Commands, add_command, add_workload, new_folder
from a3d.flow.replacements import finished_run, require_card
from a3d.flow.results import PAGE
from a3d.support.errors import A3dError


def add_commands(commands: Commands) -> None:
    """Add `package`."""
    purpose = "Write the accelerator for a target, with its driver and self-test"
    parser = add_command(commands, "package", purpose, "my-app --to my-app-u250")
    add_workload(parser)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--to", type=Path, metavar="FOLDER", help="a new or empty folder")
    task.add_argument(
        "--read-reports",
        type=Path,
        metavar="FOLDER",
        help="take Vivado's clock and resources from a package that Vitis has built",
    )
    parser.add_argument(
        "--design",
        action="append",
        default=[],
        metavar="ID",
        help="an id from pareto.csv (default: the best for the application's time)",
    )
    parser.set_defaults(handler=_package)


def _package(arguments: argparse.Namespace) -> None:
    if arguments.read_reports:
        _read_reports(arguments)
    else:
        write_folder(arguments.workload, arguments.out, arguments.design, arguments.to)


def _read_reports(arguments: argparse.Namespace) -> None:
    from a3d.flow import vivado
    from a3d.flow.card import system_folder
    from a3d.flow.report import stage
    from a3d.system.model import SYSTEM, System
    from a3d.system.package.description import DESCRIPTION, Package

    if arguments.design:
        raise A3dError("--read-reports takes no --design: the package names its own")
    package = arguments.read_reports.expanduser().absolute()
    designs = list(Package.load(package / DESCRIPTION).designs.values())
    located = locate(arguments.workload)
    results = finished_run(located, arguments.out.expanduser().absolute())
    require_card(results, located.workload)
    with tempfile.TemporaryDirectory(prefix="a3d-package-") as name:
        system = System.load(system_folder(results, designs, Path(name)) / SYSTEM)

    figures = vivado.store_reports(results, system, package)
    vivado.describe_as_built(results, system, package)
    card = stage.run(results).card
    vivado.require_met(figures, package)
    print(f"{figures.tool} met {figures.clock_mhz} MHz. {package / DESCRIPTION} has its figures.")
    if card and [core.design for core in card.cores] == designs:
        print(f"So has {results.folder / PAGE}")
    else:
        print("The report is of other designs, and keeps its own.")


def write_folder(workload: str, out: Path, designs: list[str], to: Path) -> None:
    """Write the package of a finished run."""
    from a3d.application.app import Application
    from a3d.flow.package import write_package

    folder = new_folder(to)
    located = locate(workload)
    results = finished_run(located, out.expanduser().absolute())
    require_card(results, located.workload)
    app = Application(located, results.job("build").folder, results.plan.config.application)
    with tempfile.TemporaryDirectory(prefix="a3d-package-") as name:
        # A failure leaves no part of a package behind.
        whole = Path(name, "package")
        system = write_package(results, app, designs, Path(name), whole)
        shutil.copytree(whole, folder, symlinks=True, dirs_exist_ok=True)
    print(
        f"{folder} holds {located.name} for {system.board.name}. Its README.md has the next steps."
    )
