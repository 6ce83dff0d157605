"""The user's RTL, copied under names that every tool takes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from a3d.assistants.cover.pragmas import without_simulation_code
from a3d.assistants.specification import read_text
from a3d.support.errors import A3dError
from a3d.support.yamlfile import suggestion
from a3d.verification.coverage.verilog import Verilog

MAX_BYTES, _MOST_FILES = 4 << 20, 500
_INCLUDE = re.compile(r'^(\s*`include\s*")([^"\n]+)"', re.MULTILINE)


@dataclass(frozen=True)
class Rtl:
    """`origins` has the user's path for each copy: those of `verilog`, and what they include."""

    verilog: Verilog
    top: str
    origins: dict[str, Path]


def read_rtl(
    files: Sequence[Path], top: str | None, folder: Path, synthesised_only: bool = False
) -> Rtl:
    """Copy the files to `folder`, without their simulation-only code if `synthesised_only`.

    An included file is sought beside the one that names it, then beside the others.
    """
    origins: dict[str, Path] = {}

    def copy(file: Path, suffix: str) -> str:
        if known := [name for name, origin in origins.items() if origin.samefile(file)]:
            return known[0]
        size = sum(each.stat().st_size for each in (file, *origins.values()))
        if len(origins) == _MOST_FILES or size > MAX_BYTES:
            raise A3dError(
                f"with {file}, the RTL is past the limit of {_MOST_FILES} files and {MAX_BYTES >> 20} MB"
            )
        name = re.sub(r"[^A-Za-z0-9_]", "_", file.stem) + suffix
        while name in origins or name.startswith("a3d_faults."):
            name = f"_{name}"
        origins[name] = file

        def included(line: re.Match[str]) -> str:
            places = (beside.parent / line[2] for beside in (file, *files))
            found = [path for path in places if path.is_file()]
            return f'{line[1]}{copy(found[0], ".svh")}"' if found else line[0]

        text = read_text(file)
        if synthesised_only:
            text = without_simulation_code(text)
        (folder / name).write_text(_INCLUDE.sub(included, text), encoding="utf-8")
        return name

    if missing := [file for file in files if not file.is_file()]:
        raise A3dError(f"there is no RTL file {missing[0]}")
    names = list(
        dict.fromkeys(copy(file, ".v" if file.suffix == ".v" else ".sv") for file in files)
    )
    verilog = Verilog(folder, names)
    if top is None:
        tops = [each.name for each in verilog.tops]
        if len(tops) != 1:
            verilog.require_valid()
            raise A3dError(
                f"name the design's module with --top: {', '.join(tops)}"
                if tops
                else "the RTL has no module"
            )
        top = tops[0]
    elif top not in verilog.modules:
        raise A3dError(f"--top: the RTL has no module `{top}`{suggestion(top, verilog.modules)}")
    if not re.fullmatch(r"[A-Za-z_]\w*", top, re.ASCII):
        raise A3dError(f"the top module needs a plain name, not `{top}`. Wrap it in another.")
    return Rtl(Verilog(folder, names, top), top, origins)
