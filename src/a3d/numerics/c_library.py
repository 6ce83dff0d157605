"""Which elementary functions the hardware can give with the C library's own bits.

`a3d_glibc.h` follows one build of glibc, and other builds and processors round differently. So a
function is only used after it has matched this machine's library on a million arguments. A few of
those go to the host, which repeats the comparison wherever the application later runs.

Where it has not, the nearly correctly rounded one must be within one last place of the library's.
"""

import itertools
from collections.abc import Iterable
from pathlib import Path

from a3d.abi import library
from a3d.abi.interface import Native
from a3d.arithmetic import headers
from a3d.numerics.formats import LibraryFunction
from a3d.support import process
from a3d.support.cache import cached

_SOURCE = Path(__file__).parent / "native" / "c_library.cpp"
_ARGUMENTS = 1_000_000
_FOLLOWING, _ROUNDED = "glibc", "elementary"
"""The namespaces of the two sets of functions."""
_WITNESS: tuple[str, Native] = ("exp", "float64")


def matching_functions(names: Iterable[str], natives: Iterable[Native]) -> list[LibraryFunction]:
    """Those of some functions, on each of some types, that give the library's bits.

    If there are any, the first is always the `exp` of doubles. Its results show whether the library
    runs with fused operations, which changes too few of some other functions' for a sample to show.
    """
    wanted = set(itertools.product(headers.ELEMENTARY.intersection(names), natives))
    if not wanted or not (witness := _compared(*_WITNESS)):
        return []
    others = (_compared(name, native) for name, native in sorted(wanted - {_WITNESS}))
    found = list(filter(None, others))
    return [witness, *found] if found or _WITNESS in wanted else []


def distant_functions(names: Iterable[str], natives: Iterable[Native]) -> list[str]:
    """Those of some nearly correctly rounded functions that can be over one last place off."""
    pairs = itertools.product(names, set(natives))
    return sorted({name for name, native in pairs if _samples(_ROUNDED, name, native, 1) is None})


def _compared(name: str, native: Native) -> LibraryFunction | None:
    samples = _samples(_FOLLOWING, name, native, places=0)
    if samples is None:
        print(f"this machine's {name} of {native} is not the one that a3d can follow")
        return None
    return LibraryFunction(name=name, native=native, samples=samples)


def _samples(namespace: str, name: str, native: Native, places: int) -> list[str] | None:
    """Arguments that tell the library from others, or None if ours is ever further from it."""
    kind = LibraryFunction(name=name, native=native, samples=[]).native_cpp
    command = [_comparer(namespace), name, kind, str(_ARGUMENTS), str(places)]
    rows = process.run(command, what=f"comparing {name}").stdout.splitlines()
    return None if any(row.startswith("differs") for row in rows) else rows


def _comparer(namespace: str) -> str:
    comparisons = " ".join(
        f"A3D_COMPARE({name}, {'x, y' if name in headers.BINARY_ELEMENTARY else 'x'})"
        for name in sorted(headers.ELEMENTARY)
    )
    flags = [
        "-O1",
        f"-I{headers.NATIVE}",
        f"-I{library.NATIVE}",
        f"-DA3D_SET=a3d::core::{namespace}",
        f"-DA3D_COMPARISONS={comparisons}",
    ]

    def make(folder: Path) -> None:
        process.run([*library.COMPILER, *flags, _SOURCE, "-o", folder / "compare"])

    sources = [_SOURCE, *sorted(headers.NATIVE.iterdir())]
    key: list[str | Path] = [*sources, namespace, comparisons, process.identity("clang++")]
    return str(cached("c-library", key, make) / "compare")
