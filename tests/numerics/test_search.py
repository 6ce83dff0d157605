"""Kernels on which a search by recorded outputs alone would go silently wrong."""

import numpy as np
import pytest
from numerics.kernels import LENGTH, prepare, uniform

from a3d.errors import CheckFailed
from a3d.ports.interface import Status

EACH = "for (int i = 0; i < n; i++)"


def kinds(formats):
    return {name.removesuffix("_t"): group.kind for name, group in formats.groups.items()}


def test_a_decision_near_a_tie_falls_back(tmp_path):
    body = f"{EACH} {{ s_t s = x[i] * x[i]; if (s < limit) count++; bin[i] = a3d::to_int<int>(q_t(x[i] / limit)); }}"
    calls = [{"x": uniform(seed), "limit": 0.3} for seed in range(3)]
    prepared = prepare(tmp_path, "in x[], in limit, inout int count, out int bin[]", body, calls)
    assert set(kinds(prepared.choose()).values()) == {"fixed"}
    assert not any(prepared.offload(x=uniform(seed), limit=0.31) for seed in range(10, 30))
    for tie in (0.3**0.5, 0.6):
        assert prepared.offload(x=np.append(uniform(4), tie + 1e-13), limit=0.3) is Status.PRECISION


def test_recorded_ties_keep_their_sources_ieee(tmp_path):
    body = f"{EACH} {{ if (s_t(a[i] + a[i]) == b[i]) count++; y[i] = x[i] * x[i]; }}"
    calls = [{"a": 0.1, "b": np.where(uniform(1) < 0, 0.2, 0.7), "x": uniform(2)}]
    prepared = prepare(tmp_path, "in a[], in b[], in x[], out y[], inout int count", body, calls)
    formats = prepared.choose()
    assert kinds(formats) == {"a": "ieee", "b": "ieee", "s": "ieee", "x": "fixed", "y": "fixed"}
    assert formats.groups["a_t"].reason == "the decision on b_t and s_t has ties"
    assert not prepared.offload(a=0.1, b=0.2 + 1e-16 * (uniform(3) < 0), x=uniform(4))


def test_a_test_for_zero_needs_no_guard(tmp_path):
    body = f"{EACH} if (x[i] > zero_t(0.0)) y[i] = x[i] + shift, count++;"
    prepared = prepare(tmp_path, "in x[], in shift, out y[], inout int count", body, [{"x": uniform(1).clip(0)}])
    assert kinds(prepared.choose()) == {"x": "fixed", "shift": "zero", "y": "fixed", "zero": "zero"}
    assert not prepared.offload(x=np.append(uniform(2), [0, 1e-300, -1e-300]))
    assert prepared.offload(x=uniform(2), shift=1e-30) is Status.PRECISION


def test_a_range_too_wide_for_fixed_point_stays_ieee(tmp_path):
    calls = [{"x": uniform(seed) * scale} for seed, scale in enumerate([1, 1e-20, 1e9, 3])]
    prepared = prepare(tmp_path, "in x[], out y[]", f"{EACH} y[i] = x[i] * x[i];", calls)
    formats = prepared.choose()
    assert set(kinds(formats).values()) == {"ieee"} and not formats.fallbacks
    assert not prepared.offload(x=uniform(9) * 1e-40)


def test_a_result_lost_to_cancellation_falls_back(tmp_path):
    calls = [{"a": uniform(1, 5, 6), "b": uniform(2, 5, 6)}]
    prepared = prepare(tmp_path, "in a[], in b[], adds y[]", f"{EACH} y[i] += a[i] - b[i];", calls)
    prepared.choose()
    a = uniform(3, 5, 6)
    assert not prepared.offload(a=a, b=uniform(4, 5, 6), y=uniform(5))
    for gap in (1e-5, 1e-13):
        assert prepared.offload(a=a, b=a + gap, y=uniform(5)) is Status.PRECISION


def test_a_small_divisor_falls_back(tmp_path):
    calls = [{"a": uniform(1), "b": uniform(2, 1, 2)}]
    prepared = prepare(tmp_path, "in a[], in b[], out y[]", f"{EACH} y[i] = a[i] / b[i];", calls)
    prepared.choose()
    assert not prepared.offload(a=uniform(3), b=uniform(4, 0.7, 3))
    assert prepared.offload(a=np.append(uniform(3), 1e-6), b=np.append(uniform(4, 1, 2), 3e-6)) is Status.PRECISION


def test_values_that_no_recorded_output_shows_keep_their_precision(tmp_path):
    body = f"{EACH} y[i] = a3d::fmin(x[i], top); part = one_t(1.0) / whole_t(n);"
    calls = [{"n": 64, "x": uniform(1), "top": 1.5}]
    prepared = prepare(tmp_path, "in x[], in top, out y[], out part", body, calls)
    assert set(kinds(prepared.choose()).values()) == {"fixed"}
    assert not prepared.offload(n=LENGTH - 1, x=uniform(2), top=0.123456789)


@pytest.mark.parametrize(("allowed", "status"), [(4, 0), (0, Status.PRECISION)])
def test_code_that_no_call_reached(tmp_path, allowed, status):
    body = f"{EACH} if (mode) y[i] = big_t(1e6) * d_t(x[i] - half_t(0.5)); else y[i] = x[i];"
    prepared = prepare(tmp_path, "in int mode, in x[], out y[]", body, [{"x": uniform(1)}])
    prepared.choose(unreached_groups=allowed)
    assert not prepared.offload(x=uniform(2))
    assert prepared.offload(mode=1, x=0.5 + uniform(2) * 1e-6) == status


def test_a_value_beside_an_ieee_factor_keeps_its_precision(tmp_path):
    body = f"{EACH} {{ y[i] = gain * t_t(x[i] * x[i]) + z[i]; count += gain == limit; }}"
    calls = [{"x": uniform(1), "z": uniform(2), "gain": 1e-9, "limit": 1e-9}]
    prepared = prepare(tmp_path, "in x[], in z[], in gain, in limit, out y[], inout int count", body, calls)
    formats = prepared.choose()
    assert (kinds(formats)["gain"], kinds(formats)["x"]) == ("ieee", "fixed")
    assert formats.groups["x_t"].step < 1e-6
    assert not prepared.offload(x=uniform(3), z=uniform(4), gain=50)


def test_compensated_summation_stays_ieee(tmp_path):
    loop = f"{EACH} {{ y_t y = x[i] - c; s_t t = s + y; c = t - s - y; s = t; }}"
    body = f"s_t s = s_t(0.0); c_t c = c_t(0.0); {loop} r = s;"
    prepared = prepare(tmp_path, "in x[], out r", body, [{"x": uniform(1, 0, 1)}])
    formats = prepared.choose()
    assert kinds(formats)["c"] == "ieee" and formats.unseen_run


def test_single_precision_and_math(tmp_path):
    body = f"{EACH} y[i] = e_t(a3d::exp(x[i])) * s_t(a3d::sin(x[i]));"
    prepared = prepare(tmp_path, "in x[], out y[]", body, [{"x": uniform(1)}], native="float32")
    assert set(kinds(prepared.choose()).values()) == {"fixed"}
    assert not any(prepared.offload(x=uniform(seed)) for seed in range(2, 12))


def test_an_argument_that_the_hardware_does_not_cover_is_reported(tmp_path):
    prepared = prepare(tmp_path, "in x, out y", "y = a3d::sin(x);", [{"x": 1e30}])
    with pytest.raises(CheckFailed, match="every recorded call of kernel raises PRECISION in IEEE arithmetic"):
        prepared.choose(mode="exact")
