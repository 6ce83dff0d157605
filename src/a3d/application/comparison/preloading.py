"""The libraries that are preloaded into a run of the original, to watch or disturb it."""

import os
from pathlib import Path

from a3d.support import process
from a3d.support.cache import cached

_NATIVE = Path(__file__).parent / "native"
_FLAGS = ("-std=gnu++17", "-O1", "-w", "-shared", "-fPIC", "-fno-exceptions", "-U_FORTIFY_SOURCE")


def preloading(name: str) -> dict[str, str]:
    """The variables that load native/NAME.cpp into every program. It is compiled on first use."""
    source, library = _NATIVE / f"{name}.cpp", f"liba3d_{name}.so"

    def make(folder: Path) -> None:
        command: list[str | Path] = ["clang", *_FLAGS, source, "-ldl", "-o", folder / library]
        process.run(command, what=f"compiling {library}")

    folder = cached(name, [source, process.identity("clang")], make)
    # LD_PRELOAD cannot hold a path with a space, so the library is found by its name.
    added = {"LD_PRELOAD": library, "LD_LIBRARY_PATH": str(folder)}
    return {
        variable: os.pathsep.join(filter(None, [own, os.environ.get(variable)]))
        for variable, own in added.items()
    }
