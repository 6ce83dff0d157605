"""`a3d init`, `a3d doctor` and `a3d install-tools`."""

import argparse
import shlex
from pathlib import Path

from a3d.cli.arguments import Commands, add_command
from a3d.cli.onboarding import doctor, environment, init


def add_commands(commands: Commands) -> None:
    """Add the three."""
    parser = add_command(
        commands, "init", "Write a workload.yaml for a project's folder", "path/to/app"
    )
    parser.add_argument(
        "folder", type=Path, nargs="?", default=Path(), metavar="DIR", help="default: this folder"
    )
    parser.set_defaults(handler=_init)
    parser = add_command(
        commands, "doctor", "Check the tools, the sandbox, the key and the cluster", ""
    )
    parser.set_defaults(handler=lambda _: not doctor.examine())
    parser = add_command(
        commands, "install-tools", "Install the pinned native tools, without root", ""
    )
    parser.set_defaults(handler=lambda _: environment.install_tools())


def _init(arguments: argparse.Namespace) -> None:
    folder = arguments.folder.expanduser()
    guess = init.write_workload(folder)
    for note in guess.notes:
        print(note)
    advice = "Check its `run` line" if guess.programs else "Fill in its `run` line"
    print(
        f"Wrote {folder / 'workload.yaml'} for {guess.system}. {advice}, then: a3d run {shlex.quote(str(folder))}"
    )
