"""Generated programs print the original's values on inputs unlike the profiled one, with or without a tolerance."""

import pytest
from flow.answers.generator import KERNELS
from flow.answers.trial import trial, wrong_words

PROFILED = 1
NEAR_ONE = [155, 170]
"""The host takes logarithms of results that are near 1 only on a rescaled input."""
KNOWN_MISSES = {
    **dict.fromkeys([187, 242], "the run stops: the host differences the last place of a function"),
    **dict.fromkeys([364, 393, 467], "a call of the profiled input falls back"),
    470: "the run stops: a narrow format holds no infinity",
}


def marked(seed):
    is_quick = seed < len(KERNELS) or seed in NEAR_ONE
    marks = [pytest.mark.ci if is_quick else pytest.mark.slow]
    if seed in KNOWN_MISSES:
        marks.append(pytest.mark.xfail(reason=KNOWN_MISSES[seed], strict=True))
    return pytest.param(seed, marks=marks)


@pytest.mark.parametrize("seed", [marked(seed) for seed in range(500)])
def test_no_printed_value_is_wrong(seed, tmp_path):
    for result in trial(seed, tmp_path):
        assert not result.wrong
        assert result.offloaded[PROFILED] == 1


@pytest.mark.slow
@pytest.mark.parametrize("kernel", ["mean", "norm", "variance", "largest"])
@pytest.mark.parametrize("turn", range(10))
def test_no_printed_value_is_wrong_with_order_free_sums(kernel, turn, tmp_path):
    seed = turn * len(KERNELS) + list(KERNELS).index(kernel)
    (result,) = trial(seed, tmp_path, has_target=True)
    assert not result.wrong
    assert result.offloaded[PROFILED] == 1


def test_a_wrong_value_is_found():
    assert not wrong_words("3 1.0005e+00 -nan", "3 1.0000e+00 nan", 1e-3)
    assert len(wrong_words("4 1.002e-20 0.0e+00", "3 1.000e-20 1.0e-30", 1e-3)) == 3
    assert wrong_words("-0.0e+00", "0.0e+00", 0)
