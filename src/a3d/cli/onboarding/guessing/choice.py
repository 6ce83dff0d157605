"""Which of a project's folders to build, and how."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

from a3d.cli.onboarding.guessing import cmake, make, project
from a3d.cli.onboarding.guessing.project import Guess
from a3d.support.errors import A3dError

_ORDINARY = 2
_PREFERENCE = {
    **dict.fromkeys(("serial", "seq", "sequential"), 0),
    **dict.fromkeys(("src", "source", "c", "cpp", "cxx", "cpu", "openmp", "omp"), 1),
    "mpi": 3,
    "cuda": 4,
    **dict.fromkeys(("hip", "sycl", "opencl", "ocl", "offload", "target", "acc", "openacc"), 5),
    **dict.fromkeys(("kokkos", "raja", "fortran", "python", "julia", "doc", "docs"), 5),
}
"""By the words of their names, the order of a code's versions: first those that need the least."""
_MOST_NAMED = 8


def guess(root: Path) -> Guess:
    """The build at the top, or else the likeliest one up to two folders down, or a compiler line."""
    if found := cmake.guess(root, ".") or cmake.guess(root, "cmake") or make.guess(root, "."):
        return found
    if not project.mains(root):
        for pattern in ("*/", "*/*/"):
            if found := _best_below(root, pattern):
                return found
    return _compiler_line(root)


def _best_below(root: Path, pattern: str) -> Guess | None:
    places = [str(folder.relative_to(root)) for folder in root.glob(pattern)]
    found = {}
    for place in sorted(places, key=_rank):
        if project.is_aside(place) or re.search(r"(^|/)\.", place) or not place.isprintable():
            continue
        # A Makefile beside CMake's cache is generated, and is left out of the source's copy.
        is_generated = (root / place / "CMakeCache.txt").exists()
        each = cmake.guess(root, place) or (None if is_generated else make.guess(root, place))
        if each and (each.programs or project.sources_below(root / place)):
            found[place] = each
    if not found:
        return None
    first, *others = found
    if not others:
        return found[first]
    note = f"Of the builds found, this is {first}. Others: {', '.join(others[:_MOST_NAMED])}"
    return replace(found[first], notes=[note, *found[first].notes])


def _rank(place: str) -> tuple[int, int, str]:
    words = re.findall(r"[a-z]+", place.lower())
    ranks = [_PREFERENCE[word] for word in words if word in _PREFERENCE] or [_ORDINARY]
    # One word that asks for more outweighs the rest, as in `openmp-offload`.
    return (max(ranks) if max(ranks) > _ORDINARY else min(ranks)), len(place), place


def _compiler_line(root: Path) -> Guess:
    files = [*root.glob("*"), *root.glob("src/*")]
    sources = sorted(file for file in files if file.suffix in project.SUFFIXES)
    if not sources:
        raise A3dError(
            f"{root} has no CMakeLists.txt, configure or Makefile, at the top or up to two folders"
            " down, and no C, C++ or CUDA source"
        )
    suffixes = {file.suffix for file in sources}
    compiler = "$CC $CFLAGS" if suffixes == {".c"} else "$CXX $CXXFLAGS"
    if ".cu" in suffixes:
        compiler = "nvcc"
    names = shlex.join(f"./{file.relative_to(root)}" for file in sources)
    return Guess("no build system", f"{compiler} -o app {names} $LDFLAGS -lm", ["app"])
