"""Reading a gcc-style command line. The compiler wrapper imports this, so it must load quickly."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from a3d.support.errors import A3dError

Option = tuple[str, ...]
"""An option with its separate value if it has one, or an input file."""

MAX_RESPONSE_DEPTH = 16

_TAKES_VALUE = re.compile(
    r"-([oxIDULlBTuezA]|M[FTQJ]|include(-pch)?|imacros|i(system|quote|dirafter|sysroot|prefix|withprefix(before)?)"
    r"|X(linker|clang|assembler|preprocessor)|mllvm|target|rpath|-param|-sysroot|-serialize-diagnostics"
    r"|resource-dir|ivfsoverlay)"
)
_DROPPED = re.compile(
    # Arithmetic must be reproducible.
    r"-f(fast-math|unsafe-math-optimizations|associative-math|reciprocal-math|finite-math-only|approx-func"
    r"|no-signed-zeros|no-honor-.*|fp-contract=.*|fp-model=.*|cx-limited-range|cx-fortran-rules|openmp-.*)|-mdaz-ftz"
    # Objects must be machine code that calls our runtime, and programs must keep their symbols.
    r"|-f(lto.*|fat-lto-objects|(no-)?sanitize.*|no-(asynchronous-)?unwind-tables|no-ident|(debug|file)-prefix-map=.*)"
    r"|-static(-pie)?|-s|-pg|-g(\d|gdb\d?|dwarf.*|split-dwarf|z.*|line-.*)?|-(Wp,-)?[DU]_FORTIFY_SOURCE(=\d)?"
    # Clang warns about other things than the compiler that the build was written for.
    r"|-Werror|-pedantic-errors"
    # Clang cannot read gcc's profiles.
    r"|-f(profile-(use|generate)|auto-profile)(=.*)?"
    # CUDA is compiled for the CPU.
    r"|--(cuda-gpu-arch|offload-arch|cuda-path)=.*|-f(gpu|cuda)-rdc"
)
_CHANGES_MEANING = re.compile(
    r"-f(single-precision-constant|unsigned-bitfields|no-signed-bitfields|sso-struct=big-endian|wide-exec-charset=.*)"
    r"|-mpc(32|64)|-mfpmath=387"
)
"""Options of gcc that clang lacks, and without which the program would be another."""
_OPENMP = re.compile(r"-fopenmp(=.*)?")
"""Given the name of gcc's library here, clang would ignore the directives."""
_DROPPED_BY_LINKER = re.compile(r"-[sS]|--?strip-(all|debug)|--build-id.*|--fatal-warnings")
_LANGUAGES = {
    ".c": "c",
    ".cu": "cuda",
    ".i": "cpp-output",
    ".ii": "c++-cpp-output",
} | dict.fromkeys((".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CC", ".CPP"), "c++")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".H")
_MAKES_NO_CODE = re.compile(
    r"-(E|S|M|MM|fsyntax-only|emit-llvm|###|-precompile|-analyze|-?print-.*|dump.*|-version)"
)
_CODE_GENERATION = re.compile(
    r"-O.*|-m(?!llvm).*|-f(no-)?(pic|PIC|pie|PIE|function-sections|data-sections)"
)
_GIVES_MEANING = re.compile(
    r"-[DUI].*|-(include|imacros|isystem|iquote|idirafter).*|-std=.*|-x.*|-pthread|-fopenmp"
    r"|-f(no-)?(PIC|pic|PIE|pie|wrapv|strict-aliasing|(un)?signed-char|short-enums|exceptions|rtti"
    r"|common|visibility.*)"
)
_FOR_LINKER = re.compile(
    r"-([lL].*|[Tuez]|Xlinker|rpath|shared|rdynamic|(no-)?pie|static-lib.*|fuse-ld=.*)"
)


