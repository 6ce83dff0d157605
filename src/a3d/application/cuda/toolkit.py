"""The folder that a build takes for its CUDA installation, and the native programs behind it."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from a3d.application.commandline import for_linker
from a3d.support import process
from a3d.support.cache import cached, digest

VERSION = (12, 0)
"""The release that the headers and nvcc claim to be."""
ARCHITECTURE = 70
"""The compute capability that device code is compiled for, and that a3d_cuda_attributes.h
reports."""
FOLDER, RUNTIME = "cuda", "liba3d_cuda.so"

_NATIVE = Path(__file__).parent / "native"
HEADERS = _NATIVE / "include"
_LIBRARIES = ("cuda", "cudart", "cudart_static", "cudadevrt")
_PARTS_OF_THE_RUNTIME = (
    *("builtin_types", "channel_descriptor", "common_functions", "cuda_texture_types"),
    *("device_atomic_functions", "device_double_functions", "device_functions"),
    *("device_types", "driver_functions", "driver_types"),
    *("host_defines", "math_functions", "texture_fetch_functions", "texture_types"),
    *(f"sm_{version}_atomic_functions" for version in (11, 12, 20, 32, 35, 60)),
    *(f"sm_{version}_intrinsics" for version in (20, 30, 32, 35, 61)),
)
"""Headers that programs include by habit, and whose contents cuda_runtime.h has."""
_TOOLKIT_HEADER = "crt/host_defines.h"
"""Only NVIDIA's own toolkit has this."""
_ASKS = re.compile(r"nvcc|cuda", re.IGNORECASE)
_PLAIN_PATH = re.compile(r"[\w/.+-]*")


def is_wanted(tree: Path, build_command: str) -> bool:
    """Whether a build may use CUDA.

    Others must not find a toolkit, or they would switch on their optional parts.
    """
    return bool(_ASKS.search(build_command) or next(tree.rglob("*.cu"), None))


def install(build_folder: Path) -> dict[str, str]:
    """Make the toolkit but for the scripts in its bin/, and return the variables that name it."""
    home = build_folder / FOLDER
    shutil.copytree(HEADERS, home / "include")
    for name in _PARTS_OF_THE_RUNTIME:
        (home / "include" / f"{name}.h").write_bytes(b"#include <cuda_runtime.h>\n")
    for name in ("bin", "lib64", "nvvm/libdevice"):
        (home / name).mkdir(parents=True)
    # These only have to exist, since every link is offered the runtime.
    for name in _LIBRARIES:
        (home / "lib64" / f"lib{name}.a").write_bytes(b"!<arch>\n")
    shutil.copy(runtime_library(), build_folder / "runtime")
    # Makefiles expand these without quotes.
    short = home
    if not _PLAIN_PATH.fullmatch(str(home)):
        links = cached("cuda-home", [str(home)], lambda folder: (folder / FOLDER).symlink_to(home))
        short = links / FOLDER
    homes = dict.fromkeys(("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"), str(short))
    return {**homes, "NVCC": "nvcc", "CUDACXX": "nvcc"}


def compile_flags(build_folder: Path) -> list[str]:
    """What lets any file of a build include the headers."""
    return ["-isystem", str(build_folder / FOLDER / "include")]


def with_libraries(build_folder: Path, words: list[str]) -> list[str]:
    """A link's arguments with our libraries before any others, and the runtime if it is called."""
    runtime = str(build_folder / "runtime" / RUNTIME)
    if_needed = ["--push-state", "--as-needed", "-Bdynamic", runtime, "--pop-state"]
    return [f"-L{build_folder / FOLDER / 'lib64'}", *words, *for_linker(if_needed)]


def without_other_headers(words: Sequence[str]) -> list[str]:
    """A compiler's arguments without any -I for an installed toolkit, which would hide ours."""
    kept: list[str] = []
    for word in words:
        follows_option = kept[-1:] == ["-I"]
        names_folder = follows_option or word.startswith("-I")
        if not names_folder or not Path(word.removeprefix("-I"), _TOOLKIT_HEADER).is_file():
            kept.append(word)
        elif follows_option:
            kept.pop()
    return kept


def identity() -> str:
    """A hash of all that decides how a file is translated."""
    return digest(sorted([*HEADERS.iterdir(), *(_NATIVE / "translator").iterdir()]))


def runtime_library() -> Path:
    """The library with the runtime API and the driver API."""
    files = [*sorted((_NATIVE / "runtime").iterdir()), *sorted(HEADERS.iterdir())]
    flags = [
        "-O1",
        "-shared",
        "-fPIC",
        f"-Wl,-soname,{RUNTIME}",
        "-static-libstdc++",
        "-Wl,--exclude-libs,ALL",
        "-ldl",
    ]
    return _compiled(RUNTIME, files, [*flags, "-pthread", "-I", str(HEADERS)])


def translator() -> Path:
    """The program that turns kernels into sequential functions."""
    libraries = process.run(["llvm-config", "--libdir"]).stdout.strip()
    # Unoptimised, because it compiles in half the time and LLVM's library does the work.
    flags = ["-O0", f"-L{libraries}", "-lLLVM", *for_linker(["-rpath", libraries])]
    return _compiled("cuda_translator", sorted((_NATIVE / "translator").iterdir()), flags)


def _compiled(name: str, files: list[Path], flags: list[str]) -> Path:
    sources = [file for file in files if file.suffix == ".cpp"]

    def make(folder: Path) -> None:
        process.run(
            ["clang++", "-std=c++17", *sources, *flags, "-o", folder / name],
            what=f"compiling {name}",
        )

    key: list[str | Path] = [
        *files,
        *(flag for flag in flags if str(_NATIVE) not in flag),
        process.identity("clang++"),
    ]
    return cached(Path(name).stem, key, make) / name
