"""`fma` rounds once in IEEE arithmetic, and is a product and a sum to the analysis."""

import math

import pytest
from numerics.kernels import EACH, kinds, prepare, uniform

from a3d.abi.interface import Status


@pytest.mark.parametrize("native", ["float64", "float32"])
def test_exact_arithmetic_finds_the_rounding_error_of_a_product(tmp_path, native):
    body = f"{EACH} z[i] = a3d::fma(x[i], y[i], n_t(-p_t(x[i] * y[i])));"
    calls = [{"x": uniform(1), "y": uniform(2)}]
    prepared = prepare(tmp_path, "in x[], in y[], out z[]", body, calls, native)
    prepared.choose(tolerance=0)
    assert not prepared.offload(x=uniform(3), y=uniform(4))
    assert prepared.run("formatted.so", calls[0]).image["z"].any()


def test_a_tolerance_makes_it_narrow(tmp_path):
    body = f"{EACH} z[i] = a3d::fma(x[i], y[i], x[i]);"
    calls = [{"x": uniform(1, 1, 2), "y": uniform(2, 1, 2)}]
    prepared = prepare(tmp_path, "in x[], in y[], out z[]", body, calls)
    assert set(kinds(prepared.choose()).values()) == {"fixed"}
    assert not prepared.offload(x=uniform(3, 1, 2), y=uniform(4, 1, 2))


def test_a_decision_on_it_keeps_the_bound_of_its_operands(tmp_path):
    body = "above = f_t(a3d::fma(a_t(a3d::atan(x)), y, y)) > limit;"
    ports = "in x, in y, in limit, out int above"
    prepared = prepare(tmp_path, ports, body, [{"x": 0.3, "y": 2, "limit": 1}])
    prepared.choose(tolerance=0, same_library=False)
    tie = 2 * math.atan(0.3) + 2
    assert prepared.offload(x=0.3, y=2, limit=tie) is Status.PRECISION
    assert not prepared.offload(x=0.3, y=2, limit=tie + 1e-9)
