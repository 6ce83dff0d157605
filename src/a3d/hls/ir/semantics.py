"""The result of every operation that depends on its operands alone.

The builder folds constants with it, and the interpreter runs kernels with it. The integer
operations that LLVM has too are defined in `a3d.compiler.folding`.
"""

import ctypes
import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from a3d.compiler.folding import FOLDABLE, as_signed, as_unsigned, fold
from a3d.hls.ir.model import FLOATING, Node

EQUAL, GREATER, LESS, UNORDERED = 1, 2, 4, 8
"""The bits of `fcmp`'s result."""


def _round_half_away(real: Any) -> Any:
    whole = np.trunc(abs(real))
    if abs(real) - whole >= 0.5:
        whole += 1
    return np.copysign(whole, real)


@functools.cache
def _fused(dtype: np.dtype[Any]) -> Callable[..., Any]:
    """NumPy has no fused multiply-add, so this is the C library's."""
    real = np.ctypeslib.as_ctypes_type(dtype)
    name = "fmaf" if dtype == np.float32 else "fma"
    return ctypes.CFUNCTYPE(real, real, real, real)((name, ctypes.CDLL("libm.so.6")))


_REAL: dict[str, Callable[..., Any]] = {
    "fadd": operator.add,
    "fmul": operator.mul,
    "fma": lambda a, b, c: _fused(a.dtype)(a, b, c),
    "fdiv": operator.truediv,
    "fsqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "ftrunc": np.trunc,
    "rint": np.rint,
    "round": _round_half_away,
    "fconvert": lambda x: x,
}


def evaluate(node: Node, values: Sequence[int]) -> int:
    """The bits of a node's result, given those of its operands."""
    op = node.op
    if op in FOLDABLE:
        return fold(op, values, node.args[0].width, node.width)
    if op == "select":
        result = values[1] if values[0] else values[2]
    elif op == "isqrt":
        result = math.isqrt(values[0])
    elif op in FLOATING:
        with np.errstate(all="ignore"):
            result = _floating(node, values)
    else:
        assert op == "lookup", op
        result = node.array.contents[values[0]] if values[0] < node.array.depth else 0
    return as_unsigned(result, node.width)


def real_bits(value: Any, width: int) -> int:
    """The IEEE encoding of a real, rounded to a float or a double."""
    return int(np.array(value, f"f{width // 8}").view(f"u{width // 8}"))


def _floating(node: Node, values: Sequence[int]) -> int:
    size = node.args[0].width
    if node.op in ("sitofp", "uitofp"):
        number = as_signed(values[0], size) if node.op == "sitofp" else values[0]
        return real_bits(_to_real(number, node.width), node.width)
    reals = [np.array(value, f"u{size // 8}").view(f"f{size // 8}")[()] for value in values]
    if node.op == "fcmp":
        return _compare(*reals)
    if node.op in ("fptosi", "fptoui"):
        return int(reals[0]) if np.isfinite(reals[0]) else 0
    return real_bits(_REAL[node.op](*reals), node.width)


def _compare(a: Any, b: Any) -> int:
    if a == b:
        return EQUAL
    if a > b:
        return GREATER
    return LESS if a < b else UNORDERED


def _to_real(number: int, width: int) -> Any:
    # Keeping a sticky bit makes the first of two roundings harmless.
    dropped = max(0, abs(number).bit_length() - (40 if width == 32 else 60))
    sticky = as_unsigned(abs(number), dropped) != 0
    kept = abs(number) >> dropped | sticky
    return np.ldexp(float(-kept if number < 0 else kept), dropped)
