"""Each adapter against its stand-in, which runs the generated script in tclsh and rejects what it does not know."""

import shlex
import shutil
import subprocess
from dataclasses import replace

import pytest
from backends.named import backend_named
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from a3d.backends.external.adapter import ToolPaths
from a3d.backends.external.project import recorded_calls, write_project
from a3d.backends.external.run import Unfinished, run_tool
from a3d.backends.external.space import options_for, unapplied, verdict
from a3d.dse.expand import expand
from a3d.dse.point import Point
from a3d.dse.propose import Options, propose
from a3d.hls.directives import Directives
from a3d.hls.plans import DirectivePlan
from a3d.support.errors import A3dError, Disrupted

NAMES = ["catapult", "vitis"]
pytestmark = pytest.mark.usefixtures("standins")


def tool(name, **more):
    return backend_named(name, **more).adapter


@pytest.fixture
def subject(whole, tmp_path):
    """The kernel with the paths that Catapult's baseline run shows."""
    return replace(
        whole,
        paths=run_tool(
            tool("catapult"), replace(whole, paths=ToolPaths()), Directives(), [], tmp_path
        ).paths,
    )


def commands(out):
    return [
        line.split("\t") for line in (out / "project" / "commands.txt").read_text().splitlines()
    ]


@pytest.mark.parametrize(
    ("name", "figures"), [("catapult", (100, 7.5, 1090.5)), ("vitis", (100, 7, 1030))]
)
def test_a_simulated_design_has_the_cycles_of_the_largest_call(name, figures, subject, tmp_path):
    report = run_tool(tool(name), subject, Directives(), recorded_calls(subject), tmp_path)
    assert (report.cosim, report.cycles, report.clock_ns, report.area) == ("passed", *figures)
    assert "a3d: 3 of 3 calls match" in (tmp_path / "tool.log").read_text()
    assert "module whole" in (tmp_path / report.verilog[0]).read_text()


def test_catapult_gets_the_baselines_paths_and_no_pipeline_for_a_loop_that_is_gone(
    subject, tmp_path
):
    asked = Directives(
        unroll={"LOOP_TAPS": 3, "LOOP_I": 2},
        pipeline={"LOOP_TAPS": 1, "LOOP_I": "min"},
        interleave={"next": 2},
        pack={"next": 2},
    )
    assert run_tool(tool("catapult"), subject, asked, [], tmp_path).cosim == "not run"
    assert [
        " ".join(words[2:])
        for words in commands(tmp_path)
        if len(words) == 5 and "MAP" not in words[3]
    ][-5:] == [
        "/whole/next.d -WORD_WIDTH 64",
        "/whole/next.d:rsc -INTERLEAVE 2",
        "/whole/core/main/LOOP_TAPS -UNROLL yes",
        "/whole/core/main/LOOP_I -UNROLL 2",
        "/whole/core/main/LOOP_I -PIPELINE_INIT_INTERVAL 2",
    ]


def test_catapults_schedule_is_weighed_by_the_recorded_iterations(subject, tmp_path):
    cycles = [
        run_tool(
            tool("catapult"), subject, Directives(pipeline={"LOOP_TAPS": ii}), [], tmp_path
        ).cycles
        for ii in (0, 2)
    ]
    assert cycles == [2 + 48 * 4, 2 + 48 * 2 + 2]


def test_a_schedule_that_fails_is_a_result_although_catapult_ends_well(subject, tmp_path):
    report = run_tool(
        tool("catapult"), subject, Directives(clock_ns=2, pipeline={"LOOP_I": 1}), [], tmp_path
    )
    assert report.failure.endswith(
        "too slow for this II and clock (SCHD-3), through next:rsc in loop LOOP_TAPS"
    )
    assert report.area is None


def test_a_design_that_the_fpga_cannot_hold_is_infeasible(subject, tmp_path):
    report = run_tool(
        tool("vitis", vitis_part="tiny"), subject, Directives(unroll={"LOOP_I": 22}), [], tmp_path
    )
    assert report.failure == "it needs 22 DSP, and tiny has 20"


_LOOPS, _ARRAYS = (
    st.sampled_from(["LOOP_CHAIN", "LOOP_I", "LOOP_TAPS"]),
    st.sampled_from(["next", "out"]),
)
_DIRECTIVES = st.builds(
    Directives,
    clock_ns=st.floats(3, 1000),
    unroll=st.dictionaries(_LOOPS, st.integers(2, 16)),
    pipeline=st.dictionaries(_LOOPS, st.integers(0, 9) | st.just("min")),
    interleave=st.dictionaries(_ARRAYS, st.sampled_from([2, 64])),
    pack=st.dictionaries(st.just("next"), st.sampled_from([2, 64])),
)


