"""The application's own rounding in a long sum is bounded by a guard, whatever the recorded trips."""

import numpy as np
import pytest
from numerics.kernels import EACH, kinds, prepare, uniform

from a3d.abi.interface import Status
from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics import goal
from a3d.numerics.trip_counter import can_count_trips

PORTS = "in int rounds, in int early, in x[], out total"
ROUNDS = "for (int round = 0; round < rounds; round++)"


def summing(folder, loops, x):
    body = f"s_t s = s_t(0.0); {loops} total = s * half_t(0.5); if (early) return; total = s * q_t(0.25);"
    return prepare(folder, PORTS, body, [{"x": x, "rounds": 1}])


def test_a_call_with_too_many_trips_falls_back(tmp_path, monkeypatch):
    # The true limit would take minutes to reach.
    monkeypatch.setattr(goal, "_TRIPS_PER_TOLERANCE", 0)
    x = uniform(1)
    prepared = summing(tmp_path, f"{ROUNDS} {EACH} s += x[i] * x[i] * x[i];", x)
    formats = prepared.choose()
    assert kinds(formats)["s"] == "fixed" and formats.most_trips
    # Opposite terms keep the sum within its range for many rounds.
    balanced = np.concatenate([x[:49], -x[:49], [0.1, 0.1]])
    for early in (0, 1):
        assert not prepared.offload(x=balanced, rounds=40, early=early)
        assert (
            prepared.offload(x=balanced, rounds=formats.most_trips // 100 + 1, early=early)
            is Status.PRECISION
        )


def test_terms_that_are_large_beside_the_sums_last_place_need_no_counter(tmp_path):
    prepared = summing(tmp_path, f"{ROUNDS} {EACH} s += x[i] * x[i];", uniform(1, 1, 2))
    formats = prepared.choose()
    assert kinds(formats)["s"] == "fixed" and formats.most_trips is None


def test_a_sum_of_tiny_terms_that_cannot_be_counted_stays_ieee(tmp_path):
    x = np.append(uniform(1), [1e-7] * 8)
    add = "s += a3d::fabs(x[i]);"
    formats = summing(tmp_path / "seen", f"{EACH} {add}", x).choose()
    assert kinds(formats)["s"] == "fixed" and formats.most_trips
    hidden = summing(tmp_path / "hidden", f"auto add = [&](int i) {{ {add} }}; {EACH} add(i);", x)
    assert kinds(hidden.choose())["s"] == "ieee"


@pytest.mark.parametrize(
    ("loops", "countable"),
    [
        (f"{ROUNDS} {{ {EACH} {{ if (i > 5) goto next; s += x[i]; }} next:; }}", True),
        ("int i = 0; again: s += x[i]; if (++i < n) goto again;", False),
        ("int i = 0; goto inside; for (; i < n; i++) { inside: s += x[i]; }", False),
        ("int i = 0; switch (early) for (; i < n; i++) { case 0: s += x[i]; }", False),
        (f"\n#define EACH {EACH}\nEACH {{ s += x[i]; }}", False),
    ],
)
def test_only_structured_loops_can_be_counted(tmp_path, loops, countable):
    summing(tmp_path, loops, uniform(1))
    assert can_count_trips(PreparedKernel.load(tmp_path / "prepare")) == countable
