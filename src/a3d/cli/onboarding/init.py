"""Writes a first workload.yaml from what a project's folder holds."""

import shlex
from pathlib import Path

import yaml

from a3d.application.workload import FILE_NAME
from a3d.cli.onboarding.guessing import choice
from a3d.cli.onboarding.guessing.project import Guess
from a3d.support.errors import A3dError
from a3d.support.templates import fill


def write_workload(folder: Path) -> Guess:
    """Write the file, unless there is one."""
    if not folder.is_dir():
        raise A3dError(f"{folder} is not a folder")
    if (file := folder / FILE_NAME).exists():
        raise A3dError(f"{file} exists already. Edit it, or delete it to start again.")
    guess = choice.guess(folder)
    programs = [shlex.quote(f"./{name}") for name in guess.programs]
    text = fill(
        Path(__file__).with_name("workload.yaml.j2"),
        {"guess": guess, "programs": programs},
        scalar=_scalar,
    )
    file.write_text(text, "utf-8")
    return guess


def _scalar(text: str) -> str:
    return yaml.safe_dump([text], width=1000).removeprefix("- ").strip()
