"""Finding the options of a gcc command that clang rejects, and that the program can do without.

Clang is asked, since the list changes with each release of either compiler. It compiles an empty
file, because a CPU's name or an assembler's option is checked only after the driver has passed it.
"""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from a3d.application.commandline import Option, flatten, is_input
from a3d.support import process

_UNKNOWN_OPTION = re.compile(r"error: (?:unknown argument:?|unsupported option) '([^']+)'")
_UNKNOWN_VALUE = re.compile(
    r"error: (?:unsupported argument|invalid argument|invalid (?:integral )?value"
    r"|unknown target CPU|unknown FP unit) '([^']+)'"
)
_NOT_ASKED = re.compile(r"-(M|Wp,|std=|include|imacros|[DUILl]|E$|S$|###|-?print-|-version).*")
"""These depend on the source or the folder, or would keep clang from compiling."""
_VALUE_MATTERS = re.compile(r"-(f[\w-]*charset|mabi)=.*")
"""With another value than the one asked for, the program would be another."""


def rejected_options(compiler: str, options: Sequence[Option]) -> dict[Option, Option]:
    """Each such option, with what remains of it: nothing, or the other parts of a `-Wa,` list."""
    asked = {option: option for option in options if _is_asked(option)}
    # Each round gets one stage further: the driver, the front end, then the assembler.
    while complaints := _complaints(compiler, flatten(list(asked.values()))):
        remaining = {option: _without(rest, complaints) for option, rest in asked.items()}
        if remaining == asked:
            break
        asked = remaining
    return {option: rest for option, rest in asked.items() if rest != option}


def _is_asked(option: Option) -> bool:
    if len(option) > 1:
        return option[0] == "-Xassembler"
    return not is_input(option) and not _NOT_ASKED.fullmatch(option[0])


def _complaints(compiler: str, words: Sequence[str]) -> str:
    empty_file = ["-x", "c", "-c", os.devnull, "-o", "empty.o"]
    command = [compiler, *words, "-w", "-fno-color-diagnostics", *empty_file]
    with tempfile.TemporaryDirectory() as scratch:
        return process.run(command, cwd=Path(scratch), check=False).stderr


def _without(option: Option, complaints: str) -> Option:
    """What remains of an option once all that clang has complained of is taken out."""
    if not option:
        return ()
    first = option[0]
    name, _, value = first.partition("=")
    if {first, f"{name}="} & set(_UNKNOWN_OPTION.findall(complaints)):
        return ()
    values = _UNKNOWN_VALUE.findall(complaints)
    if first.startswith("-Wa,"):
        parts = [part for part in first.split(",")[1:] if part not in values]
        return (",".join(["-Wa", *parts]),) if parts else ()
    if first == "-Xassembler":
        return () if option[1] in values else option
    if value not in values or _VALUE_MATTERS.fullmatch(first):
        return option
    # Two options may have the same value, and only one be wrong.
    is_named = name in complaints or name in ("-march", "-mtune", "-mfpmath")
    return () if is_named else option
