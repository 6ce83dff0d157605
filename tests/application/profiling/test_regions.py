"""The choice for a target: on made-up counts, and on real programs."""

from pathlib import Path

import pytest
from application.profiling.test_selection import REFUSED, candidate
from application.projects import built, project

from a3d.application.profiling.findings import LONG_CALL, Findings
from a3d.application.profiling.forecast import Card
from a3d.application.profiling.model import Profile, RegionWork
from a3d.application.profiling.regions import LARGE_REGION
from a3d.application.profiling.selection import select
from a3d.application.profiling.settings import ProfileSettings
from a3d.application.profiling.stage import profile

CARD = Card(clock_mhz=200, luts=1_000_000, launch_us=70, link_gb_s=9, memory_gb_s=17)
MEGABYTE = Findings(operations=1e5, reach=1e4, production_reach=1e6)


def region(name, own, share, calls, cycles=1e6, holds=(), **rest):
    """A candidate in a run of one second."""
    work = RegionWork(
        calls=calls, share=share, operations=cycles, cycles=cycles, holds=list(holds), **rest
    )
    return candidate(name, own, share).model_copy(update={"work": work})


def choice(regions, verdicts=None, **settings):
    found = Profile(
        samples=1000,
        runs=1,
        seconds=1,
        processor_seconds=1,
        functions=[],
        kernels=[],
        candidates=regions,
        order=[each.slug for each in regions if each.own_share],
        named=False,
    )
    known = verdicts or {}
    return select(
        found, ProfileSettings(**settings), lambda slug: known.get(slug, Findings()), CARD
    )


def chosen(*arguments, **settings):
    return [each.name for each in choice(*arguments, **settings).kernels]


PHASES = [region("flux", 0.5, 0.5, 500), region("update", 0.45, 0.45, 500)]
STEPS = [
    *PHASES,
    region("step", 0, 0.95, 500, 2e6, ["flux", "update"]),
    region("run@3", 0, 0.95, 1, 2e6, ["flux", "update", "step"]),
    region("run", 0, 0.95, 1, 2e6, ["flux", "update", "step", "run@3"]),
]


def test_each_refusal_leads_to_the_next_best_region():
    verdicts = {}
    for expected in (["run"], ["run@3"], ["step"], ["flux", "update"], ["update"]):
        selection = choice(STEPS, verdicts)
        assert [each.name for each in selection.kernels] == expected
        assert {each.name for each in selection.passed_over} == verdicts.keys()
        verdicts[expected[0]] = REFUSED


def test_the_grounds_name_what_the_region_beat():
    grounds = choice(STEPS).grounds["run"]
    assert "950 ms on the processor become 10 ms on the card and 70 µs for 1 call." in grounds
    assert "With step in its place" in grounds and "35 ms for 500 calls" in grounds


def test_the_number_of_kernels_is_limited():
    assert chosen(PHASES, card_kernels=1) == ["flux"]


def test_a_caller_is_taken_only_once_the_transfers_are_known_to_matter():
    regions = [region("force", 0.95, 0.95, 100), region("loop", 0, 0.95, 1, 1e6, ["force"])]
    assert chosen(regions) == ["force"]
    assert chosen(regions, {"force": MEGABYTE}) == ["loop"]
    selection = choice(regions, {"force": MEGABYTE, "loop": MEGABYTE})
    assert selection.reasons == {"force": "it runs on the card as a part of loop"}


@pytest.mark.parametrize(
    ("caller", "findings"),
    [
        ({"cycles": 2e8}, Findings()),
        ({"library_call": "fscanf"}, Findings()),
        ({}, Findings(size=LARGE_REGION + 1)),
        ({}, Findings(operations=2 * LONG_CALL)),
    ],
)
def test_a_caller_that_brings_too_much_along_is_left(caller, findings):
    inner = region("force", 0.9, 0.9, 3000)
    assert chosen([inner, region("all", 0, 0.95, 1, holds=["force"])]) == ["all"]
    outer = region("all", 0, 0.95, 1, holds=["force"], **caller)
    assert chosen([inner, outer], {"all": findings}) == ["force"]


def test_where_little_gains_the_hottest_code_is_kept():
    selection = choice([region("scatter", 0.8, 0.8, 100, 1e9), region("tidy", 0.15, 0.15, 10)])
    assert [each.name for each in selection.kernels] == ["scatter"]
    assert "no region gains much" in selection.grounds["scatter"]


def test_even_then_its_launches_are_saved():
    regions = [region("relax", 0.9, 0.9, 9000, 1e9), region("solve", 0, 0.9, 1, 1e9, ["relax"])]
    assert chosen(regions) == ["solve"]


@pytest.fixture
def profiled(tmp_path, tmp_path_factory):
    def run(way, card=CARD):
        files = {"main.c": (Path(__file__).parent / "regions.c").read_text()}
        app = built(
            project(tmp_path / "app", files, run=f"./app {way}"), tmp_path_factory.getbasetemp()
        )
        found = profile(app, ProfileSettings(samples=100, repeat_seconds=2), tmp_path / "out", card)
        return [each.name for each in found.kernels], {c.name: c.work for c in found.candidates}

    return run


def test_a_time_step_loop_goes_onto_the_card_whole(profiled):
    kernels, work = profiled("march")
    assert kernels == ["march"]
    assert (work["march"].calls, work["spread"].calls) == (1, 8000)
    assert work["march"].operations > work["spread"].operations + work["settle"].operations


def test_a_loop_over_recurrences_is_taken_without_the_set_up_beside_it(profiled):
    kernels, work = profiled("experiment")
    assert kernels == ["chains"]
    assert work["chain"].cycles == pytest.approx(256 * work["chains"].cycles, rel=0.01)


def test_a_loop_that_reads_a_clock_stays_on_the_host(profiled):
    kernels, work = profiled("logged")
    assert kernels == ["chains"]
    loops = [each for name, each in work.items() if name.startswith("main@")]
    assert [each.library_call for each in loops] == ["clock"]


def test_a_loop_gets_no_credit_for_its_way_out_and_a_rare_print_is_no_obstacle(profiled):
    _, work = profiled("retried")
    (loop,) = (each for name, each in work.items() if name.startswith("retried@"))
    assert loop.share < work["stir"].share / 10
    assert work["checked"].library_call == ""


def test_without_a_target_nothing_is_counted(profiled):
    kernels, work = profiled("logged", card=None)
    assert kernels == ["chain"] and not any(work.values())
