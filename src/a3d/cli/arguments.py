"""Arguments that several commands take."""

import argparse
from pathlib import Path

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def add_command(commands: Commands, name: str, purpose: str, example: str) -> argparse.ArgumentParser:
    """A command whose help ends with an example."""
    return commands.add_parser(name, help=purpose, description=f"{purpose}.", epilog=f"Example: a3d {name} {example}")


def add_workload(parser: argparse.ArgumentParser) -> None:
    """The workload, and the folder of its results."""
    parser.add_argument("workload", metavar="WORKLOAD", help="a bundled workload's name, a folder or a workload.yaml")
    parser.add_argument(
        "--out", type=Path, default=Path("results"), metavar="DIR", help="results are in DIR/NAME (default: results)"
    )


def positive(text: str) -> int:
    """A whole number from 1."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number from 1")
    return int(text)
