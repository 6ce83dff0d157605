"""Launches that an editor has written as `kernel << <grid, block >> > (...)`.

nvcc reads those, and clang does not.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path

_PLACE = re.compile(r"^(.+?):\d+:\d+: (?:error|note): ", re.MULTILINE)
_LAUNCH = re.compile(
    # A string or a template of operator<< is matched only to be passed over.
    r'"(?:\\.|[^"\\\n])*"|\boperator\s*<<'
    r"|(<\s*<\s*<)([^;{}]*?)(>\s*>\s*>)(?=[\s\\]*\()"
)


def mended(messages: str, cwd: Path, texts: Mapping[Path, str]) -> dict[Path, str]:
    """New texts for the files that clang's messages name and that have such launches.

    `texts` are those that clang read in place of some files.
    """
    changed = {}
    for name in set(_PLACE.findall(messages)):
        path = Path(os.path.normpath(cwd / name))
        # A quoted line of source may be too long for a name, at which Path.is_file would raise.
        if os.path.isfile(path):  # noqa: PTH113
            text = texts[path] if path in texts else os.fsdecode(path.read_bytes())
            if (joined := _LAUNCH.sub(_join, text)) != text:
                changed[path] = joined
    return changed


def _join(launch: re.Match[str]) -> str:
    """The blanks move behind the brackets, so that all else keeps its line and column."""
    opening, sizes, closing = launch.groups()
    if opening is None:
        return launch[0]
    return f"<<<{opening.replace('<', '')}{sizes}>>>{closing.replace('>', '')}"
