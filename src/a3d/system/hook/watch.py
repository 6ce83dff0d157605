"""The guard against a kernel that has been edited since its package was made.

Each file that a kernel is made from has the assembler include its own text, and shows that to the
driver as the program starts. The driver takes a kernel's calls only if all checksums are as before.
"""

import os
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from a3d.application.app import Application
from a3d.application.cuda import frontend
from a3d.support import process
from a3d.support.templates import fill, literal
from a3d.system.hook.patch import NATIVE
from a3d.system.hook.site import HookSite

_LINE_MARKER = re.compile(r'^# \d+ "([^<].*)"', re.MULTILINE)


@dataclass(frozen=True)
class Watch:
    """The guard for all hooked kernels. Files are given by their paths in the source."""

    texts: dict[str, str]
    """All that the patch changes, with the hooks."""
    files: list[str]
    """Those that are watched."""
    driver_source: str


def watch_sources(app: Application, sites: Sequence[HookSite], hooked: Mapping[str, str]) -> Watch:
    """`hooked` has the files that the hooks have changed."""
    by_kernel = {site.host.slug: site.closure.units for site in sites}
    units = sorted(set().union(*by_kernel.values()))
    by_unit = {unit: _own_files(app, unit) for unit in units}
    main_files = {files[0] for files in by_unit.values() if files}
    everything = sorted(set().union(*by_unit.values()))

    def watched(files: Sequence[str], numbers: Sequence[str]) -> dict[str, str]:
        texts = dict(hooked)
        for file in files:
            text = hooked.get(file) or (app.root / file).read_bytes().decode()
            values = {
                "text": text.removeprefix("\ufeff"),
                "number": numbers.index(file),
                "is_unit": file in main_files,
            }
            texts[file] = fill(NATIVE / "watch.c.j2", values)
        return texts

    # A header that is included inside a declaration, or before the unit's first line, cannot be.
    unfit = set()
    for unit, files in by_unit.items():
        if files and not _shows(app, unit, watched(files, everything), len(files)):
            for file in files:
                trial = sorted({files[0], file})
                if not _shows(app, unit, watched(trial, everything), len(trial)):
                    unfit.add(file)

    files = [file for file in everything if file not in unfit]
    texts = watched(files, files)
    needs = {
        slug: [n for n, file in enumerate(files) if any(file in by_unit[unit] for unit in own)]
        for slug, own in by_kernel.items()
    }
    checksums = {file: zlib.crc32(texts[file].replace("\r", "").encode()) for file in files}
    tables = {"checksums": checksums, "needs": needs}
    return Watch(texts, files, fill(NATIVE / "sources.cpp.j2", tables, literal=literal))


def _own_files(app: Application, name: str) -> list[str]:
    """A unit's source and then its headers, as far as a patch can change them."""
    unit = app.unit(name)
    if frontend.is_cuda([*unit.arguments, unit.source]):
        return []
    included = sorted(set(_LINE_MARKER.findall(app.preprocessed(unit))))
    paths = [
        Path(os.path.normpath(Path(unit.directory, each))) for each in (unit.source, *included)
    ]
    if not _can_patch(app, paths[0]):
        return []
    own = (str(path.relative_to(app.root)) for path in paths if _can_patch(app, path))
    return list(dict.fromkeys(own))


def _can_patch(app: Application, path: Path) -> bool:
    """What the build has written is not in the user's source."""
    if not path.is_relative_to(app.root) or not path.is_file() or path.resolve() != path:
        return False
    build_began = (app.folder / "compilers" / "setup.json").stat().st_mtime_ns
    data = path.read_bytes()
    return path.stat().st_mtime_ns <= build_began and data.decode(errors="ignore").encode() == data


def _shows(app: Application, unit: str, texts: Mapping[str, str], files: int) -> bool:
    """Whether the unit compiles with these texts, and shows this many files."""
    try:
        ir = app.emit_ir_with(unit, texts)
    except process.ToolFailed:
        return False
    return len(re.findall(r"call .*a3d_source\b", ir)) == files
