"""The stage's work on long calls is bounded, and its log says what it is doing."""

import random
from types import SimpleNamespace

from numerics.kernels import EACH, kinds, prepare, uniform

from a3d.numerics import trials
from a3d.support import activity


def test_calls_that_are_too_long_to_measure_keep_exact_arithmetic(tmp_path, capsys):
    calls = [{"x": uniform(seed, 1, 2)} for seed in range(3)]
    prepared = prepare(tmp_path, "in x[], out y[]", f"{EACH} y[i] = x[i] * x[i];", calls)
    # Each call reads 200 inputs and assigns 100 results.
    formats = prepared.choose(most_statements=500)
    assert set(kinds(formats).values()) == {"ieee"}
    assert "numerics.most_statements" in formats.groups["y_t"].reason

    log = tmp_path / "log"
    log.write_text(printed := capsys.readouterr().out)
    assert "measuring call 000001" in printed and "measuring call 000002" not in printed
    assert activity.latest(log) == "storing call 000002"


def test_altered_calls_cost_a_bounded_amount():
    draw = random.Random(1)
    for _ in range(300):
        works = [int(10 ** draw.uniform(1, 10)) for _ in range(draw.randint(1, 9))]
        calls = [SimpleNamespace(work=work, sample=SimpleNamespace(before={})) for work in works]
        chosen = [call.work for call in trials._rotation(calls)]
        assert chosen[0] == works[-1]
        assert sum(chosen[1:]) <= 4.3e8
        if min(works) < 1e6:
            assert len(chosen) >= 6
        if max(works) < 1e6:
            assert len(chosen) == 48
