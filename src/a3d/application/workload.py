"""workload.yaml: where an application's source is, and how to build and run it."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import Discriminator, Field, StringConstraints, Tag, ValidationError, field_validator
from pydantic_core import ErrorDetails

from a3d.abi.tolerance import StatedTolerance, Tolerance
from a3d.support.errors import A3dError
from a3d.support.records import Record
from a3d.support.yamlfile import read_yaml, suggestion

FILE_NAME = "workload.yaml"

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")]
ExitStatus = Annotated[int, Field(ge=0, le=125)]
"""Above this, a shell reports a program that is missing or was killed."""


class GitSource(Record):
    """A revision of a git repository."""

    git: Text
    """The repository's URL, or its path from the workload's folder."""
    rev: Text = "HEAD"
    """A commit, tag or branch."""


class UrlSource(Record):
    """A tar or zip archive."""

    url: Text
    """Where to download it."""
    sha256: Annotated[str, StringConstraints(to_lower=True, pattern=r"^[0-9a-fA-F]{64}$")]
    """The SHA-256 hash of the archive."""


class DebianSource(Record):
    """A source package of this machine's distribution."""

    debian: Annotated[
        str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9+.-]+(=[A-Za-z0-9.+:~-]+)?$")
    ]
    """The package's name, or NAME=VERSION."""


def _source_kind(value: object) -> str | None:
    if isinstance(value, str):
        return "folder"
    keys = vars(value) if isinstance(value, Record) else value
    if not isinstance(keys, dict):
        return None
    return next((kind for kind in ("git", "url", "debian") if kind in keys), None)


Source = Annotated[
    Annotated[Text, Tag("folder")]
    | Annotated[GitSource, Tag("git")]
    | Annotated[UrlSource, Tag("url")]
    | Annotated[DebianSource, Tag("debian")],
    Discriminator(
        _source_kind,
        custom_error_type="source",
        custom_error_message="should be a folder, {git: URL, rev: R}, {url: U, sha256: H} or {debian: PACKAGE}",
    ),
]


class Workload(Record):
    """An application and one input to it."""

    source: Source
    """A folder (relative to this file), a git revision, an archive or a Debian source package."""
    files: list[Text] = []
    """Files or folders beside this file, copied to the same relative path in the source's copy."""
    build: Text = ""
    """A shell command, run in the source's copy with CC, CXX, CFLAGS, CXXFLAGS and LDFLAGS set."""
    run: Text = ""
    """A shell command, run in the built copy."""
    exit_status: Annotated[list[ExitStatus], Field(min_length=1)] = [0]
    """The exit status with which `run` and `production` end when they work, or a list of such."""
    production: Text | None = None
    """A shell command for the run that the accelerator is for. With a target, its sizes and ranges count too."""
    kernels: list[Text] = []
    """The functions to accelerate. By default they are chosen from the profile."""
    tolerance: StatedTolerance = Tolerance()
    """The largest relative error of each real value, or {relative: R, absolute: A}. Without it, arithmetic is exact."""
    check: Text | None = None
    """A shell command that decides whether a run's results are right, in place of the comparison with the original."""
    instructions: str = ""
    """Free text about the application. With a model, it can stand in for `build` and `run`."""
    dse: Text | None = None
    """A design-space file beside this one, used instead of the generated space."""
    settings: dict[str, Any] = {}
    """Overrides of the configuration for this workload."""

    @field_validator("files", "kernels", "exit_status", mode="before")
    @classmethod
    def _as_list(cls, value: object) -> object:
        return [value] if isinstance(value, str | int) else value

    @field_validator("files")
    @classmethod
    def _stay_inside(cls, files: list[str]) -> list[str]:
        for path in map(PurePosixPath, files):
            if path.is_absolute() or ".." in path.parts or not path.parts:
                raise ValueError(f"`{path}` is not inside the workload's folder")
        return files


@dataclass(frozen=True)
class Located:
    """A workload and where it was found."""

    name: str
    folder: Path
    workload: Workload
    file: Path


def bundled_folder() -> Path:
    """The workloads that ship with a3d: in the installed package, or beside src/ in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "workloads"
    return installed if installed.is_dir() else package.parents[1] / "workloads"


def locate(name_or_path: str | Path) -> Located:
    """Read the workload given by a bundled name, a folder or a YAML file."""
    given = Path(name_or_path).expanduser()
    bundled = {file.parent.name: file for file in sorted(bundled_folder().glob(f"*/{FILE_NAME}"))}
    if (given / FILE_NAME).is_file():
        file = given / FILE_NAME
    elif str(name_or_path) in bundled:
        file = bundled[str(name_or_path)]
    elif given.is_file():
        file = given
    elif given.is_dir():
        raise A3dError(f"the folder {given} has no {FILE_NAME}")
    else:
        raise A3dError(
            f"`{name_or_path}` is not a folder, a file or a bundled workload ({', '.join(bundled)})"
            + suggestion(str(name_or_path), bundled)
        )
    file = Path(os.path.normpath(file.absolute()))
    workload = _read(file)
    for name in [*workload.files, *filter(None, [workload.dse])]:
        if not (file.parent / name).exists():
            raise A3dError(f"{file}: `{name}` does not exist in {file.parent}")
    return Located(file.parent.name, file.parent, workload, file)


def _read(file: Path) -> Workload:
    data = read_yaml(file, as_text=True)
    if not isinstance(data, dict):
        raise A3dError(f"{file}: expected the keys `source`, `build` and `run`")
    if "settings" in data:
        data["settings"] = read_yaml(file)["settings"]
    given = {key: value for key, value in data.items() if value is not None}
    try:
        workload = Workload.model_validate(given)
    except ValidationError as error:
        problems = [f"{file}: {_describe(problem)}" for problem in error.errors()]
        raise A3dError("\n".join(problems)) from None
    missing = [key for key in ("build", "run") if not getattr(workload, key)]
    if missing and not workload.instructions:
        raise A3dError("\n".join(f"{file}: `{key}` is missing" for key in missing))
    return workload


def _describe(problem: ErrorDetails) -> str:
    path = [str(part) for part in problem["loc"]]
    known = list(Workload.model_fields)
    if path[0] == "source" and len(path) > 1:
        del path[1]  # The union's tag, which the user did not write.
        known = [*GitSource.model_fields, *UrlSource.model_fields, *DebianSource.model_fields]
    if path == ["tolerance", "relative"]:
        del path[1]  # A bare number stands for this key, so the user may not have written it.
    if path[0] == "exit_status":
        del path[1:]  # Likewise, a bare number stands for a list.
    if path[0] == "tolerance" and len(path) > 1:
        known = list(Tolerance.model_fields)
    key = ".".join(path)
    if problem["type"] == "extra_forbidden":
        return f"unknown key `{key}`{suggestion(path[-1], known)}"
    if problem["type"] == "missing":
        return f"`{key}` is missing"
    return f"`{key}`: {problem['msg'].removeprefix('Value error, ')}"
