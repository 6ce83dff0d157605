"""A call falls back if a host that subtracts from its results would be left with their errors."""

import numpy as np
from numerics.kernels import EACH, kinds, prepare, uniform

from a3d.abi.interface import Status
from a3d.abi.tolerance import Tolerance


def test_results_that_collapse_onto_one_value(tmp_path):
    body = f"{EACH} y[i] = base + x[i] * x[i];"
    calls = [{"x": uniform(seed), "base": 3} for seed in range(3)]
    prepared = prepare(tmp_path, "in x[], in base, out y[]", body, calls)
    assert "ieee" not in kinds(prepared.choose()).values()
    assert not prepared.offload(x=uniform(4) / 2, base=3)
    assert not prepared.offload(x=uniform(4, length=1000), base=2)
    assert prepared.offload(x=uniform(4) / 1000, base=3) is Status.PRECISION

    # Errors that the absolute bound covers need no such guard.
    prepared.choose(Tolerance(relative=1e-4, absolute=1e-3))
    assert not prepared.offload(x=uniform(4) / 1000, base=3)


def test_a_lone_result_near_one(tmp_path):
    prepared = prepare(tmp_path, "in x, out y", "y = a3d::cos(x);", [{"x": 0.8}, {"x": 0.9}])
    assert "ieee" not in kinds(prepared.choose()).values()
    assert not prepared.offload(x=0.5)
    assert prepared.offload(x=1e-3) is Status.PRECISION


def test_an_iteration_that_has_converged(tmp_path):
    body = f"{EACH} v[i] = u[i] + half_t(0.5) * d_t(goal[i] - u[i]);"
    goal = uniform(1, 2, 4)
    calls = [{"u": uniform(2, 2, 4), "goal": goal, "v": 3}]
    prepared = prepare(tmp_path, "in u[], in goal[], inout v[]", body, calls)
    assert "ieee" not in kinds(prepared.choose()).values()
    assert not prepared.offload(u=goal + 0.1, goal=goal, v=3)
    assert prepared.offload(u=goal + 1e-6, goal=goal, v=3) is Status.PRECISION
    # Here no code changes, so the host sees no result at all.
    assert prepared.offload(u=np.nextafter(goal, 9), goal=goal, v=goal) is Status.PRECISION


def test_results_may_be_as_close_as_the_recorded_ones(tmp_path):
    body = f"{EACH} y[i] = base + x[i] * x[i];"
    calls = [{"x": uniform(1), "base": 3}, {"x": uniform(2) / 1000, "base": 3}]
    prepared = prepare(tmp_path, "in x[], in base, out y[]", body, calls)
    assert "ieee" not in kinds(prepared.choose()).values()
    assert not prepared.offload(x=uniform(4) / 1000, base=3)
