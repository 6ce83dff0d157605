"""`a3d package`: the accelerator for a target, with its driver, as a folder that needs no a3d."""

import argparse
import shutil
import tempfile
from pathlib import Path

from a3d.application.workload import locate
from a3d.cli.arguments import Commands, add_command, add_workload, new_folder
from a3d.flow.replacements import finished_run, require_card


def add_commands(commands: Commands) -> None:
    """Add `package`."""
    purpose = "Write the accelerator for a target, with its driver and self-test"
    parser = add_command(commands, "package", purpose, "my-app --to my-app-u250")
    add_workload(parser)
    parser.add_argument(
        "--to", type=Path, required=True, metavar="FOLDER", help="a new or empty folder"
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
    from a3d.application.app import Application
    from a3d.flow.package import write_package

    folder = new_folder(arguments.to)
    located = locate(arguments.workload)
    results = finished_run(located, arguments.out.expanduser().absolute())
    require_card(results, located.workload)
    app = Application(located, results.job("build").folder, results.plan.config.application)
    with tempfile.TemporaryDirectory(prefix="a3d-package-") as name:
        # A failure leaves no part of a package behind.
        whole = Path(name, "package")
        system = write_package(results, app, arguments.design, Path(name), whole)
        shutil.copytree(whole, folder, symlinks=True, dirs_exist_ok=True)
    print(
        f"{folder} holds {located.name} for {system.board.name}. Its README.md has the next steps."
    )