@settings(
    derandomize=True,
    max_examples=12,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(directives=_DIRECTIVES)
def test_the_tools_accept_the_script_of_any_point(subject, tmp_path, directives):
    for backend in map(tool, NAMES):
        report = run_tool(backend, subject, directives, [], tmp_path)
        assert (report.failure, bool(report.area)) == ("", True)


@pytest.mark.parametrize(
    ("name", "line", "wrong"),
    [
        ("catapult", "go assembly\n", ""),
        ("catapult", "go dpfsm", "go compile"),
        ("catapult", "-DESIGN_GOAL", "-GOAL"),
        ("catapult", "/main/", "/"),
        ("vitis", "set_top", "csynth_design; set_top"),
        ("vitis", "-factor", "-times"),
    ],
)
def test_the_recorders_reject_a_wrong_script(name, line, wrong, subject, tmp_path):
    write_project(
        tool(name), subject, Directives(unroll={"LOOP_I": 2}), [], False, tmp_path / "wrong"
    )
    script = tmp_path / "wrong" / "run.tcl"
    script.write_text(script.read_text().replace(line, wrong))
    assert (
        "rejected"
        in subprocess.run(["sh", script.with_name("run.sh")], capture_output=True, text=True).stdout
    )


@pytest.mark.parametrize(
    ("name", "key"), list(zip(NAMES, ["catapult_library", "vitis_part"], strict=True))
)
def test_a_setting_stays_text(name, key, subject, tmp_path):
    text = "a b 'c' \"$d\" [exit 3] $(exit 4) {e \\"
    backend = tool(name, **{key: [text] if name == "catapult" else text})
    assert not run_tool(backend, subject, Directives(), [], tmp_path).failure
    assert text in [word for words in commands(tmp_path) for word in words]


def test_a_setting_stays_text_on_bambus_command_line(whole, tmp_path):
    text = "a b 'c' \"$d\" $(exit 4) \\"
    write_project(
        tool("bambu", bambu_device=text), whole, Directives(), [], False, tmp_path / "project"
    )
    assert f"--device-name={text}" in shlex.split(
        (tmp_path / "project/run.sh").read_text(), comments=True
    )


def test_bambu_leaves_the_comparison_of_ports_to_our_test_bench(whole, tmp_path):
    """Its own does not compile for a port of the type a3d::Ieee<double>."""
    write_project(tool("bambu"), whole, Directives(), recorded_calls(whole), True, tmp_path)
    words = shlex.split((tmp_path / "run.sh").read_text(), comments=True)
    assert {"--generate-tb=testbench.cpp", "-DCUSTOM_VERIFICATION"} <= set(words)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bambu"), reason="Bambu is not on the path")
def test_the_real_bambu_simulates_the_recorded_calls(whole, tmp_path):
    report = run_tool(tool("bambu"), whole, Directives(), recorded_calls(whole), tmp_path)
    assert (report.failure, report.cosim) == ("", "passed")
    assert report.cycles >= 16


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("fault", "error", "words"),
    [
        ("licence", Disrupted, "could not get a licence: Error: mgls_errno = 515"),
        ("simulator licence", Disrupted, "could not get a licence"),
        ("killed", Disrupted, "was killed"),
        ("launcher", Disrupted, "was killed"),
        ("silent", Disrupted, "neither a result nor an error"),
        ("crash", Unfinished, "crashed"),
        ("slow", Unfinished, "did not end within hls.seconds=0.2"),
    ],
)
def test_trouble_with_the_tool_is_no_verdict_on_the_design(
    name, fault, error, words, whole, tmp_path, monkeypatch
):
    monkeypatch.setenv("STANDIN_FAULT", fault)
    backend = tool(name, seconds=0.2 if fault == "slow" else 60)
    with pytest.raises(error, match=words):
        run_tool(backend, replace(whole, paths=ToolPaths()), Directives(), ["000001"], tmp_path)
    assert not (tmp_path / "report.json").exists()


@pytest.mark.parametrize("name", NAMES)
def test_a_mismatch_is_a_failed_simulation(name, subject, tmp_path, monkeypatch):
    monkeypatch.setenv("STANDIN_FAULT", "mismatch")
    report = run_tool(tool(name), subject, Directives(), recorded_calls(subject), tmp_path)
    assert (report.cosim, bool(report.failure)) == ("failed", True)


def test_a_missing_tool_or_licence_is_found_before_any_job(tmp_path, monkeypatch):
    def require(name, **more):
        backend_named(name, **more).require()

    for name in ("builtin", *NAMES):
        require(name)
    assert len({backend_named(name).identity() for name in ("builtin", *NAMES)}) == 3
    with pytest.raises(A3dError, match="counts cycles only in simulation"):
        require("bambu", cosimulate=False)
    (tmp_path / "notes").touch()
    with pytest.raises(A3dError, match="notes is not a program"):
        require("vitis", executable=tmp_path / "notes")
    monkeypatch.setenv("STANDIN_FAULT", "licence")
    with pytest.raises(A3dError, match=r"Catapult could not get a licence.*\n.*LM_LICENSE_FILE"):
        require("catapult")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(A3dError, match="needs Vitis HLS, and `vitis-run` is not on the path"):
        require("vitis")


@pytest.mark.parametrize("limit", [1, 4, 100])
@pytest.mark.parametrize("name", [*NAMES, "bambu"])
def test_a_proposed_space_has_no_two_points_that_the_tool_cannot_tell_apart(name, limit, subject):
    found = Options(
        [1, 2],
        [
            DirectivePlan({}, {}, ["LOOP_TAPS"], ii=1),
            DirectivePlan({"LOOP_TAPS": 2}, {"next": 2}, ["LOOP_TAPS"]),
        ],
        1,
    )
    points = expand(propose("whole", options_for(tool(name), found), limit), subject.analysis, 16)
    assert min(limit, 30) <= len(points) <= limit
    assert len({verdict(tool(name), subject, point).identity for point in points}) == len(points)


def test_settings_that_a_tool_lacks_are_merged_and_named(subject):
    backend, asked = tool("bambu"), Directives(pipeline={"LOOP_I": 2}, interleave={"next": 4})
    assert verdict(backend, subject, Point(directives=asked)) == verdict(
        backend, subject, Point(directives=Directives())
    )
    assert (
        unapplied(backend, asked, backend.applied(subject, asked))
        == "Bambu was not given ii:LOOP_I=2 banks:next=4"
    )
    backend, asked = tool("vitis"), Directives(pack={"next": 4})
    assert unapplied(backend, asked, backend.applied(subject, asked)).endswith(
        "given pack:next=4, but banks:next=4"
    )
