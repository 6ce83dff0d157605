"""The guard against a kernel that has been edited since its package was made.

Each file that a kernel is made from has the assembler include its own text, and shows that to the
driver as the program starts. The driver takes a kernel's calls only if all checksums are as before.
`macros` does the same for what reaches those files from outside.
"""

import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from a3d.application.app import Application
from a3d.application.cuda import frontend
from a3d.compiler.graphs import reachable
from a3d.extraction.closure.model import is_library
from a3d.llvm.module import Module
from a3d.llvm.spelling import GLOBALS, find_names
from a3d.support import process
from a3d.support.templates import fill, literal
from a3d.system.hook import macros
from a3d.system.hook.patch import NATIVE
from a3d.system.hook.site import HookSite, Unhookable

_LINE_MARKER = re.compile(r'^# \d+ "([^<].*)"', re.MULTILINE)
_UNWATCHED = "it is generated, a link, not in UTF-8, or included inside a declaration"


@dataclass(frozen=True)
class Watch:
    """The guard for all hooked kernels. Files are given by their paths in the source."""

    texts: dict[str, str]
    """All that the patch changes, with the hooks."""
    files: list[str]
    """Those that are watched."""
    driver_source: str


def watch_sources(app: Application, sites: Sequence[HookSite], hooked: Mapping[str, str]) -> Watch:
    """`hooked` has the files that the hooks have changed. It raises `Unhookable` for a blind spot."""
    names = sorted({unit for site in sites for unit in site.closure.units if not is_library(unit)})
    symbols = {each.symbol for site in sites for each in site.closure.functions}
    units = {name: _Unit(app, name, hooked, symbols) for name in names}
    unfit = {file for unit in units.values() for file in unit.unfit_headers()}
    for unit in units.values():
        unit.leave_out(unfit)

    numbers = _numbered(units.values())
    texts = dict(hooked)
    for unit in units.values():
        texts |= unit.watched(unit.files[1:], numbers)
    for unit in units.values():  # These come last, since one unit may include another's source.
        texts |= unit.watched(unit.files[:1], numbers)
    contents = dict.fromkeys(numbers, b"")
    for unit in units.values():
        contents |= unit.contents(texts, numbers)
    checksums = {name: zlib.crc32(text.replace(b"\r", b"")) for name, text in contents.items()}
    needs = {
        site.host.slug: sorted(
            {
                numbers[part]
                for unit in units.keys() & site.closure.units
                for part in units[unit].parts
            }
        )
        for site in sites
    }
    tables = {"checksums": checksums, "needs": needs}
    files = sorted({file for unit in units.values() for file in unit.files})
    return Watch(texts, files, fill(NATIVE / "sources.cpp.j2", tables, literal=literal))


