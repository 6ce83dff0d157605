"""Building against this machine's headers and libraries, as its own compiler would.

a3d's environment has its own zlib, libjpeg, ICU and many more, because its tools need them. A build
must not see these: with the headers of one version and the library of another, a program fails or
goes wrong.
"""

import os
import sys
from pathlib import Path

from a3d.support.cache import cached

_ENVIRONMENT = Path(sys.prefix)
_BUILD_TOOLS = ("cmake", "ctest", "make", "ninja")
_COMPILER_LIBRARIES = {
    # Our host code is compiled against these, and they are never older than what the application
    # needs.
    "libstdc++.so.6": "libstdc++.so.6",
    "libgcc_s.so.1": "libgcc_s.so.1",
    "libomp.so": "libomp.so",
    # A build may ask for gcc's OpenMP library by name. In a second library, every thread would have
    # the number 0.
    "libgomp.so": "libomp.so",
}
"""By the name under which it is found, each library of the environment that a program does get."""


def has_c_library() -> bool:
    """Whether this machine has the files to compile with.

    If not, a build gets all of the environment's.
    """
    start_files = [*Path("/usr").glob("lib*/crt1.o"), *Path("/usr/lib").glob("*-linux-gnu/crt1.o")]
    return bool(start_files) and Path("/usr/include/stdio.h").exists()


def flags() -> list[str]:
    """For every compile and link.

    It is clang's default configuration file that adds the environment's folders.
    """
    return ["--no-default-config", "--sysroot=/"] if has_c_library() else []


def compiler_libraries() -> Path:
    """A folder with only the run-time libraries that belong to the compiler."""

    def make(folder: Path) -> None:
        for name, target in _COMPILER_LIBRARIES.items():
            (folder / name).symlink_to(_ENVIRONMENT / "lib" / target)

    return cached("compiler-libraries", [str(_ENVIRONMENT), repr(_COMPILER_LIBRARIES)], make)


def install(scripts: Path) -> dict[str, str]:
    """Put the pinned build tools into `scripts`; return variables that hide the environment."""
    if not has_c_library():
        return {"PATH": os.environ["PATH"]}
    tools = _programs_alone() / "bin"
    for name in _BUILD_TOOLS:
        (scripts / name).symlink_to(tools / name)

    # Scripts such as libpng-config name the environment's folders, so the machine's own come first.
    places = [place for place in os.get_exec_path() if Path(place) != _ENVIRONMENT / "bin"]
    return {"PATH": os.pathsep.join([*places, str(tools)])}


def _programs_alone() -> Path:
    """A prefix with links to the environment's programs, and no headers or libraries.

    CMake searches the prefix that it was started from, and each on the PATH. A toolchain file could
    stop that, but projects that see one leave out their own compiler options.
    """

    def make(folder: Path) -> None:
        for pattern in ("bin/*", "share/cmake-*"):
            for target in _ENVIRONMENT.glob(pattern):
                link = folder / target.relative_to(_ENVIRONMENT)
                link.parent.mkdir(exist_ok=True)
                link.symlink_to(target)

    return cached("programs", [str(_ENVIRONMENT)], make)
