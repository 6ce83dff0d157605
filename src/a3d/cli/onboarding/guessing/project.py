"""What every kind of build needs to know about a project's files."""

import itertools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cu")
MOST_FILES = 2000
MPI_SWITCH = re.compile(r"(?i)(\w+_)?(do|use|with|enable|build)_mpi|mpi")
"""The name of a setting that turns MPI on."""

_ASIDE = re.compile(
    r"(?i)(^|[/_.-])(tests?|examples?|bench\w*|third.?party|extern\w*|_deps|CMakeFiles)($|[/_.-])"
)
_USE = re.compile(r"\$[({](\w[\w.]*)[)}]")
_MOST_NESTING = 8
_LONGEST_VALUE = 4096
_MAIN = re.compile(r"\bint\s+main\s*\(")
_DIRECTIVE = re.compile(r"(?m)^\s*#\s*(if|endif|include)\w*\s*(?:[<\"](\w+)\.h[>\"])?")
_LIBRARY_FOLDERS = ("/usr/lib", "/usr/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/local/lib")


@dataclass(frozen=True)
class Guess:
    """How a project seems to be built, and its programs, the likeliest first."""

    system: str
    build: str
    programs: list[str]
    notes: list[str] = field(default_factory=list)
    """Choices that the user should know of."""


def read(file: Path) -> str:
    """A file's text without the lines that start with `#`."""
    return re.sub(r"(?m)^\s*#.*", "", _whole(file))


def expand(text: str, variables: Mapping[str, str]) -> str:
    """A text with the values of its `$(NAME)` and `${NAME}`. A `$` stays where one is unknown."""
    for _ in range(_MOST_NESTING):
        # The cut bounds a variable that names itself.
        text = _USE.sub(lambda use: variables.get(use[1], "$"), text)[:_LONGEST_VALUE]
    return text


def is_aside(name: str) -> bool:
    """Whether a path seems to lead to tests, examples or other people's code."""
    return bool(_ASIDE.search(name))


def ranked(names: list[str]) -> list[str]:
    """The programs whose names are fully known, with tests and the like last."""
    plain = (name for name in dict.fromkeys(names) if re.fullmatch(r"[\w./+ -]+", name))
    return sorted(plain, key=is_aside)


def sources_below(folder: Path) -> list[Path]:
    """The C, C++ and CUDA files at any depth, up to a limit."""
    files = (file for file in folder.rglob("*") if file.suffix in SUFFIXES and file.is_file())
    return sorted(itertools.islice(files, MOST_FILES))


def mains(folder: Path) -> list[Path]:
    """The sources in a folder that define `main`."""
    files = sorted(file for file in folder.glob("*") if file.suffix in SUFFIXES and file.is_file())
    return [file for file in files if _MAIN.search(read(file))]


def needed_headers(sources: list[Path]) -> set[str]:
    """The names, without `.h`, of the headers that some source includes under no condition."""
    names = set()
    for source in sources:
        depth = 0
        for directive, name in _DIRECTIVE.findall(_whole(source)):
            depth += {"if": 1, "endif": -1}.get(directive, 0)
            if name and not depth and not source.with_name(f"{name}.h").exists():
                names.add(name)
    return names


def libraries_of(headers: set[str]) -> list[str]:
    """The installed libraries that are named after some headers, but for MPI's own."""
    folders = [*filter(None, os.environ.get("LIBRARY_PATH", "").split(":")), *_LIBRARY_FOLDERS]
    return [
        name
        for name in sorted(headers - {"mpi"})
        if any(Path(folder, f"lib{name}.so").exists() for folder in folders)
    ]


def _whole(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace")
