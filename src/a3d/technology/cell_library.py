"""One plain Liberty file from what a process design kit ships: several files, perhaps compressed.

Cells that logic must not be mapped to are left out, so Yosys, ABC and the energy model all see the
same library. A single plain file without such cells comes through byte for byte.
"""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from a3d.support.cache import cached
from a3d.support.errors import A3dError
from a3d.support.records import Stored

_SETTING = "technology.liberty"
_BRACE = re.compile(r'/\*.*?\*/|"[^"]*"|([{}])', re.DOTALL)
_HEADING = re.compile(r'(\w+)\s*\(\s*"?([^\s")]*)"?\s*\)\s*$')
_LONGEST_HEADING = 400
_UNIT = re.compile(r"\b(time_unit|capacitive_load_unit|voltage_unit|leakage_power_unit)\b([^;\n]*)")
_FOR_POWER_DOMAINS = re.compile(r'\b(is_isolation_cell|is_level_shifter|always_on)\s*:\s*"?true')
_CAPACITANCE = re.compile(r'(?<!\w)capacitance\s*:\s*"?([\d.eE+-]+)')


class _Contents(Stored):
    input_ff: dict[str, float]
    """For each cell that remains, in the files' order, the largest capacitance of a pin."""


@dataclass(frozen=True)
class CellLibrary:
    """The prepared file, and each cell's input capacitance in femtofarads."""

    file: Path
    input_ff: dict[str, float]


@dataclass(frozen=True)
class _Group:
    """One directly inside `library`, with its place in the file's text."""

    kind: str
    name: str
    start: int
    end: int


def prepare(files: Sequence[Path], dont_use: Sequence[str]) -> CellLibrary:
    """Join some files, without the cells whose names match one of the patterns."""

    def make(folder: Path) -> None:
        text, input_ff = _joined(files, dont_use)
        (folder / "cells.lib").write_bytes(text.encode("latin-1"))
        _Contents(input_ff=input_ff).save(folder / "contents.json")

    try:
        folder = cached("liberty", [*files, *dont_use, Path(__file__)], make)
    except OSError as error:
        raise A3dError(f"{_SETTING}: cannot read {error.filename}: {error.strerror}") from None
    return CellLibrary(folder / "cells.lib", _Contents.load(folder / "contents.json").input_ff)


def _joined(files: Sequence[Path], dont_use: Sequence[str]) -> tuple[str, dict[str, float]]:
    """The first file gives the library's own attributes, and the others add templates and cells."""
    first = _text(files[0])
    units = _units(first)
    femtofarads = _femtofarads(units.get("capacitive_load_unit", "1pf"), files[0])
    head, templates, cells = "", [], []
    origins: dict[str, Path] = {}
    input_ff = {}
    for number, file in enumerate(files):
        text = _with_own_templates(_text(file), number) if number else first
        groups = list(_groups(text, file))
        if not any(group.kind == "cell" for group in groups):
            raise A3dError(f"{_SETTING}: {file} is not a Liberty file: it defines no cell")
        if _units(text) != units:
            raise A3dError(f"{_SETTING}: {file} has other units than {files[0]}")
        done = min(group.start for group in groups if group.kind == "cell")
        if number:
            templates += [
                text[each.start : each.end] + "\n" for each in groups if _is_template(each)
            ]
        else:
            head = text[:done]
        for group in (group for group in groups if group.start >= done):
            body = text[group.start : group.end]
            is_cell = group.kind == "cell"
            if is_cell and origins.setdefault(group.name, file) != file:
                both = f"{origins[group.name]} and {file}"
                raise A3dError(f"{_SETTING}: {both} both define {group.name}; give one corner")
            if is_cell and _is_usable(group.name, body, dont_use):
                cells.append(text[done : group.end])
                largest = max(map(float, _CAPACITANCE.findall(body)), default=0)
                input_ff[group.name] = largest * femtofarads
            elif not is_cell and not number:
                cells.append(text[done : group.end])
            done = group.end
        if not number:
            tail = text[done:]
    if not input_ff:
        raise A3dError("technology.dont_use leaves no cell of the library")
    return "".join([head, *templates, *cells, tail]), input_ff


def _text(file: Path) -> str:
    data = file.read_bytes()
    try:
        return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("latin-1")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise A3dError(f"{_SETTING}: {file} is a damaged gzip file: {error}") from None


def _groups(text: str, file: Path) -> Iterator[_Group]:
    depth = 0
    heading = None
    for found in _BRACE.finditer(text):
        if found[1] == "{":
            depth += 1
            if depth == 2:
                heading = _HEADING.search(
                    text, max(found.start() - _LONGEST_HEADING, 0), found.start()
                )
        elif found[1] == "}":
            depth -= 1
            if depth == 1 and heading:
                yield _Group(heading[1], heading[2], heading.start(), found.end())
    if depth > 0:
        raise A3dError(
            f"{_SETTING}: {file} ends inside a group, so it is cut short or no Liberty file"
        )


def _is_template(group: _Group) -> bool:
    return group.kind.endswith("_template")


def _with_own_templates(text: str, number: int) -> str:
    """Two files may give one name to tables with different indices, so each file's are renamed."""
    names = set(re.findall(r'_template\s*\(\s*"?([^\s")]+)', text))

    def renamed(use: re.Match[str]) -> str:
        return f"({use[1]}_file{number}) {{" if use[1] in names else use[0]

    return re.sub(r'\(\s*"?([^\s"()]+)"?\s*\)\s*\{', renamed, text)


def _units(text: str) -> dict[str, str]:
    header = re.split(r"\bcell\s*\(", text, maxsplit=1)[0]
    plain = {name: re.sub(r"[^\w.]", "", value).lower() for name, value in _UNIT.findall(header)}
    return {name: re.sub(r"\.0*(?!\d)", "", value) for name, value in plain.items()}


def _femtofarads(unit: str, file: Path) -> float:
    found = re.fullmatch(r"(\d*\.?\d+)([pf])f", unit)
    if not found:
        raise A3dError(f"{_SETTING}: the capacitive_load_unit of {file} is not in pf or ff")
    return float(found[1]) * (1000 if found[2] == "p" else 1)


def _is_usable(name: str, body: str, dont_use: Sequence[str]) -> bool:
    """A cell between power domains computes like a plain gate, but needs a second supply."""
    is_named = any(fnmatchcase(name, pattern) for pattern in dont_use)
    return not is_named and not _FOR_POWER_DOMAINS.search(body)
