"""From a CUDA file to one module of IR for the CPU, in which a kernel runs a whole launch.

The translator in `native/translator` serialises the threads as MCUDA does. It splits a kernel at
its barriers (loop fission), wraps each part in a loop over the threads, and gives each thread its
own copy of the values that live across a barrier:

    s[t] = x[t];                   for each block:
    __syncthreads();       =>        for each t: s[t] = x[t];
    y[t] = s[n - t];                 for each t: y[t] = s[n - t];
"""

import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from a3d.application.cuda import chevrons
from a3d.application.cuda.toolkit import ARCHITECTURE, HEADERS, VERSION, translator
from a3d.application.overlay import overlay_options
from a3d.support import process
from a3d.support.errors import A3dError

LANGUAGE = ("-x", "cuda")
MODULE = "-DA3D_CUDA_MODULE"
"""Among a unit's options, this says that only its device code is wanted, for the driver API to
load."""

_MAJOR, _MINOR = VERSION
HOST = (
    *("--cuda-host-only", "--no-offload-new-driver", "-nocudainc", "-nocudalib"),
    *("--cuda-path=/dev/null", "-cuid=a3d"),
    *("-Xclang", f"-target-sdk-version={_MAJOR}.{_MINOR}", "-include", "cuda_runtime.h"),
    *("-D__CUDACC__", "-D__NVCC__"),
    f"-D__CUDACC_VER_MAJOR__={_MAJOR}",
    f"-D__CUDACC_VER_MINOR__={_MINOR}",
    "-D__CUDACC_VER_BUILD__=0",
)
"""The options under which clang reads a CUDA file with our headers."""

# The target stays the CPU, so that both sides lay out and pass data alike.
_DEVICE = (
    *("-Xclang", "-fcuda-is-device", "-U__CUDA_ARCH__", f"-D__CUDA_ARCH__={ARCHITECTURE}0"),
    "-fno-math-errno",
    # The translator finds conversions to integers by this, and clang does not fold those that are
    # out of range.
    "-fno-strict-float-cast-overflow",
)
# Only with a binary to embed does clang emit the code that registers kernels and variables.
_REGISTERING = ("-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/null")
# CUDA 12 has dropped texture references, so a newer program may use their name for its own ends.
_TEXTURES = ("-include", "a3d_cuda_textures.h")
_NAMES_TEXTURE = re.compile(r"error: .*'(texture|cudaReadModeElementType|cudaTextureType1D)'")
_NOTE = "CUDA is compiled with a3d's own headers; docs/cuda.md lists what they leave out."


def is_cuda(arguments: Sequence[str]) -> bool:
    """Whether a compiler's arguments name CUDA as the language."""
    return LANGUAGE in pairwise(arguments)


def translate(
    command: Sequence[str],
    cwd: Path | None = None,
    once: Sequence[str] = (),
    texts: Mapping[Path, str] = {},
) -> str:
    """The unoptimised IR that a clang `command` asks for, with its kernels translated.

    The file is read twice, for the device and for the host. Only the last reading gets the options
    in `once`. Clang reads `texts` in place of the files at their paths.
    """
    sides = [_DEVICE] if MODULE in command else [_DEVICE, _REGISTERING]
    # The build's copy of the headers may be older than the translator.
    command = [command[0], "-isystem", str(HEADERS), *command[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        modules = [Path(scratch, f"{number}.ll") for number in range(len(sides))]
        for side, module in zip(sides, modules, strict=True):
            own = once if side is sides[-1] else ["-w"]
            reading = [*command, *HOST, *side, *own, "-ferror-limit=3", "-o", str(module)]
            texts = _read(reading, cwd or Path.cwd(), texts, Path(scratch))
        finished = process.run([translator(), "-", *modules], cwd=cwd, timeout=None, check=False)
        return _output(finished, "the translation of CUDA failed:")


def _read(
    command: Sequence[str], cwd: Path, texts: Mapping[Path, str], scratch: Path
) -> Mapping[Path, str]:
    """Run clang, and return `texts` with those of the files that had to be mended for it."""
    while True:
        words = [*command, "-fno-color-diagnostics", *overlay_options(texts, scratch)]
        finished = process.run(words, cwd=cwd, timeout=None, check=False)
        errors = finished.stderr if finished.status else ""
        if _NAMES_TEXTURE.search(errors) and _TEXTURES[-1] not in command:
            command = [*command, *_TEXTURES]
        elif mended := chevrons.mended(errors, cwd, texts):
            texts = {**texts, **mended}
        else:
            _output(finished, "clang refused a CUDA file:", _NOTE)
            return texts


def _output(finished: process.Finished, failure: str, *notes: str) -> str:
    if finished.status:
        errors = [line for line in finished.stderr.splitlines() if "error: " in line]
        raise A3dError("\n".join([failure, finished.stderr.rstrip(), *errors[:1], *notes]))
    sys.stderr.write(finished.stderr)
    return finished.stdout
