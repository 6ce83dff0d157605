"""`a3d cover`, with a scripted model and the real Verilator, slang and Yosys."""

import shutil
from pathlib import Path

import pytest
from agents.model import SUBMIT, call, last_answer, scripted

from a3d.assistants.cover import closure
from a3d.assistants.cover.result import CoverResult
from a3d.assistants.cover.rules import check_testbench
from a3d.cli.main import main
from a3d.support.errors import CheckFailed
from a3d.verification.coverage.model import PROVED

LOCK = Path(__file__).parent / "lock"
SHALLOW = (LOCK / "bench.sv").read_text()
REST = "hold(6, 1, 0); hold(3, 1, 0); hold(9, 199, 1); hold(9, 1, 2); hold(9, 60, 2); rst = 1; hold(0, 2, 0);"
THOROUGH = SHALLOW.replace("// MORE", REST)


def cover(out, *words, status=0, folder=LOCK):
    assert (
        main(
            [
                "cover",
                str(folder / "spec.md"),
                str(folder / "lock.sv"),
                f"--out={out}",
                "--seeds=1",
                *words,
            ]
        )
        == status
    )
    return CoverResult.load(out / "result.json")


def run(name, source):
    return [call("run_testbench", name=name, source=source)]


def test_the_agent_iterates_to_the_target_and_a_rerun_needs_no_key(model, tmp_path, monkeypatch):
    broken = THOROUGH.replace("hold(6, 1, 0)", "hold(6, 1, 0")
    mend = [call("fix_testbench", name="deep", old="hold(6, 1, 0", new="hold(6, 1, 0)")]
    model.answer = scripted(
        coverage_closer=[run("short", SHALLOW), run("deep", broken), mend, [SUBMIT]]
    )
    result = cover(out := tmp_path / "my results", "--faults=30")
    assert (result.ending, [each.passed for each in result.runs]) == ("target", [True, False, True])
    assert "lock.sv:23: 2'd2: state <= 2'd2;" in last_answer(model.requests[1])
    assert "default:" not in last_answer(model.requests[1])
    proved = {
        (hole.line, hole.what, hole.cause) for hole in result.coverage.holes if hole.basis == PROVED
    }
    assert {
        (24, "case", "defensive"),
        (11, "padded[5:4]", "tied off"),
        (37, "cond_then", "tied off"),
    } <= proved
    assert result.coverage.tallies["line"].raw < result.coverage.tallies["line"].of_reachable == 1
    assert 0.6 < result.coverage.mutation.score < 1
    assert "HOLE line case: defensive" in (out / "annotated/lock.sv").read_text()
    assert (out / "tests/deep.sv").read_text() == THOROUGH
    assert sum(result.llm.categories.values()) == result.llm.input_tokens + result.llm.output_tokens

    saved = tmp_path / "as $saved"
    saved.mkdir()
    for name in ("spec.md", "lock.sv"):
        (saved / name).write_text((LOCK / name).read_text(), encoding="utf-8-sig", newline="\r\n")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    again = cover(out, "--faults=0", folder=saved)
    assert result.coverage.tallies["toggle"].total == 2 * (
        1 + 1 + 4 + 1 + 2 + 8 + 1 + 6 + 1 + 4 + 1
    )
    assert (again.llm.reused_calls, again.coverage.holes) == (4, result.coverage.holes)


@pytest.mark.ci
def test_an_opinion_changes_no_figure_and_a_plateau_ends_the_work(model, tmp_path):
    opinion = call(
        "classify",
        file="lock.sv",
        first_line=23,
        last_line=24,
        cause="tied off",
        reason="It cannot open.",
    )
    model.answer = scripted(
        coverage_closer=[*(run(name, SHALLOW) for name in "abc"), [opinion, SUBMIT]]
    )
    result = cover(tmp_path, "--plateau=1", "--faults=0", status=1)
    assert (result.ending, result.reached, len(result.runs)) == ("plateau", False, 2)
    holes = {hole.line: hole for hole in result.coverage.holes if hole.kind == "line"}
    assert (holes[23].basis, holes[24].basis) == ("a model's opinion", PROVED)
    assert result.coverage.tallies["line"].unreachable == 1


