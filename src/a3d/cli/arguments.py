"""Arguments that several commands take."""

import argparse
from pathlib import Path

from a3d.support.errors import A3dError

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def add_command(
    commands: Commands, name: str, purpose: str, example: str
) -> argparse.ArgumentParser:
    """A command whose help ends with an example."""
    return commands.add_parser(
        name, help=purpose, description=f"{purpose}.", epilog=f"Example: a3d {name} {example}"
    )


def add_workload(parser: argparse.ArgumentParser) -> None:
    """The workload, and the folder of its results."""
    parser.add_argument(
        "workload",
        metavar="WORKLOAD",
        help="a bundled workload's name, a folder or a workload.yaml",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("results"),
        metavar="DIR",
        help="results are in DIR/NAME (default: results)",
    )


def add_specification(parser: argparse.ArgumentParser, command: str) -> None:
    """What the commands share that have agents work on a user's own hardware."""
    add = parser.add_argument
    add(
        "specification",
        type=Path,
        metavar="SPEC",
        help="a text or Markdown file that describes one module",
    )
    add("--top", metavar="NAME", help="the RTL's top module (default: the only one)")
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help=f"the folder of the results (default: results/{command}/NAME)",
    )
    add("--set", action="append", default=[], metavar="llm.KEY=VALUE", help="a model setting")


def agent_results(arguments: argparse.Namespace, command: str) -> Path:
    """Their `--out`. The default is named after the specification, or after its folder."""
    specification = arguments.specification.expanduser()
    generic = specification.stem.lower() in ("spec", "specification", "readme")
    name = specification.resolve().parent.name if generic else specification.stem
    return Path(arguments.out or Path("results", command, name)).expanduser()


def new_folder(given: Path, option: str = "--to") -> Path:
    """The folder of an option, in which nothing may be overwritten."""
    folder = given.expanduser().absolute()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise A3dError(f"{option}: {folder} exists, and is not an empty folder")
    return folder


def positive(text: str) -> int:
    """A whole number from 1."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number from 1")
    return int(text)
