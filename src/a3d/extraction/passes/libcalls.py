"""Simplification of math calls, as LLVM's SimplifyLibCalls has done it in the application.

The kernel is read from unoptimised IR, but the application runs optimised, and these rewrites
change last bits or the sign of a zero:

    pow(x, 2)    -> x * x               fmax(x, -x)  -> fabs(x)
    pow(x, -1)   -> 1 / x               fmin(x, -x)  -> -fabs(x)
    pow(8, x)    -> exp2(3 * x)         fmax(x, 0.0) -> fmax(0.0, x)
    pow(x, 0.5)  -> fabs(sqrt(x)), where it need not set errno
"""

import math
from collections.abc import Mapping

import numpy as np

from a3d.arithmetic.headers import ELEMENTARY
from a3d.extraction.ir.body import local_name
from a3d.extraction.ir.builder import BodyBuilder
from a3d.extraction.ir.opcodes import ORD, Opcode, Predicate, Reading, Relation
from a3d.llvm.model import Constant, Instruction, Value
from a3d.llvm.types import I1, FloatType

_OVERFLOWING = frozenset(
    {"exp", "exp2", "expm1", "sinh", "cosh", "pow", "hypot"}
    | {"log", "log2", "log10", "log1p", "atanh"}
)
"""An infinite result of these is a range error or a pole."""
_UNDERFLOWING = frozenset({"exp", "exp2", "erfc", "pow", "atan2"})
"""A tiny result of these is a range error, unless the first argument is zero."""


def math_call(
    to: BodyBuilder,
    name: str,
    call: Instruction,
    args: list[Value],
    definitions: Mapping[str, Instruction],
) -> Value:
    """The result of a call to a math function. `definitions` are the LLVM function's."""
    simpler = None
    sets_errno = not (call.callee or "").startswith("llvm.")
    if name == "pow":
        simpler = _power(to, args[0], args[1], sets_errno)
    elif name in ("fmin", "fmax"):
        left, right = call.operands[1:]
        if _negates(left, right, definitions) or _negates(right, left, definitions):
            size = to.add(Opcode.MATH, call.type, args[0], symbol="fabs")
            simpler = size if name == "fmax" else to.add(Opcode.FNEG, call.type, size)
        elif isinstance(args[1], Constant):
            # Of 0.0 and -0.0, the processor's code gives a constant, and otherwise the first.
            args = args[::-1]
    result = simpler or to.add(Opcode.MATH, call.type, *args, symbol=name)
    if to.body.closure.guards_errno and sets_errno and name in ELEMENTARY | {"sqrt"}:
        _require_no_error(to, name, args[0], result)
    return result


def _require_no_error(to: BodyBuilder, name: str, argument: Value, result: Value) -> None:
    """Guard against the results with which the C library may set `errno`."""
    kind = result.type
    assert isinstance(kind, FloatType)
    limits = np.finfo(f"float{kind.bits}")

    def compare(value: Value, relation: Relation, bound: float) -> Value:
        predicate = Predicate(relation, Reading.ORDERED)
        return to.add(Opcode.FCMP, I1, value, Constant(kind, bound), predicate=predicate)

    reason = f"{name} may set errno, which the program tests"
    size = to.add(Opcode.MATH, kind, result, symbol="fabs")
    if name in _OVERFLOWING:
        to.require(compare(size, Relation.LE, float(limits.max)), reason)
    else:
        to.require(to.add(Opcode.FCMP, I1, result, result, predicate=ORD), reason)
    if name in _UNDERFLOWING:
        is_normal = compare(size, Relation.GE, float(limits.smallest_normal))
        to.require(to.binary(Opcode.OR, is_normal, compare(argument, Relation.EQ, 0.0)), reason)


def _negates(value: Value, other: Value, definitions: Mapping[str, Instruction]) -> bool:
    maker = definitions.get(local_name(value))
    return maker is not None and maker.opcode == "fneg" and maker.operands[0] == other


def _power(to: BodyBuilder, base: Value, exponent: Value, sets_errno: bool) -> Value | None:
    kind = base.type
    if exponent == Constant(kind, 2):
        return to.binary(Opcode.FMUL, base, base)
    if exponent == Constant(kind, -1):
        return to.binary(Opcode.FDIV, Constant(kind, 1.0), base)
    if exponent == Constant(kind, 0.5) and not sets_errno:
        root = to.add(Opcode.MATH, kind, base, symbol="sqrt")
        # At minus infinity the power is not the root.
        is_number = to.add(Opcode.FCMP, I1, root, root, predicate=ORD)
        to.require(is_number, "a power of a negative number")
        return to.add(Opcode.MATH, kind, root, symbol="fabs")
    if isinstance(base, Constant):
        fraction, places = math.frexp(base.value)
        octaves = places - 1
        if fraction == 0.5 and 0 < abs(octaves) < 64:
            if octaves != 1:
                exponent = to.binary(Opcode.FMUL, exponent, Constant(kind, float(octaves)))
            return to.add(Opcode.MATH, kind, exponent, symbol="exp2")
    return None
