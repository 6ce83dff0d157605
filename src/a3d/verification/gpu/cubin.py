"""A unit's device code as NVIDIA's nvcc compiles it."""

import re
from pathlib import Path

from a3d.application.commandline import CommandLine
from a3d.application.cuda import frontend
from a3d.application.model import TranslationUnit
from a3d.support import process
from a3d.support.errors import A3dError

# Without fused multiply-add the arithmetic is the translation's. The build's own options for the
# GPU were not kept.
_OPTIONS = ("--cubin", "-x", "cu", "--fmad=false", "--expt-relaxed-constexpr", "--extended-lambda")
_FOR_PREPROCESSOR = re.compile(r"(-[IDU]|-isystem|-include(?!-pch))(.+)", re.DOTALL)
_PRIVATE = re.compile(r"\b_INTERNAL_\w+::")


def options(unit: TranslationUnit) -> list[str]:
    """The options that decide what the source means, in nvcc's terms and without our headers."""
    words = []
    for option in map("".join, CommandLine(unit.arguments[1:]).options):
        if option.startswith("-std="):
            words.append(option.replace("gnu++", "c++"))
        elif option != frontend.MODULE and (parts := _FOR_PREPROCESSOR.fullmatch(option)):
            name, value = parts.groups()
            if (
                name in ("-D", "-U")
                or not Path(unit.directory, value, "a3d_cuda_keywords.h").exists()
            ):
                words += [name, re.sub(r'([,"])', r"\\\1", value)]
    return words


class Cubin:
    """The compiled file, and its symbols."""

    def __init__(self, unit: TranslationUnit, nvcc: str, architecture: str, path: Path) -> None:
        command = [
            nvcc,
            *_OPTIONS,
            f"-arch={architecture}",
            *options(unit),
            unit.source,
            "-o",
            str(path),
        ]
        process.run(command, what=f"nvcc on {Path(unit.source).name}", cwd=Path(unit.directory))
        self.path = path
        self._symbols = process.run(
            ["llvm-nm", "--defined-only", "--format=just-symbols", path]
        ).stdout.split()

    def symbol(self, ours: str) -> str:
        """The symbol for one of clang's, which must be there."""
        if found := self.find(ours):
            return found
        raise A3dError(f"nvcc's module has no symbol for `{_demangled([ours])[0]}`")

    def find(self, ours: str) -> str | None:
        """The symbol for one of clang's, if the module has one.

        They differ for what is static or in an unnamed namespace.
        """
        if ours in self._symbols:
            return ours
        wanted, *titles = _demangled([ours, *self._symbols])
        same = [
            name
            for name, title in zip(self._symbols, titles, strict=True)
            if _PRIVATE.sub("", title) == wanted
        ]
        if len(same) > 1:
            raise A3dError(
                f"nvcc's module has {len(same)} symbols for `{wanted}`, where one is needed"
            )
        return same[0] if same else None


def _demangled(symbols: list[str]) -> list[str]:
    return process.run(["llvm-cxxfilt"], stdin="\n".join(symbols)).stdout.splitlines()
