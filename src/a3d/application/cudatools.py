"""What a build runs as nvcc and bin2c. Like the wrapper, it needs only the standard library."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from a3d.application.commandline import CommandLine
from a3d.application.cuda import frontend, image, nvcc, toolkit
from a3d.application.wrapper import Wrapper, enter_build
from a3d.support.cache import digest
from a3d.support.errors import A3dError


def _nvcc(folder: Path, words: Sequence[str]) -> int:
    request = nvcc.read(words)
    wrapper = Wrapper(folder, "clang++")
    if request.version:
        print(nvcc.BANNER)
        return 0
    if request.verbose:
        print(nvcc.description(folder / toolkit.FOLDER), file=sys.stderr)
    if request.device_link:
        # Each file's device code is already complete, so there is nothing to add.
        empty_object = ["-x", "assembler", "-Wa,--noexecstack", "-c", os.devnull]
        return wrapper.main([*empty_object, "-o", request.output or "a_dlink.o"])
    if request.module:
        return _module(wrapper, request, request.module)
    if request.host_text:
        name = request.output or f"{_only_source(request.words, 'cuda').name}.cpp.ii"
        return wrapper.main([*request.words, "-E", "-o", name])
    output = ["-o", request.output] if request.output else []
    return wrapper.main([*request.words, *output])


def _only_source(words: Sequence[str], option: str) -> Path:
    command = CommandLine(words)
    sources = [
        command.options[position][0]
        for position, language in command.languages.items()
        if language == "cuda"
    ]
    if len(sources) != 1:
        raise A3dError(f"nvcc: --{option} takes one CUDA file, not {len(sources)}")
    return Path(sources[0])


def _module(wrapper: Wrapper, request: nvcc.NvccRequest, suffix: str) -> int:
    words = [word for word in request.words if word != "-c"]
    source = _only_source(words, suffix)
    output = Path(request.output or f"{source.stem}.{suffix}")
    name = digest(
        word.replace(str(wrapper.folder), "") for word in (str(output.absolute()), *words)
    )
    library = wrapper.folder / "tree" / image.LIBRARIES / f"{name}.so"
    library.parent.mkdir(exist_ok=True)
    status = wrapper.main([*words, frontend.MODULE, "-shared", "-fPIC", "-o", str(library)])
    if not status:
        image.write(output, library)
    return status


def main() -> int:
    """What the stand-ins for the tools call, with BUILD_FOLDER TOOL ARGUMENTS..."""
    enter_build()
    folder, tool, *words = sys.argv[1:]
    try:
        return _nvcc(Path(folder), words) if tool == "nvcc" else image.bin2c(words)
    except (A3dError, OSError) as error:
        print(f"a3d: {error}", file=sys.stderr)
        return 1
