"""Our own definitions of library functions, as units that a closure can draw on.

Each is compiled when a kernel first calls a function that it may have.
"""

import functools
import re
from pathlib import Path

from a3d.extraction.closure.model import LIBRARY
from a3d.llvm.module import Module
from a3d.support import process
from a3d.support.cache import cached

NATIVE = Path(__file__).parent / "native"
_VECTORS, _STRING = f"{LIBRARY}.vectors", f"{LIBRARY}.string"
_SOURCES = {LIBRARY: "library.c", _VECTORS: "vectors.c", _STRING: "string.cpp"}
_VECTOR_INTRINSIC = re.compile(r"llvm\.(x86\.|.*\.v\d+[if]\d+$)")
_CONST_STRING_MEMBER = "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"
"""A string that changes moves between its own buffer and the heap, which no port can hold."""
_FLAGS = (
    *("-O1", "-g", "-w", "-ffp-contract=off", "-fno-discard-value-names", "-fno-strict-aliasing"),
    *("-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers"),
    *("-S", "-emit-llvm"),
)


def exporter(symbol: str) -> str | None:
    """The unit that stands in for a function, if any."""
    unit = LIBRARY
    if _VECTOR_INTRINSIC.match(symbol):
        unit = _VECTORS
    elif symbol.startswith(_CONST_STRING_MEMBER):
        unit = _STRING
    found = module(unit)
    return unit if symbol in found.aliases or found.defines(symbol) else None


@functools.cache
def module(unit: str) -> Module:
    """A unit's unoptimised IR. `a3d_NAME` has NAME for an alias."""
    text = _compiled(unit)
    if unit == LIBRARY:
        text += (NATIVE / "pairs.ll").read_text(encoding="utf-8")
    found = Module(text)
    for name in found.definitions():
        alias = name.removeprefix("a3d_")
        if alias.startswith("llvm_"):
            # The dots of an intrinsic's name cannot be written in C.
            alias = alias.replace("_", ".")
        if alias != name:
            found.aliases[alias] = name
    return found


def _compiled(unit: str) -> str:
    source = NATIVE / _SOURCES[unit]
    command = ["clang++" if source.suffix == ".cpp" else "clang", *_FLAGS, str(source)]
    if unit == _VECTORS:
        # Otherwise a vector of 32 bytes is passed in memory, unlike an intrinsic's.
        command.append("-mavx2")
    key: list[str | Path] = [*sorted(NATIVE.iterdir()), *command, process.identity("clang")]
    folder = cached("library", key, lambda out: process.run([*command, "-o", out / "unit.ll"]))
    return (folder / "unit.ll").read_text(encoding="utf-8")