def test_the_agent_and_the_user_are_told_when_the_proofs_cannot_run(
    model, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(closure, "_PROOF_SECONDS", 0.001)
    model.answer = scripted(coverage_closer=[run("short", SHALLOW), [SUBMIT]])
    result = cover(tmp_path, "--faults=0", status=1)
    assert result.proofs_failed
    printed = capsys.readouterr()
    for told in (last_answer(model.requests[1]), printed.err, printed.out):
        assert "The proofs failed: Yosys was stopped at its limit" in told
        assert "still count against the target" in told


def test_debugging_code_that_needs_its_authors_testbench_is_left_out(model, tmp_path, capsys):
    folder = shutil.copytree(LOCK, tmp_path / "debugged")
    debug = "/* synthesis translate_off */\nwire spy = test.x;\n/* synthesis translate_on */\n"
    text = (LOCK / "lock.sv").read_text()
    (folder / "lock.sv").write_text(text.replace("endmodule", debug + "endmodule", 1))
    model.answer = scripted(coverage_closer=[[SUBMIT]])
    result = cover(tmp_path / "out", status=1, folder=folder)
    assert "without the code between `translate_off`" in capsys.readouterr().out
    last = max(result.coverage.holes, key=lambda hole: hole.line)
    assert (folder / "lock.sv").read_text().split("\n")[last.line - 1].strip() == last.source


@pytest.mark.slow
def test_a_failing_testbench_covers_nothing_and_can_show_a_fault_of_the_design(
    model, tmp_path, capsys
):
    folder = shutil.copytree(LOCK, tmp_path / "early")
    (folder / "lock.sv").write_text((LOCK / "lock.sv").read_text().replace("8'd199", "8'd198"))
    blame = call("suspect_rtl", name="deep", reason="It opens after 199 cycles.")
    endless = run("endless", SHALLOW.replace("$finish;", ""))
    model.answer = scripted(coverage_closer=[run("deep", THOROUGH), endless, [blame, SUBMIT]])
    result = cover(tmp_path / "out", "--runs=2", status=1, folder=folder)
    assert "no $finish after" in last_answer(model.requests[2])
    assert (result.ending, result.coverage.tallies["toggle"].hit, result.coverage.mutation) == (
        "budget",
        0,
        None,
    )
    assert "state is 2, not 1" in result.suspicions[0].failure
    assert "failing/deep.sv: It opens after 199 cycles." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("// MORE", "force state = 3;", "may not use force"),
        ("// MORE", "dut.held = 198;", "nowhere else"),
        ("// MORE", "\\dut .held = 198;", "nowhere else"),
        ("// MORE", '$c("exit(0);");', r"may not use \$c"),
        ("// MORE", "`ifdef SYSTEMVERILOG\n`endif", "may not use `ifdef"),
        ("lock dut", "lock #(1) dut", "default parameters"),
        ("lock dut (.*);", "lock dut (.*), twin ();", "the one instance"),
        ("$fatal", "$display", "must check the outputs"),
    ],
)
def test_a_testbench_stays_outside_the_design(old, new, complaint):
    check_testbench(SHALLOW.replace("// MORE", '$display("force dut `x"); // `include'), "lock")
    with pytest.raises(CheckFailed, match=complaint):
        check_testbench(SHALLOW.replace(old, new), "lock")


@pytest.mark.parametrize(
    ("rtl", "words", "complaint"),
    [
        (None, [], "there is no RTL file"),
        ("", [], "the RTL has no module"),
        ("module a; endmodule module b; endmodule", [], "with --top: a, b"),
        ("module adder; endmodule", ["--top=addr"], "did you mean `adder`"),
        ("module a(output y);\nassign y = absent;\nendmodule", [], "my_design.sv:2"),
    ],
)
def test_bad_rtl_is_refused_before_any_request(model, tmp_path, capsys, rtl, words, complaint):
    if rtl is not None:
        (tmp_path / "my design.sv").write_text(rtl)
    assert (
        main(
            [
                "cover",
                str(LOCK / "spec.md"),
                str(tmp_path / "my design.sv"),
                f"--out={tmp_path}/o",
                *words,
            ]
        )
        == 1
    )
    assert complaint in capsys.readouterr().err
    assert not model.requests
    assert not (tmp_path / "o").exists()
