"""Generated programs print the original's values on inputs unlike the profiled one, with or without a tolerance."""

import pytest
from flow.answers.generator import KERNELS
from flow.answers.trial import trial, wrong_words

PROFILED = 1
NEAR_ONE = [155, 170]
"""The host takes logarithms of results that are near 1 only on a rescaled input."""
SOME_FALL_BACK = [364, 393, 467]
"""A guard stops a call of the profiled input."""
INFINITE = [470]
"""Its data has an infinity, at which the search for formats stops unless it is told otherwise."""


def marked(seed):
    is_quick = seed < len(KERNELS) or seed in NEAR_ONE
    return pytest.param(seed, marks=pytest.mark.ci if is_quick else pytest.mark.slow)


@pytest.mark.parametrize("seed", [marked(seed) for seed in range(500)])
def test_no_printed_value_is_wrong(seed, tmp_path):
    results = trial(seed, tmp_path, non_finite="ieee" if seed in INFINITE else "stop")
    for result in results:
        assert not result.wrong
    least_offloaded = min(result.offloaded[PROFILED] for result in results)
    if seed in SOME_FALL_BACK:
        # Only this miss is expected. A mark on the whole test would also excuse a wrong value.
        assert 0.5 <= least_offloaded < 1
        pytest.xfail("a call of the profiled input falls back")
    assert least_offloaded == 1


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