class CommandLine:
    """A compiler's arguments, with response files expanded and harmful options removed."""

    def __init__(self, words: Sequence[str], changes: Mapping[Option, Option] = {}) -> None:
        """`changes` has what to put in place of some options, which may be nothing."""
        self.output: str | None = None
        self.options: list[Option] = []
        """In their order, with the inputs but without -o, -c and -x. Each word for the linker
        follows -Xlinker."""
        self.languages: dict[int, str] = {}
        """The language of each entry of `options` that is a source, where -x or its suffix gives
        one."""
        self._stated: set[int] = set()
        self.links = True
        language = "none"
        changed = (changes.get(option, option) for option in _options(words))
        for option in filter(None, changed):
            first = option[0]
            if first == "-c":
                self.links = False
            elif first.startswith("-o"):
                self.output = first[2:] or option[-1]
            elif first.startswith("-x"):
                language = first[2:] or option[-1]
            else:
                self._add(option, language)

    def _add(self, option: Option, stated_language: str) -> None:
        position = len(self.options)
        self.options.append(option)
        if not is_input(option):
            return
        is_stated = stated_language != "none"
        language = stated_language if is_stated else _LANGUAGES.get(Path(option[0]).suffix)
        if language:
            self.languages[position] = language
            if is_stated or language == "cuda":
                self._stated.add(position)

    @property
    def makes_code(self) -> bool:
        """False for preprocessing, precompiled headers, questions to the driver and the like."""
        if any(_MAKES_NO_CODE.fullmatch(option[0]) for option in self.options):
            return False
        if any(language.endswith("header") for language in self.languages.values()):
            return False
        inputs = [option[0] for option in self.options if is_input(option)]
        if not inputs:
            return any(option[0] == "-Xlinker" for option in self.options)
        only_headers = not self.languages and all(name.endswith(_HEADERS) for name in inputs)
        return not only_headers

    def is_unit(self, position: int) -> bool:
        """Whether this entry of `options` is a C, C++ or CUDA source file."""
        is_standard_input = self.options[position] == ("-",)
        return self.languages.get(position) in _LANGUAGES.values() and not is_standard_input

    def words(self, position: int) -> list[str]:
        """One entry of `options`, with its language where -x gave one or it is CUDA."""
        option = self.options[position]
        if position in self._stated:
            return ["-x", self.languages[position], *option, "-x", "none"]
        return list(option)

    def compile_options(self) -> list[Option]:
        """The options that are neither inputs nor for the linker."""
        return [
            option
            for option in self.options
            if not is_input(option) and not _FOR_LINKER.fullmatch(option[0])
        ]


def is_input(option: Option) -> bool:
    """Whether this is a file to compile or link."""
    return option[0] == "-" or not option[0].startswith("-")


def code_generation(words: Sequence[str]) -> list[str]:
    """The options that still matter when a unit is compiled from its IR."""
    return list(filter(_CODE_GENERATION.fullmatch, words))


def source_meaning(words: Sequence[str]) -> list[str]:
    """The options without which gcc or clang would read a unit's source in another way."""
    return flatten([option for option in _options(words) if _GIVES_MEANING.fullmatch(option[0])])


def flatten(options: Sequence[Option]) -> list[str]:
    """Options as the words of a command."""
    return [word for option in options for word in option]


def for_linker(words: Iterable[str]) -> list[str]:
    """The options by which a compiler passes some words to the linker."""
    return [part for word in words for part in ("-Xlinker", word)]


def _options(words: Sequence[str]) -> Iterator[Option]:
    remaining = _expand(words)
    for word in remaining:
        if word == "-Xlinker" or word.startswith("-Wl,"):
            passed = word.split(",")[1:] or [next(remaining, "")]
            for part in _expand(passed):
                if not _DROPPED_BY_LINKER.fullmatch(part):
                    yield ("-Xlinker", part)
        elif word in ("-l", "-L"):
            yield (word + next(remaining, ""),)
        elif _TAKES_VALUE.fullmatch(word):
            yield (word, next(remaining, ""))
        elif _CHANGES_MEANING.fullmatch(word):
            raise A3dError(
                f"{word} changes what the program computes, and clang has nothing in its place"
            )
        elif _OPENMP.fullmatch(word):
            yield ("-fopenmp",)
        elif not _DROPPED.fullmatch(word):
            yield ("-O3" if word == "-Ofast" else word,)


def _expand(words: Sequence[str], depth: int = 0) -> Iterator[str]:
    for word in words:
        if word.startswith("@") and Path(word[1:]).is_file():
            if depth == MAX_RESPONSE_DEPTH:
                raise A3dError(
                    f"response files are nested deeper than the limit of {MAX_RESPONSE_DEPTH}: {word}"
                )
            text = os.fsdecode(Path(word[1:]).read_bytes())
            yield from _expand(shlex.split(text), depth + 1)
        elif word:
            yield word
