"""Which elementary functions the hardware can give with the C library's own bits.

`a3d_glibc.h` follows one build of glibc, and other builds and processors round differently. So a
function is only used after it has matched this machine's library on a million arguments. A few of
those go to the host, which repeats the comparison wherever the application later runs.
"""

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


def matching_functions(names: Iterable[str], natives: Iterable[Native]) -> list[LibraryFunction]:
    """Those of some functions, on each of some types, that give the library's bits."""
    found = []
    for native in sorted(set(natives)):
        for name in sorted(headers.AS_GLIBC.intersection(names)):
            function = LibraryFunction(name=name, native=native, samples=[])
            command = [_comparer(), name, function.native_cpp, str(_ARGUMENTS)]
            rows = process.run(command, what=f"comparing {name}").stdout.splitlines()
            if any(row.startswith("differs") for row in rows):
                print(f"this machine's {function.symbol} is not the one that a3d can follow")
                continue
            function.samples = rows
            found.append(function)
    return found


def _comparer() -> str:
    comparisons = " ".join(
        f"A3D_COMPARE({name}, {'x, y' if name == 'pow' else 'x'})"
        for name in sorted(headers.AS_GLIBC)
    )
    flags = [
        "-O1",
        f"-I{headers.NATIVE}",
        f"-I{library.NATIVE}",
        f"-DA3D_COMPARISONS={comparisons}",
    ]

    def make(folder: Path) -> None:
        process.run([*library.COMPILER, *flags, _SOURCE, "-o", folder / "compare"])

    sources = [_SOURCE, *sorted(headers.NATIVE.iterdir())]
    key: list[str | Path] = [*sources, comparisons, process.identity("clang++")]
    return str(cached("c-library", key, make) / "compare")
