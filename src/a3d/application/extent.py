"""The native code in every build: the compiler plugin, and the runtime behind `a3d_extent`."""

import filecmp
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from a3d.support import process
from a3d.support.cache import cached

NATIVE = Path(__file__).parent / "native"
"""The folder of a3d_extent.h."""

_SHARED = ("-std=c++17", "-shared", "-fPIC", "-fno-exceptions")


def plugin() -> Path:
    """The LLVM pass plugin that indexes a unit and registers its stack objects and globals."""
    folder = NATIVE / "plugin"
    # Unoptimised, because it compiles in half the time and does little work itself.
    return shared_library(
        "a3d_plugin.so", "clang++", sorted(folder.iterdir()), ["-O0", "-fvisibility=hidden"]
    )


def runtime_library() -> Path:
    """The library that exports `a3d_extent`, replaces malloc and holds the sampler."""
    name = "liba3d_runtime.so"
    files = [*sorted((NATIVE / "runtime").iterdir()), NATIVE / "a3d_extent.h"]
    flags = [
        "-O2",
        "-fvisibility=hidden",
        "-fno-builtin-malloc",
        "-static-libgcc",  # Only the sampler unwinds, and every start would load a library for it.
        f"-Wl,-soname,{name},-z,now,-z,nodelete",
    ]
    return shared_library(name, "clang", files, [*flags, "-pthread", "-ldl", "-lrt"])


def install_runtime(build_folder: Path) -> Path:
    """Put the present runtime where a build's programs look for it, in place of an older a3d's."""
    library = runtime_library()
    installed = build_folder / "runtime" / library.name
    if not installed.exists() or not filecmp.cmp(library, installed, shallow=False):
        installed.parent.mkdir(exist_ok=True)
        # A running program may have the old file mapped, so it is replaced and not overwritten.
        partial = installed.with_suffix(f".{os.getpid()}")
        shutil.copy(library, partial)
        partial.replace(installed)
    return installed


def redirect_library() -> Path:
    """The library that makes a copy of the built tree load its own shared libraries."""
    return shared_library("a3d_redirect.so", "clang", [NATIVE / "redirect.cpp"], ["-O1"])


def stand_ins_library() -> Path:
    """The library that leads a build's compilers, wherever they lie, to our stand-ins."""
    return shared_library("a3d_stand_ins.so", "clang", [NATIVE / "stand_ins.cpp"], ["-O1", "-ldl"])


def preloading(library: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    """The variables that load a library into every program, after any that is preloaded already."""
    variables = {"LD_PRELOAD": str(library)}
    if " " in str(library):
        # A space separates the entries of LD_PRELOAD, but not those of the search path.
        variables = {"LD_PRELOAD": library.name, "LD_LIBRARY_PATH": str(library.parent)}
    return {
        name: os.pathsep.join(filter(None, [inherited.get(name), value]))
        for name, value in variables.items()
    }


def shared_library(name: str, driver: str, files: Sequence[Path], flags: Sequence[str]) -> Path:
    """A library from the sources among these files, built once for each user."""
    sources = [file for file in files if file.suffix == ".cpp"]

    def make(folder: Path) -> None:
        process.run(
            [driver, *_SHARED, *sources, *flags, "-o", folder / name], what=f"compiling {name}"
        )

    return cached(Path(name).stem, [*files, *flags, process.identity(driver)], make) / name
