"""LLVM's intrinsic functions, which clang's built-ins and its own rewriting of idioms bring in."""

from a3d.hls.frontend.arithmetic import compare, compare_reals
from a3d.hls.frontend.source import UnsupportedInstruction
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.model import FALSE, Node, Op, const

_REAL: dict[str, Op] = {
    "sqrt": "fsqrt",
    "fma": "fma",
    "floor": "floor",
    "ceil": "ceil",
    "trunc": "ftrunc",
    "round": "round",
    "rint": "rint",
    "nearbyint": "rint",
    "roundeven": "rint",
}
_EXTREMES = {"smin": "slt", "smax": "sgt", "umin": "ult", "umax": "ugt"}
_CHECKED: dict[str, Op] = {"add": "add", "sub": "sub", "mul": "mul"}


def intrinsic(build: Builder, symbol: str, width: int, args: list[Node]) -> Node:
    """The result of a call to `llvm.NAME.TYPES`."""
    _, name, *rest = symbol.split(".")
    a = args[0]
    b = args[1] if len(args) > 1 else a
    if name in _REAL:
        return build.emit(_REAL[name], width, *args)
    if name in _EXTREMES:
        return build.select(compare(build, _EXTREMES[name], a, b), a, b)
    if name[1:] in _CHECKED and rest[0] in ("sat", "with"):  # as in `sadd.with.overflow`
        op = _CHECKED[name[1:]]
        return _checked(build, op, a, b, signed=name[0] == "s", saturate=rest[0] == "sat")
    sign = 1 << (width - 1)
    match name:
        case "abs":
            negative = build.compare("slt", a, 0)
            return build.select(negative, build.binary("sub", const(0, width), a), a)
        case "scmp" | "ucmp":
            above = build.resize(compare(build, f"{name[0]}gt", a, b), width)
            return build.select(compare(build, f"{name[0]}lt", a, b), const(-1, width), above)
        case "fshl" | "fshr":
            both = build.concatenate([b, a])
            amount = build.binary("urem", args[2], width)
            moved = build.binary("shl" if name == "fshl" else "lshr", both, amount)
            return build.field(moved, width if name == "fshl" else 0, width)
        case "bswap" | "bitreverse":
            step = 8 if name == "bswap" else 1
            parts = [build.field(a, low, step) for low in reversed(range(0, width, step))]
            return build.concatenate(parts)
        case "ctpop":
            bits = [build.resize(build.field(a, low, 1), width) for low in range(width)]
            return build.tree("add", bits)
        case "ctlz" | "cttz":
            return _zeros(build, a, width, leading=name == "ctlz")
        case "fabs":
            return build.binary("and", a, sign - 1)
        case "copysign":
            magnitude = build.binary("and", a, sign - 1)
            return build.binary("or", magnitude, build.binary("and", b, sign))
        case "minnum" | "maxnum":
            better = compare_reals(build, "olt" if name == "minnum" else "ogt", b, a)
            a_is_nan = compare_reals(build, "uno", a, a)
            return build.select(build.binary("or", better, a_is_nan), b, a)
        case "is" if rest[0] == "fpclass":
            return _in_classes(build, a, b.value)
    raise UnsupportedInstruction(
        f"there is no hardware for the built-in `{name}`", "Use the math functions of a3d_kernel.h."
    )


def _checked(build: Builder, op: Op, a: Node, b: Node, *, signed: bool, saturate: bool) -> Node:
    """A result that saturates, or one with an overflow bit above it."""
    width = a.width
    room = 2 * width if op == "mul" else width + 2
    exact = build.binary(op, build.resize(a, room, signed), build.resize(b, room, signed))
    result = build.resize(exact, width)
    fits = build.compare("eq", build.resize(result, room, signed), exact)
    if not saturate:
        return build.concatenate([result, build.invert(fits)])
    least = -1 << (width - 1) if signed else 0
    limit = build.select(build.compare("slt", exact, 0), const(least, width), const(~least, width))
    return build.select(fits, result, limit)


def _zeros(build: Builder, a: Node, width: int, *, leading: bool) -> Node:
    """The number of zeros at one end."""
    if a.width == 1:
        return build.resize(build.invert(a), width)
    half = a.width // 2
    low, high = build.field(a, 0, half), build.field(a, half, a.width - half)
    near, far = (high, low) if leading else (low, high)
    beyond = build.binary("add", _zeros(build, far, width, leading=leading), near.width)
    near_is_zero = build.compare("eq", near, 0)
    return build.select(near_is_zero, beyond, _zeros(build, near, width, leading=leading))


def _in_classes(build: Builder, real: Node, mask: int) -> Node:
    """From bit 0, the mask names signalling and quiet NaNs, then 8 classes from -inf to +inf."""
    normal = 1 << (23 if real.width == 32 else 52)
    sign = 1 << (real.width - 1)
    infinity = sign - normal
    quiet = sign - normal // 2
    # Each class is a range of bit patterns: zero, subnormal, normal and infinite.
    positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)]
    size = build.binary("and", real, sign - 1)
    classes = [(size, infinity + 1, quiet), (size, quiet, sign)]
    classes += [(real, sign + lo, sign + end) for lo, end in reversed(positive)]
    classes += [(real, lo, end) for lo, end in positive]
    tests = [
        build.compare("ult", build.binary("sub", bits, lo), end - lo)
        for place, (bits, lo, end) in enumerate(classes)
        if mask >> place & 1
    ]
    return build.tree("or", tests or [FALSE])
