"""How a report for a target opens: the verdict, the parts of the time, and the advice."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from a3d.dse.measurement import Measurement
from a3d.dse.point import Figures, Point, PointResult
from a3d.flow.report import advice, html, opening
from a3d.flow.report.gains import front_of, gains_of
from a3d.flow.report.plot import _draw
from a3d.flow.report.summary import (
    CardSummary,
    KernelSummary,
    Outlook,
    ResourceUse,
    Speedup,
    Summary,
)
from a3d.flow.report.tables import Explored
from a3d.flow.report.text import overview
from a3d.hls.directives import Directives
from a3d.system.model import Breakdown
from a3d.technology.board import load_board
from a3d.technology.resources import Resources

HOSTILE = "<img src=x onerror=alert(1)>"


def facts(**seconds):
    """Of a run that takes the original one second."""
    return advice.Facts(
        time=Breakdown(**dict.fromkeys(advice.PARTS, 0) | seconds),
        original_seconds=1,
        share=0.96,
        calls=1000,
        moved_bytes=8e9,
        fallbacks=500,
        hottest_on_host=HOSTILE,
        design_limit="II of LOOP_I is 4",
        fullest=ResourceUse(name="dsps", used=100, allowed=800, present=1000),
    )


def summary_of(known):
    speedup = 1 / known.time.total
    outlook = Outlook(
        speedup=speedup,
        original_seconds=1,
        original_build="gcc -O3",
        time=known.time,
        accelerated_share=known.share,
        matching_cores=advice.matching_cores(known.share, speedup),
        limit=advice.limit(known),
        remedies=advice.remedies(known),
    )
    figures = dict.fromkeys(["transfer_seconds", "bytes_per_call", "kernel", "application"], 0)
    gain = Speedup(
        design="b", calls=1, processor_seconds=1, compute_seconds=known.time.card, **figures
    )
    kernel = KernelSummary(
        name="step", file="a.c", line=1, share=0.96, amdahl=25, folder="k", stages={}, speedup=gain
    )
    card = CardSummary(
        board="u250",
        clock_mhz=200,
        clock_obtained="predicted",
        resources=[],
        resources_obtained="",
        cores=[],
        rtl="rtl",
    )
    rest = {"workload": "w", "status": "passed", "until": "report", "stages": {}}
    return Summary(**rest, speedup=speedup, outlook=outlook, kernels=[kernel], card=card)


@pytest.mark.parametrize(
    ("share", "speedup", "cores"),
    [(1, 8, 8), (0.9, 5, 9), (0.9, 5.01, 10), (0.9, 0.5, 1), (0.75, 4, None), (0.5, 3, None)],
)
def test_the_cores_that_match_follow_amdahls_law(share, speedup, cores):
    assert advice.matching_cores(share, speedup) == cores


@pytest.mark.parametrize(
    ("part", "cause"),
    {
        "host": f"4.0% of the original stays on the processor, most of all {HOSTILE}",
        "copying": "8 GB in 1,000 calls",
        "link": "8 GB in 1,000 calls",
        "launches": "1,000 calls, at 300 µs each",
        "card": "II of LOOP_I is 4; the accelerator takes 10.0% of the card's DSP blocks",
        "fallbacks": "500 of 1,000 calls run on the original code",
    }.items(),
)
def test_the_limit_is_the_largest_part(part, cause):
    known = facts(**dict.fromkeys(advice.PARTS, 0.02) | {part: 0.3})
    assert advice.limit(known) == f"75% of the time goes on {advice.PARTS[part]}: {cause}."


@pytest.mark.parametrize(
    ("seconds", "cut"),
    [
        ({"card": 3, "link": 0.1}, ["card"]),
        ({"launches": 2, "link": 1.5, "card": 0.01}, ["launches", "link"]),
        ({"copying": 2, "fallbacks": 0.9}, ["copying", "fallbacks"]),
    ],
)
def test_the_advice_if_followed_gives_a_bare_yes(seconds, cut):
    _, *steps = advice.remedies(facts(host=0.04, **seconds))
    after = dict(seconds)
    for part, step in zip(cut, steps, strict=True):
        found = re.match(rf"Cut {advice.PARTS[part]} from .* to ([\d.]+) ms", step)
        after[part] = float(found[1]) / 1e3
    assert 1 / (0.04 + sum(after.values())) == pytest.approx(advice.WORTHWHILE, rel=2e-3)


def test_arrays_that_only_their_headroom_may_keep_off_the_chip_are_named():
    slow = facts(host=0.04, card=9)
    assert "production" not in advice.remedies(slow)[-1]
    remedy = advice.remedies(replace(slow, roomy_off_chip=("grid",)))[-1]
    assert "(grid)" in remedy and "`production`" in remedy


def test_no_card_helps_if_the_rest_alone_is_too_slow():
    (only,) = advice.remedies(replace(facts(host=0.97, card=0.5), share=0.03))
    assert only.startswith("No card would") and "970 ms" in only and "3.0%" in only


def test_the_console_opens_with_the_verdict_and_the_bars():
    lines = overview(summary_of(facts(host=0.05, card=0.15)), Path()).splitlines()
    assert lines[0].endswith(
        "Yes: on u250, the whole application is predicted to run 5.00 times as fast."
    )
    assert [line.count("#") for line in lines[2:8]] == [10, 0, 0, 0, 30, 0]
    assert lines[9].startswith("  6 CPU cores would match it")
    assert not any("would change" in line for line in lines)


def test_a_speed_up_beyond_amdahls_bound_is_said_to_be():
    outlook = summary_of(facts(host=0.01, card=0.01)).outlook
    assert re.match("No number of CPU cores .* at most 25.00", opening.cores_sentence(outlook))


def test_the_picture_is_to_scale_and_names_stay_text():
    summary = summary_of(facts(host=1.5, card=0.5))
    absent = dict.fromkeys(["profile", "production", "together", "spending"])
    values = {"summary": summary, "answer": "No", "board": load_board("u250"), "kernels": []}
    page = html.render(absent | values | html.opening_values(summary))
    widths = dict(re.findall(r'<i class="(\w+)" style="width: ([\d.]+)%" ?[t>]', page)[:7])
    assert [float(widths[name]) for name in ("original", "host", "card")] == [50, 75, 25]
    assert "What would change the answer?" in page
    assert "&lt;img src=x" in page and HOSTILE not in page


def test_the_front_is_speed_up_against_share_of_the_card():
    summary, board = summary_of(facts(host=0.1, card=0.1)), load_board("u250")

    def design(milliseconds, **used):
        resources, call_ns = Resources(**used), milliseconds * 1e6
        return Figures(cycles=1, clock_ns=5, area=1, resources=resources, call_ns=call_ns)

    designs = {
        "a": design(400, luts=13_800),
        "b": design(100, luts=13_800, ultra_rams=640),
        "c": design(400, luts=138_000),
    }
    gains = gains_of(summary.kernels[0], designs, summary.outlook, board)
    assert [*gains["a"], *gains["b"]] == pytest.approx([0.01, 2, 0.5, 5])
    assert front_of(gains) == ["a", "b"]

    point = Point(directives=Directives(clock_ns=5))
    estimates = {name: PointResult(point=point, estimate=each) for name, each in designs.items()}
    measurements = {name: Measurement(figures=each) for name, each in designs.items()}
    axes = Figure().add_subplot()
    _draw(Explored(summary.kernels[0], estimates, measurements, gains=gains), axes)
    front = next(line for line in axes.lines if line.get_label().startswith("Front"))
    assert list(front.get_ydata()) == pytest.approx([2, 5])
