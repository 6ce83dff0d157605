import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from a3d.dse.front import choose, front, verified_front
from a3d.dse.measurement import Measurement
from a3d.dse.point import Figures, Point, PointResult, Rams
from a3d.dse.settings import DseSettings
from a3d.hls.directives import Directives
from a3d.support.errors import A3dError

POINT = Point(directives=Directives())
designs = st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1, max_size=25)


def figures(cycles, area):
    return Figures(cycles=cycles, clock_ns=2, area=area)


def estimated(**pairs):
    return {
        name: PointResult(point=POINT, estimate=figures(*pair), verilog_digest=name)
        for name, pair in pairs.items()
    }


def measured(**pairs):
    return {name: Measurement(figures=figures(*pair)) for name, pair in pairs.items()}


@settings(derandomize=True, database=None, deadline=None)
@given(designs)
def test_the_front_is_what_nothing_dominates(pairs):
    best = {a for a in pairs if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in pairs)}
    found = front({str(n): figures(*pair) for n, pair in enumerate(pairs)})
    assert [pairs[int(name)] for name in found] == sorted(best)


@settings(derandomize=True, database=None, deadline=None)
@given(designs, st.randoms(use_true_random=False))
def test_rounds_end_and_verify_no_design_twice(pairs, random):
    results, tried, limits = (
        estimated(**{str(n): pair for n, pair in enumerate(pairs)}),
        {},
        DseSettings(),
    )
    for number in range(1, limits.rounds + 1):
        chosen = choose(results, tried, number, limits)
        assert len(chosen.designs) <= limits.candidates
        assert not tried.keys() & chosen.designs
        tried |= measured(
            **{name: (pairs[int(name)][0], random.randint(1, 30)) for name in chosen.designs}
        )
        if chosen.last:
            break
    assert chosen.last
    assert all(
        each.figures == tried[each.id].figures for each in verified_front(results, tried, [])
    )


def test_rams_count_in_the_ranking():
    designs = {"banked": figures(10, 50), "buffered": figures(12, 60), "slow": figures(20, 55)}
    assert front(designs) == ["banked"]
    designs["banked"].rams, designs["slow"].rams = Rams(cost=40), Rams(cost=10)
    assert front(designs) == ["banked", "buffered"]


def test_the_first_round_takes_both_ends_the_most_efficient_and_then_the_widest_gap():
    results = estimated(
        a=(10, 900), b=(11, 700), c=(100, 90), d=(900, 11), e=(1000, 10), beaten=(1000, 900)
    )
    assert choose(results, {}, 1, DseSettings(candidates=4)).designs == ["a", "e", "b", "c"]


def test_points_with_the_same_verilog_are_verified_once():
    results = estimated(a=(10, 50), b=(20, 40))
    results["b"].verilog_digest = "a"
    assert choose(results, {}, 1, DseSettings()).designs == ["a"]


def test_another_round_follows_when_measurement_shortens_the_front():
    results, limits = (
        estimated(a=(10, 90), b=(20, 60), c=(30, 40), d=(40, 20)),
        DseSettings(min_designs=3),
    )
    assert choose(results, measured(a=(10, 90), b=(20, 60), d=(40, 20)), 2, limits).designs == []
    assert choose(results, measured(a=(10, 90), b=(20, 95), d=(40, 20)), 2, limits).designs == ["c"]


def test_having_no_feasible_point_is_an_error_with_the_reasons():
    results = {name: PointResult(point=POINT, reason="the clock is too fast") for name in "ab"}
    assert choose(results, {}, 1, DseSettings()).last
    with pytest.raises(
        A3dError,
        match=r"none of the 3 design points is feasible:\n  2 times: the clock is too fast",
    ):
        verified_front(results, {}, ["too few ports"])


@pytest.mark.parametrize(("luts", "verified"), [(1000, 4), (25_000, 3), (90_000, 2)])
def test_large_designs_are_verified_in_smaller_numbers(luts, verified):
    results = estimated(a=(1, 90), b=(4, 30), c=(16, 9), d=(64, 2))
    for result in results.values():
        result.synthesised_luts = luts
    chosen = choose(results, {}, 1, DseSettings()).designs
    assert len(chosen) == verified
    assert chosen[:2] == ["a", "d"]