class _Unit:
    """The files of the application's own that one unit is made from."""

    def __init__(
        self, app: Application, name: str, hooked: Mapping[str, str], kernel: Set[str]
    ) -> None:
        self._kernel = kernel
        """The symbols of the kernels' functions."""
        self._app, self._unit, self._hooked = app, app.unit(name), hooked
        unit = self._unit
        included = sorted(set(_LINE_MARKER.findall(app.preprocessed(unit))))
        paths = (os.path.normpath(Path(unit.directory, each)) for each in (unit.source, *included))
        source, *headers = map(Path, dict.fromkeys(paths))
        if frontend.is_cuda([*unit.arguments, unit.source]) or not _can_patch(app, source):
            raise Unhookable(f"the driver could not tell if {source.name} has changed")
        own = [
            path for path in (source, *headers) if path.is_relative_to(app.root) and path.is_file()
        ]
        self.files = [str(path.relative_to(app.root)) for path in own if _can_patch(app, path)]
        """Those that are watched, with the source first."""
        self._others = [
            str(path.relative_to(app.root)) for path in own if not _can_patch(app, path)
        ]

    @property
    def strings(self) -> list[str]:
        """What the driver calls the two strings of macros."""
        source = self.files[0]
        return [f"a -D option of {source}", f"a generated header of {source}"]

    @property
    def parts(self) -> list[str]:
        """All that the unit shows to the driver."""
        return [self.files[0], *self.strings, *self.files[1:]]

    def unfit_headers(self) -> list[str]:
        """Those that cannot show themselves, as when they are included inside a declaration."""
        source, *headers = self.files
        if self._shows(self.files):
            return []
        if not self._shows([source]):
            raise Unhookable(f"the driver could not tell if {source} has changed")
        return [header for header in headers if not self._shows([source, header])]

    def leave_out(self, unfit: Set[str]) -> None:
        """A header that is not watched must have nothing but macros, which are."""
        self._others += [file for file in self.files[1:] if file in unfit]
        self.files = [file for file in self.files if file not in self._others]
        for file in self._others:
            if not macros.has_only_macros(self._text(file)):
                raise Unhookable(f"the driver could not tell if {file} has changed: {_UNWATCHED}")

    def watched(self, files: Sequence[str], numbers: Mapping[str, int]) -> dict[str, str]:
        """Some of its files, with the code that shows them."""
        own = [self._text(file) for file in self.files]
        others = [self._text(file) for file in self._others]
        outer = macros.outer_macros(own, others, self._unit.arguments, self._kernel_has)
        lists = {"options": outer.at_start, "macros": outer.at_end}
        texts = {}
        for file in files:
            values = {
                "text": self._text(file).removeprefix("\ufeff"),
                "number": numbers[file],
                "is_unit": file == self.files[0],
            }
            texts[file] = fill(NATIVE / "watch.c.j2", values | lists)
        return texts

    def contents(self, texts: Mapping[str, str], numbers: Mapping[str, int]) -> dict[str, bytes]:
        """What each part is in the build that the card was made from."""
        ir = self._app.emit_ir_with(self._unit, texts)
        variables = (f"a3d_{kind}_{numbers[self.files[0]]}" for kind in ("options", "macros"))
        expansions = (macros.expansion(ir, variable) for variable in variables)
        files = {file: texts[file].encode() for file in self.files}
        return files | dict(zip(self.strings, expansions, strict=True))

    def _kernel_has(self, text: str) -> bool:
        """Whether a kernel's functions may name a string with this text, even through a variable."""
        module = Module(self._app.emit_ir(self._unit))
        named = [
            each for name in filter(module.defines, self._kernel) for each in module.mentions(name)
        ]
        lines = {name: module.lines[row] for name, row in module.variable_rows.items()}
        edges = {
            name: sorted(lines.keys() & find_names(GLOBALS, line)) for name, line in lines.items()
        }
        constants = (lines[name] for name in reachable(sorted(lines.keys() & named), edges))
        # The IR spells escapes and other characters differently, and a short text may be folded.
        is_plain = text.isascii() and "\\" not in text and len(text) > 1
        return not is_plain or any(text in line for line in constants)

    def _text(self, file: str) -> str:
        return self._hooked.get(file) or (self._app.root / file).read_bytes().decode(
            errors="replace"
        )

    def _shows(self, files: Sequence[str]) -> bool:
        """Whether the unit compiles with these files watched, and shows them all."""
        texts = {**self._hooked, **self.watched(files, _numbered([self]))}
        try:
            ir = self._app.emit_ir_with(self._unit, texts)
        except process.ToolFailed:
            return False
        return len(re.findall(r"call .*a3d_source\b", ir)) == len(files) + len(self.strings)


def _numbered(units: Iterable[_Unit]) -> dict[str, int]:
    """The two strings of a unit have the numbers after its source's."""
    units = list(units)
    parts = [part for unit in units for part in (unit.files[0], *unit.strings)]
    parts += [header for unit in units for header in unit.files[1:]]
    return {part: number for number, part in enumerate(dict.fromkeys(parts))}


def _can_patch(app: Application, path: Path) -> bool:
    """What the build has written is not in the user's source."""
    if not path.is_relative_to(app.root) or not path.is_file() or path.resolve() != path:
        return False
    build_began = (app.folder / "compilers" / "setup.json").stat().st_mtime_ns
    data = path.read_bytes()
    return path.stat().st_mtime_ns <= build_began and data.decode(errors="ignore").encode() == data
