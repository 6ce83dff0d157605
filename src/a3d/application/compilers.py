"""The scripts that stand in for the compilers, and the environment that leads a build to them."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from a3d.application import extent, system
from a3d.application.cuda import toolkit
from a3d.application.wrapper import BUILD_VARIABLE
from a3d.support.errors import A3dError

_USUAL_NAMES = ("cc", "gcc", "clang", "c++", "g++", "clang++")
_VERSIONED_NAMES = [
    *(f"{name}-{version}" for name in ("gcc", "g++") for version in (4.8, 4.9, *range(5, 17))),
    *(f"{name}-{version}" for name in ("clang", "clang++") for version in range(7, 23)),
]
"""A Makefile may name the version that its author had."""
_COMPILER_NAME = re.compile(r"([\w-]+-linux-gnu-)?(cc|gcc|clang|c\+\+|g\+\+|clang\+\+)(-\d+)?")
_START = "import sys; sys.path.append(sys.argv.pop(1)); from a3d.application.{} import main; sys.exit(main())"


def install(folder: Path, flags: str, jobs: int, cuda: bool = False) -> dict[str, str]:
    """Make a stand-in for every compiler on the path, and return the build's variables."""
    if os.pathsep in str(folder):
        raise A3dError(
            f"cannot build in {folder}: search paths cannot hold a folder with `{os.pathsep}` in its name"
        )
    scripts = folder / "compilers"
    scripts.mkdir()
    (folder / "journal").mkdir()
    setup = {
        "plugin": str(extent.plugin()),
        "runtime": str(extent.install_runtime(folder)),
        "system": system.flags(),
        "libraries": str(system.compiler_libraries()),
        "clang": shutil.which("clang"),
        "clang++": shutil.which("clang++"),
    }
    (scripts / "setup.json").write_text(json.dumps(setup), encoding="utf-8")
    installed = (file.name for place in os.get_exec_path() for file in Path(place).glob("*"))
    for name in {*_USUAL_NAMES, *_VERSIONED_NAMES, *filter(_COMPILER_NAME.fullmatch, installed)}:
        _write_script(scripts / name, "wrapper", folder, "clang++" if "++" in name else "clang")
    _write_script(scripts / "clang-scan-deps", "module_scan", folder, "clang-scan-deps")
    places = [str(scripts)]
    variables = system.install(scripts)
    if cuda:
        variables |= toolkit.install(folder)
        places.append(f"{variables['CUDA_HOME']}/bin")
        for name in ("nvcc", "bin2c"):
            _write_script(folder / toolkit.FOLDER / "bin" / name, "cudatools", folder, name)
    return {
        **variables,
        **for_foreign_builds(folder),
        "PATH": os.pathsep.join([*places, variables["PATH"]]),
        # Bare names, because builds expand $CC without quotes and our folder's path may hold
        # spaces.
        "CC": "clang",
        "CXX": "clang++",
        "CFLAGS": flags,
        "CXXFLAGS": flags,
        "LDFLAGS": "",
        "JOBS": str(jobs),
        "CMAKE_BUILD_PARALLEL_LEVEL": str(jobs),
        "CCACHE_DISABLE": "1",
        # A build that asks git for its version must not find a repository that happens to hold the
        # results.
        "GIT_CEILING_DIRECTORIES": str(folder),
    }


def for_foreign_builds(folder: Path) -> dict[str, str]:
    """The variables for a build that was written for another machine's compilers and CMake.

    Compilers then lead to the scripts in `folder`/compilers, which must unset `BUILD_VARIABLE`.
    """
    return {
        **extent.preloading(extent.stand_ins_library(), os.environ),
        BUILD_VARIABLE: str(folder),
        # CMake 4 refuses a project that asks for less, unless told to treat it as this version.
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
    }


def _write_script(script: Path, module: str, folder: Path, tool: str) -> None:
    command = [
        sys.executable,
        "-IS",
        "-c",
        _START.format(module),
        str(Path(__file__).parents[2]),
        str(folder),
        tool,
    ]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', encoding="utf-8")
    script.chmod(0o755)
