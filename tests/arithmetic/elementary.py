"""Arguments for the elementary functions, and their results beside the C library's."""

import ctypes
import itertools
import platform
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hls.bench import Bench, interface_of

from a3d.abi import library
from a3d.arithmetic.headers import NATIVE
from a3d.hls.directives import Directives
from a3d.support import process

BINARY = ("pow", "atan2", "hypot")
FUNCTIONS = (
    *(
        "sin",
        "cos",
        "tan",
        "asin",
        "acos",
        "atan",
        "sinh",
        "cosh",
        "tanh",
        "asinh",
        "acosh",
        "atanh",
    ),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt", "erf", "erfc", *BINARY),
)
TYPES = {"float": np.float32, "double": np.float64}

IS_LIBRARY_FOLLOWED = (
    platform.libc_ver() == ("glibc", "2.36") and " fma " in Path("/proc/cpuinfo").read_text()
)
needs_followed_library = pytest.mark.skipif(
    not IS_LIBRARY_FOLLOWED,
    reason="a3d_glibc.h follows glibc 2.36 on a processor with fused multiply-add",
)


@dataclass
class Results:
    x: np.ndarray
    y: np.ndarray
    ours: np.ndarray
    library: np.ndarray
    exact: np.ndarray
    status: np.ndarray

    def where(self, chosen):
        return Results(*(values[chosen] for values in vars(self).values()))

    def distance(self):
        """How many steps from one number to the next lie between our result and the library's."""
        whole = f"i{self.ours.itemsize}"
        return np.abs(np.abs(self.ours).view(whole) - np.abs(self.library).view(whole))

    def error(self, results):
        """In units in the last place of the exact result. A result that rightly overflows has none."""
        limits = np.finfo(results.dtype)
        _, exponent = np.frexp(self.exact)
        unit = np.ldexp(np.longdouble(1), np.maximum(exponent - 1, limits.minexp) - limits.nmant)
        with np.errstate(all="ignore"):
            overflows = np.isinf(results) & (results == self.exact.astype(results.dtype))
            return np.where(overflows, 0, np.abs(results - self.exact) / unit)


def build(folder, *extra_flags):
    """Gives evaluate(function, type, x, y)."""
    flags = [
        "-O1",
        *extra_flags,
        "-shared",
        "-fPIC",
        "-Wl,-Bsymbolic",
        "-DA3D_FORMATS",
        f"-I{NATIVE}",
        f"-I{library.NATIVE}",
    ]
    process.run(
        [
            *library.COMPILER,
            *flags,
            Path(__file__).with_suffix(".cpp"),
            "-o",
            folder / "elementary.so",
        ]
    )
    functions = ctypes.CDLL(str(folder / "elementary.so"))

    def evaluate(name, kind, x, y=0):
        with np.errstate(all="ignore"):
            x, y = (np.array(values, TYPES[kind]) for values in np.broadcast_arrays(x, y))
        outputs = [np.zeros(x.size, each) for each in (x.dtype, x.dtype, np.longdouble, np.int32)]
        pointers = [ctypes.c_void_p(array.ctypes.data) for array in (x, y, *outputs)]
        functions[f"{name}_{kind}"](ctypes.c_long(x.size), *pointers)
        return Results(x, y, *outputs)

    return evaluate


def special_values(kind):
    limits = np.finfo(TYPES[kind])
    sizes = [
        0,
        limits.smallest_subnormal,
        limits.smallest_normal,
        0.5,
        1,
        2,
        3,
        2.5,
        8,
        30,
        limits.max,
        np.inf,
    ]
    sizes += [2.0**limits.nmant + 1, 2.0 ** (limits.nmant + 1), 1 - limits.epsneg, 1 + limits.eps]
    return np.array([*sizes, *(-float(size) for size in sizes), np.nan], TYPES[kind])


def ordinary_arguments(random, count):
    """Either sign, and sizes from 1/256 to 16."""
    return random.choice([-1, 1], count) * 2.0 ** random.uniform(-8, 4, count)


def _neighbours(random, values, kind):
    """The values, each moved by a few last places or by many."""
    steps = random.integers(-4, 5, values.size) * 2 ** random.choice([0, 0, 4, 12, 20], values.size)
    return values * (1 + steps * float(np.finfo(TYPES[kind]).epsneg))


def arguments(name, kind, count, seed=0):
    """x and y: `count` of each sort that is ordinary or hard for some function, and every special value."""
    random, limits = np.random.default_rng(seed), np.finfo(TYPES[kind])
    least = limits.minexp - limits.nmant

    def any_size():
        return random.choice([-1, 1], count) * 2.0 ** random.uniform(least, limits.maxexp, count)

    quarter_turns = np.rint(2.0 ** random.uniform(0, 29, count)).astype(np.longdouble) * np.arccos(
        np.longdouble(0)
    )
    sorts = [
        ordinary_arguments(random, count),
        any_size(),
        random.uniform(-1, 1, count),
        random.uniform(-32, 32, count),
        random.uniform(
            least - 5, limits.maxexp + 5, count
        ),  # up to where exponentials overflow and underflow
        _neighbours(random, random.choice([-1.0, 1.0], count), kind),
        _neighbours(
            random, random.integers(-256, 257, count) / 64, kind
        ),  # the ends of the tables' pieces
        _neighbours(random, quarter_turns.astype(float), kind),
    ]
    special = special_values(kind)
    with np.errstate(all="ignore"):
        x = np.concatenate(sorts).astype(TYPES[kind])
        if name not in BINARY:
            return np.concatenate([x, special]), 0
        others = [
            random.permutation(x),
            _neighbours(random, x, kind),
            random.integers(-12, 13, x.size),
        ]
        # These take a power anywhere in the range, however near to 1 its base is.
        others.append(random.uniform(least - 5, limits.maxexp + 5, x.size) / np.log2(np.abs(x)))
    y = random.permuted(np.array(others), axis=0)[0]
    special_x, special_y = np.array(list(itertools.product(special, special))).T
    return np.concatenate([x, special_x]), np.concatenate([y, special_y])


def check_verilog(evaluate, kind, names, folder, technology, choices=""):
    """Simulates some functions on arguments that they take. `choices` is C++ that follows the kernel's header."""
    count = 400
    random = np.random.default_rng(0)
    columns = []
    for name in names:
        results = evaluate(name, kind, *arguments(name, kind, 100))
        columns.append(results.where(random.choice(np.flatnonzero(results.status == 0), count)))
    image = {axis: np.concatenate([getattr(column, axis) for column in columns]) for axis in "xy"}
    image["out"] = np.zeros_like(image["x"])

    size, loops = count * len(names), ""
    for n, name in enumerate(names):
        call = f"a3d::{name}({'x[i], y[i]' if name in BINARY else 'x[i]'})"
        loops += f"for (int i = {n * count}; i < {(n + 1) * count}; i++) out[i] = {call};\n"
    source = f"""#include "a3d_kernel.h"
        {choices}
        extern "C" void kernel(const {kind} x[{size}], const {kind} y[{size}], {kind} out[{size}]) {{ {loops} }}"""
    bench = Bench(folder, source, interface_of(image), [image])
    assert not bench.expected[0].status
    bench.analyse()
    bench.check_verilog(Directives(), technology)
