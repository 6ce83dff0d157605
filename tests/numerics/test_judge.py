import math

import numpy as np
import pytest
from numerics.kernels import port

from a3d.numerics.judge import deviation


def relative(declaration, *columns):
    each = port(declaration, "float64")
    return deviation(each, *(np.array(column, each.dtype) for column in columns)).relative


def test_an_error_is_relative_to_the_largest_element_written():
    assert relative("out y[]", [1e9, 0, 0], [1e9, 10, 1], [1e9, 10, 1.5]) == 0.05


def test_an_accumulating_port_is_judged_on_what_was_added():
    assert relative("inout y[]", [1000], [1002], [1003]) == pytest.approx(1e-3, rel=0.01)
    assert relative("adds y[]", [1000], [1002], [1003]) == 0.5


@pytest.mark.parametrize(
    ("declaration", "expected", "actual"),
    [
        ("out int y[]", [10**9], [10**9 + 1]),
        ("out y[]", [1], [math.nan]),
        ("out y[]", [math.inf], [1e308]),
        ("out y[]", [1], [1, 1]),
    ],
)
def test_some_differences_pass_no_tolerance(declaration, expected, actual):
    assert relative(declaration, [0], expected, actual) == math.inf


def test_equal_infinities_and_nans_are_no_error():
    assert relative("out y[]", [0, 0], [math.nan, math.inf], [-math.nan, math.inf]) == 0
