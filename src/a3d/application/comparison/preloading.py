"""The libraries that are preloaded into a run of the application, to watch or disturb it."""

import os
from collections.abc import Mapping
from pathlib import Path

from a3d.application import extent
from a3d.support import process
from a3d.support.cache import cached

_NATIVE = Path(__file__).parent / "native"
_FLAGS = ("-std=gnu++17", "-O1", "-w", "-shared", "-fPIC", "-fno-exceptions", "-U_FORTIFY_SOURCE")


def preloading(name: str, others: Mapping[str, str] = {}) -> dict[str, str]:
    """The variables that load native/NAME.cpp into every program, beside what `others` load."""
    source, library = _NATIVE / f"{name}.cpp", f"liba3d_{name}.so"

    def make(folder: Path) -> None:
        command: list[str | Path] = ["clang", *_FLAGS, source, "-ldl", "-o", folder / library]
        process.run(command, what=f"compiling {library}")

    folder = cached(name, [source, process.identity("clang")], make)
    return extent.preloading(folder / library, {**os.environ, **others})
