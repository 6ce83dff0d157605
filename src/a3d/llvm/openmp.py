"""The functions into which clang outlines OpenMP's parallel regions.

To the user a region is a part of the function that it is written in, so it is profiled and named
as that.
"""

import re

from a3d.llvm.model import Function, Global

_MARK = ".omp_outlined"
"""In the symbol of such a function, this follows the symbol of the one that it came from."""
_REGION = re.compile(r"[^.]+(\.omp_outlined(_debug__)?(\.\d+)?)+")


def source_function(symbol: str) -> str:
    """The function in whose source this one is written: itself, unless it is a region."""
    return symbol.partition(_MARK)[0] or symbol


def is_outlined(symbol: str) -> bool:
    """Whether a symbol belongs to a region."""
    return _MARK in symbol


def _is_region(symbol: str) -> bool:
    """A region's static variables and `__func__` are named after it too."""
    return _REGION.fullmatch(symbol) is not None


def regions_in(function: Function) -> dict[str, str]:
    """The regions that a function starts, each with the label of a block that does so."""
    found = {}
    for block in function.blocks:
        calls = [it for it in block.instructions if it.callee]
        for operand in (operand for it in calls for operand in it.operands):
            if isinstance(operand, Global) and _is_region(operand.name):
                found[operand.name] = block.label
    return found
