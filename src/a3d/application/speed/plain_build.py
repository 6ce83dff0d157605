"""The workload's own build with a real compiler at its best, and with nothing of a3d's in it."""

import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from a3d.application import compilers, files, source, system
from a3d.application.settings import ApplicationSettings
from a3d.application.workload import Located
from a3d.application.wrapper import BUILD_VARIABLE
from a3d.support import process

FLAGS = "-O3 -march=native"


@dataclass(frozen=True)
class Compiler:
    """A compiler's drivers for C and C++."""

    name: str
    c: list[str]
    cpp: list[str]


def installed_compilers() -> list[Compiler]:
    """The machine's gcc if it has one, and a3d's clang."""
    tools = Path(sys.prefix, "bin")
    own_path = os.pathsep.join(place for place in os.get_exec_path() if Path(place) != tools)
    gcc, gpp = (shutil.which(name, path=own_path) for name in ("gcc", "g++"))
    found = [Compiler("gcc", [gcc], [gpp or gcc])] if gcc else []

    libraries = system.compiler_libraries()
    options = [*system.flags(), "-Qunused-arguments", f"-L{libraries}", f"-Wl,-rpath,{libraries}"]
    c, cpp = ([shutil.which(name) or name, *options] for name in ("clang", "clang++"))
    return [*found, Compiler("clang", c, cpp)]


def plain_build(
    located: Located, settings: ApplicationSettings, compiler: Compiler, out: Path
) -> Path:
    """Build in the new folder `out`, and return the tree, ready for a run."""
    tree, scripts = out / "tree", out / "compilers"
    scripts.mkdir(parents=True)
    source.fetch(located, settings, tree)
    files.place(located, located.workload.files, tree)

    # The flags come last, so they also count where a build ignores $CFLAGS or adds its own -O.
    for name in ("cc", "gcc", "clang", "c++", "g++", "clang++"):
        driver = shlex.join(compiler.cpp if "++" in name else compiler.c)
        script = f'#!/bin/sh\nunset {BUILD_VARIABLE}\nexec {driver} "$@" {FLAGS}\n'
        (scripts / name).write_text(script, encoding="utf-8")
        (scripts / name).chmod(0o755)
    variables = system.install(scripts) | compilers.for_foreign_builds(out)
    variables |= {
        "PATH": os.pathsep.join([str(scripts), variables["PATH"]]),
        "CC": compiler.name,
        "CXX": {"gcc": "g++", "clang": "clang++"}[compiler.name],
        "CFLAGS": settings.flags,
        "CXXFLAGS": settings.flags,
        "LDFLAGS": "",
        "JOBS": "1",
        "CCACHE_DISABLE": "1",
        "GIT_CEILING_DIRECTORIES": str(out),
    }
    process.run(
        ["bash", "-c", located.workload.build],
        what=f"the build of {located.name} by {compiler.name}",
        cwd=tree,
        env=variables,
        timeout=settings.build_timeout,
    )
    return tree
