"""The functions of a3d_glibc.h give the C library's bits, natively, on ac_types and in Verilog."""

import numpy as np
import pytest
from arithmetic import elementary
from arithmetic.elementary import TYPES, arguments

from a3d.abi.interface import Status
from a3d.arithmetic.headers import ELEMENTARY, ac_include_flags
from a3d.numerics.formats import LibraryFunction

pytestmark = elementary.needs_followed_library
NAMES = sorted(ELEMENTARY)
CHOICES = '#include "a3d_glibc.h"\n' + "".join(
    LibraryFunction(name=name, native=native, samples=[]).cpp
    for name in NAMES
    for native in ("float32", "float64")
)


def build(folder, *flags):
    (folder / "choices.h").write_text(CHOICES)
    return elementary.build(folder, '-DCHOICES="choices.h"', f"-I{folder}", *flags)


@pytest.fixture(scope="module")
def evaluate(tmp_path_factory):
    return build(tmp_path_factory.mktemp("glibc"))


def assert_library_bits(evaluate, kind, count):
    for name in NAMES:
        results = evaluate(name, kind, *arguments(name, kind, count))
        refused = np.isnan(results.x) | np.isnan(results.y) | np.isnan(results.library)
        if name in ("sin", "cos") and kind == "double":
            refused |= np.abs(results.x) >= 105414336
        if name == "tan" and kind == "double":
            refused |= np.abs(results.x) > 1e8
        assert (results.status == np.where(refused, Status.PRECISION, 0)).all(), name
        given = results.where(~refused)
        whole = f"u{given.x.itemsize}"
        differs = given.ours.view(whole) != given.library.view(whole)
        assert not differs.any(), (name, given.x[differs][:3], given.y[differs][:3])


@pytest.mark.parametrize("count", [5000, pytest.param(500_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", TYPES)
def test_results_are_the_librarys_or_refused_for_a_reason(evaluate, kind, count):
    assert_library_bits(evaluate, kind, count)


@pytest.mark.slow
def test_ac_types_give_the_same_bits(tmp_path):
    evaluate = build(tmp_path, "-O0", "-DA3D_AC_TYPES", *ac_include_flags())
    for kind in TYPES:
        assert_library_bits(evaluate, kind, 200)


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        pytest.param("double", ("pow", "sin"), id="some"),
        *(pytest.param(kind, NAMES, marks=pytest.mark.slow, id=kind) for kind in TYPES),
    ],
)
def test_the_verilog_gives_the_same_bits(evaluate, kind, names, tmp_path, technology):
    elementary.check_verilog(evaluate, kind, names, tmp_path, technology, CHOICES)
