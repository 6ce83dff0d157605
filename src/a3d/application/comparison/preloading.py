"""The libraries that are preloaded into a run of the application, to watch or disturb it."""

import os
from collections.abc import Mapping
from pathlib import Path

from a3d.application import extent

_NATIVE = Path(__file__).parent / "native"
_FLAGS = ("-std=gnu++17", "-O1", "-w", "-U_FORTIFY_SOURCE", "-ldl")


def preloading(name: str, others: Mapping[str, str] = {}) -> dict[str, str]:
    """The variables that load native/NAME.cpp into every program, beside what `others` load."""
    files = [_NATIVE / f"{name}.cpp", _NATIVE / "real_function.h"]
    library = extent.shared_library(f"liba3d_{name}.so", "clang", files, _FLAGS)
    return extent.preloading(library, {**os.environ, **others})
