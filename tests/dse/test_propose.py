import pytest

from a3d.dse.expand import expand
from a3d.dse.propose import propose
from a3d.dse.settings import DseSettings

CLOCKS = (4.0, 6.0, 9.0)


def directives(analysis, **settings):
    settings = DseSettings(**settings)
    space = propose("smooth", analysis, CLOCKS, settings)
    return [point.directives for point in expand(space, analysis, settings.max_banks)]


@pytest.mark.parametrize("limit", [1, 2, 7, 48, 10_000])
def test_a_proposed_space_fits_its_limit_and_reads_back(analysis, points_of, limit):
    space = propose("smooth", analysis, CLOCKS, DseSettings(points=limit))
    points = points_of(space.to_yaml())
    assert points == expand(space, analysis, 16)
    assert min(limit, 48) / 2 <= len(points) <= limit


def test_only_hot_loops_get_directives(analysis):
    assert {label for each in directives(analysis) for label in each.unroll | each.pipeline} == {"LOOP_COLUMN"}


def test_an_unrolled_loop_gets_the_banks_that_feed_it(analysis):
    unrolled = [each for each in directives(analysis) if each.unroll == {"LOOP_COLUMN": 2}]
    assert {each.interleave["grid"] for each in unrolled} == {4}
    assert not any(each.interleave for each in directives(analysis, max_banks=1))


def test_an_array_that_is_read_through_an_index_gets_no_banks(analysis, loop):
    analysis.loops = [loop("LOOP_J", reads={"grid": 4, "edge": 2}, strides={"grid": None, "edge": 1})]
    assert not any(each.interleave for each in directives(analysis))


def test_a_loop_is_not_unrolled_when_a_recurrence_or_its_ports_set_its_pace(analysis):
    assert not any(each.unroll for each in directives(analysis, max_banks=1))
    analysis.loops[1].recurrence_ii = 4
    assert not any(each.unroll for each in directives(analysis))
    assert {each.pipeline.get("LOOP_COLUMN") for each in directives(analysis)} == {None, "min", 8, 16, 32}


def test_a_short_constant_loop_is_unrolled_so_that_its_parent_pipelines(analysis, loop):
    analysis.loops = [loop("LOOP_I", innermost=False), loop("LOOP_AXIS", "LOOP_I", trip_count=3, reads={"grid": 1})]
    pipelined = [each for each in directives(analysis) if each.pipeline]
    assert {(*each.pipeline, each.unroll["LOOP_AXIS"]) for each in pipelined} == {("LOOP_I", 3)}


def test_a_kernel_without_loops_still_has_goals_and_clocks(analysis):
    analysis.loops = []
    found = {(each.goal, each.clock_ns) for each in directives(analysis)}
    assert found == {(goal, clock) for goal in ("area", "latency") for clock in CLOCKS}
