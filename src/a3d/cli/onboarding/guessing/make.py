"""A project with a Makefile, a template for one, or a `configure` that makes one."""

import os
import re
import shlex
from pathlib import Path

from a3d.cli.onboarding.guessing import project
from a3d.cli.onboarding.guessing.project import Guess

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_MAKE = 'make -j"$JOBS"'
_OFF = {"on": "off", "yes": "no", "true": "false", "1": "0"}
_PORTABLE = re.compile(r"(?i)serial|vanilla|default|generic|linux|gnu|gcc")
_ASSIGNMENT = re.compile(r"\s*(?:export\s+)?([\w.]+)\s*(:*|\?)=[ \t]*([^#]*)")
_CONDITIONAL = re.compile(r"\s*(else\b)?\s*(?:(ifn?eq|ifn?def|endif)\b\s*([^#]*))?(#.*)?")


def guess(root: Path, place: str) -> Guess | None:
    """The build of the folder `place` of a project, if Make makes it."""
    folder = root / place
    steps = [] if place == "." else [shlex.join(["cd", place])]
    makefile = next((folder / name for name in _NAMES if (folder / name).is_file()), None)
    if (folder / "configure").is_file() or (folder / "configure.ac").is_file():
        is_generated = (folder / "configure").is_file()
        steps.append("bash ./configure" if is_generated else "autoreconf -i && ./configure")
        names = _automake_programs(folder) or _programs(makefile or folder / "Makefile.in", {})
        return Guess("configure", " && ".join([*steps, _MAKE]), _from_root(place, names))

    if not makefile:
        if not (makefile := _template(folder)):
            return None
        steps.append(shlex.join(["cp", makefile.name, "Makefile"]))
    settings = _without_mpi(makefile)
    words = [shlex.quote(f"{name}={value}") for name, value in settings.items()]
    steps.append(" ".join([_MAKE, *words]))
    notes = [f"{' '.join(words)} builds it without MPI."] if words else []
    return Guess(
        "Make", " && ".join(steps), _from_root(place, _programs(makefile, settings)), notes
    )


def _from_root(place: str, programs: list[str]) -> list[str]:
    return [os.path.normpath(Path(place, name)) for name in programs]


def _template(folder: Path) -> Path | None:
    """A file such as Makefile.linux, which the user is meant to copy."""
    files = [
        file
        for file in sorted(folder.glob("[Mm]akefile[._-]*"))
        if file.is_file() and file.suffix not in (".am", ".in") and _linked(file, {})
    ]
    return min(files, key=lambda file: not _PORTABLE.search(file.name), default=None)


def _without_mpi(makefile: Path) -> dict[str, str]:
    """The variables that turn MPI off, if the Makefile has a switch for it that is on."""
    text, variables = _evaluate(makefile, {})
    settings = {}
    for name, value in variables.items():
        if project.MPI_SWITCH.fullmatch(name) and (off := _OFF.get(value.lower())):
            is_on_if_set = re.search(rf"\bifn?def\s+{name}\b", text)
            settings[name] = "" if is_on_if_set else off.upper() if value.isupper() else off
    if settings:
        _, variables = _evaluate(makefile, settings)
        for name, plain in (("CC", "cc"), ("CXX", "c++")):
            if re.fullmatch(r"(\S*/)?mpi\S+", project.expand(f"$({name})", variables)):
                settings[name] = plain
    return settings


def _evaluate(makefile: Path, settings: dict[str, str]) -> tuple[str, dict[str, str]]:
    """A Makefile's text, and its variables once its conditionals are followed. `+=` is not."""
    text = project.read(makefile).replace("\\\n", " ") if makefile.is_file() else ""
    variables = dict(settings)
    # For each open conditional, whether each of its branches so far was true.
    branches: list[list[bool]] = []
    for line in text.splitlines():
        if conditional := _CONDITIONAL.fullmatch(line):
            otherwise, keyword, test, _ = conditional.groups()
            holds = not keyword or _holds(keyword, test.strip(), variables)
            if keyword == "endif":
                del branches[-1:]
            elif otherwise and branches:
                branches[-1].append(holds and not any(branches[-1]))
            elif keyword:
                branches.append([holds])
        elif (assignment := _ASSIGNMENT.match(line)) and all(each[-1] for each in branches):
            name, kind, value = assignment.groups()
            if name not in settings and not (kind == "?" and name in variables):
                variables[name] = value.strip()
    return text, variables


def _holds(keyword: str, test: str, variables: dict[str, str]) -> bool:
    is_negated = keyword.startswith("ifn")
    if keyword.endswith("def"):
        return bool(variables.get(test)) != is_negated
    known = project.expand(test, variables).replace("$", "")
    left, _, right = known.removeprefix("(").removesuffix(")").partition(",")
    return (left.strip() == right.strip()) != is_negated


def _linked(makefile: Path, settings: dict[str, str]) -> list[str]:
    """The outputs of the recipes that link a program."""
    text, variables = _evaluate(makefile, settings)
    found = []
    for target, recipe in re.findall(r"(?m)^([^\s:=#]+)\s*:(?!=).*\n((?:\t.*\n?)+)", text):
        output = re.search(r"\s-o\s*(\S+)", recipe)
        if output and not re.search(r"\s-(c|shared)\s", recipe):
            found.append(project.expand(target if output[1] == "$@" else output[1], variables))
    return project.ranked(found)


def _programs(makefile: Path, settings: dict[str, str]) -> list[str]:
    return _linked(makefile, settings) or [file.stem for file in project.mains(makefile.parent)]


def _automake_programs(folder: Path) -> list[str]:
    found = []
    for file in sorted(folder.rglob("Makefile.am"))[: project.MOST_FILES]:
        for line in re.findall(r"(?m)^bin_PROGRAMS\s*\+?=(.*)", project.read(file)):
            found += [str(file.parent.relative_to(folder) / name) for name in line.split()]
    return project.ranked(found)
