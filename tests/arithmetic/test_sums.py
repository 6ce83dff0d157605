"""The order-free accumulators, against the application's own sum and the real ac_types."""

import ctypes
import functools
import math
import operator
import random
from pathlib import Path

import pytest

from a3d.abi.interface import Status
from a3d.abi.library import compile_kernel
from a3d.arithmetic.headers import NATIVE, ac_include_flags

WIDE, BY_TERMS, FIXED, LESS = range(4)


@pytest.fixture(scope="module", params=["thin", pytest.param("ac", marks=pytest.mark.ci)])
def total(request, tmp_path_factory):
    """The result of `sums.cpp`, or its status."""
    flags = ["-DA3D_AC_TYPES", *ac_include_flags()] if request.param == "ac" else []
    folder = tmp_path_factory.mktemp("sums")
    (folder / "formats.h").write_text("")
    flags = [*flags, '-DA3D_FORMATS="formats.h"', f"-I{NATIVE}", f"-I{folder}"]
    source = Path(__file__).with_name("sums.cpp")
    library = ctypes.CDLL(str(compile_kernel(source, "sums", folder / "sums.so", flags)))

    def run(kind, terms):
        result = ctypes.c_double()
        cells = [ctypes.c_int(kind), (ctypes.c_double * len(terms))(*terms)]
        cells += [ctypes.c_int(len(terms)), result]
        status = library.a3d_run((ctypes.c_void_p * 4)(*map(ctypes.addressof, cells)), None, None)
        return Status(status) if status else result.value

    return run


def in_order(terms):
    return functools.reduce(operator.add, terms)


def test_any_order_gives_the_same_bits_and_the_applications_digits(total):
    draw = random.Random(1)
    accepted = 0
    for _ in range(2000):
        scale, spread, low = draw.uniform(-90, 30), draw.choice([0, 5, 70]), draw.choice([-1, 0])
        terms = [
            draw.uniform(low, 1) * 2 ** (scale - draw.uniform(0, spread))
            for _ in range(draw.randint(1, 200))
        ]
        if draw.random() < 0.3:  # They cancel, to some depth.
            terms.append(-in_order(terms) * (1 + 2 ** -draw.uniform(0, 50)))
        expected, found = in_order(terms), total(WIDE, terms)
        draw.shuffle(terms)
        assert repr(total(WIDE, terms)) == repr(found)
        if found is not Status.PRECISION:
            accepted += 1
            assert abs(found - expected) <= 2**-20 * abs(found)
            assert abs(found - math.fsum(terms)) <= len(terms) * 2**-51 * math.fsum(map(abs, terms))
    assert 1000 < accepted < 1900


def test_a_single_term_arrives_unchanged(total):
    draw = random.Random(2)
    for exponent in range(-80, 21):
        for size in (1, 2 - 2**-52, draw.uniform(1, 2)):
            term = draw.choice([-1, 1]) * size * 2.0**exponent
            assert total(WIDE, [0, -0.0, term, 0]) == total(WIDE, [term]) == term
    assert repr(total(WIDE, [0, -0.0])) == "0.0"


def test_the_most_and_largest_terms_do_not_wrap(total):
    for sign in (-1, 1):
        assert total(BY_TERMS, [sign * 31.75] * 255) == sign * 31.75 * 255


@pytest.mark.parametrize(
    "terms",
    [
        [0, 2.0**21],
        [0, 1, 2.0**21, -(2.0**21)],
        [0, 2.0**-81],
        [0, 5e-324],
        [0, 1, math.inf],
        [0, 1, math.nan],
        [-0.0],
        [1.0] * 256,
        [0, 1, -1],
        [1, 1e-10, -1],
    ],
)
def test_a_sum_that_the_window_cannot_promise_falls_back(total, terms):
    assert total(WIDE, terms) is Status.PRECISION


def test_a_sum_that_is_held_to_its_terms_may_cancel(total):
    assert repr(total(BY_TERMS, [0, 1, -1])) == "0.0"


def test_only_the_total_of_a_fixed_point_sum_must_fit(total):
    assert total(FIXED, [100] * 100 + [-100] * 100 + [0.5]) == 0.5
    assert total(FIXED, [100, 100]) is Status.OVERFLOW
    assert total(FIXED, [0, 200, -200]) is Status.OVERFLOW
    assert total(FIXED, [64] * 1024) is Status.PRECISION  # It would wrap to zero.


def test_a_comparison_of_a_drifting_value_falls_back_near_a_tie(total):
    draw = random.Random(3)
    for _ in range(500):
        a = draw.choice([-1, 1]) * 2 ** draw.uniform(-200, 200)
        assert total(LESS, [a, a * (1 + draw.uniform(-1, 1) * 2**-13)]) is Status.PRECISION
        for b in (a * (1 + 2**-10), a * (1 - 2**-10), -a, 0):
            assert total(LESS, [a, b]) == (a < b)
    assert total(LESS, [0, 0]) == 0
