"""Passing over candidates, as a user sees it."""

import shutil
from pathlib import Path

import pytest
from flow.driver import ROOT, Flow, command, rules_run

from a3d.application.profiling.model import Profile
from a3d.flow.job import JobRecord


@pytest.fixture
def choices(tmp_path):
    return Flow(shutil.copytree(Path(__file__).parent / "choices", tmp_path / "choices"), tmp_path)


def passed_over(flow):
    return {each["name"]: each["stage"] for each in flow.summary["passed_over"]}


FAILING_JOB = """
from a3d.support.errors import Mismatch, Refusal
from a3d.support.process import ToolFailed
from a3d.flow.frame import running

with running():
    raise {error}
"""


@pytest.mark.parametrize(
    ("error", "ending"),
    [
        ("Refusal('main.c', 6, 'inline assembly')", "refused"),
        ("ToolFailed('compiling kernel.cpp failed')", "failed"),
        ("Mismatch('the stand-alone kernel does not reproduce call 0')", "failed"),
        ("KeyError('a fault in a3d')", "failed"),
    ],
)
def test_only_a_refusal_lets_another_candidate_take_over(flow, error, ending):
    profile = Profile.load(file := flow.folder / "profile/profile.json")
    profile.named = False
    profile.save(file)
    job = flow.folder / flow.kernel["folder"] / "harness"
    log = job.with_suffix(".log").relative_to(flow.folder.parent)
    status = 1 if ending == "failed" else 0
    command(
        "python",
        "-c",
        FAILING_JOB.format(error=error),
        log,
        "--",
        cwd=flow.folder.parent,
        status=status,
    )
    assert JobRecord.load(job / "job.json").status == ending


@pytest.mark.ci
def test_refused_candidates_give_way_under_plain_snakemake(choices):
    words = [
        "--snakefile",
        ROOT / "Snakefile",
        "--cores",
        1,
        "--until",
        "harness",
        "--config",
        "workloads=choices",
    ]
    done = command("snakemake", *words, cwd=choices.home)
    assert choices.summary["status"] == "passed"
    assert [kernel["name"] for kernel in choices.summary["kernels"]] == ["plain"]
    assert passed_over(choices) == dict.fromkeys(
        ["assembled", "assembled@11", "logged", "logged@19"], "harness"
    )
    assert "main.c:21: a call to fwrite" in choices.summary["passed_over"][2]["reason"]
    assert "main.c:12: inline assembly" in done.stderr
    assert rules_run(command("snakemake", *words, cwd=choices.home)) == []


@pytest.mark.ci
def test_the_run_fails_if_every_candidate_is_refused(choices):
    file = choices.workload / "workload.yaml"
    file.write_text(file.read_text().replace("./app 100", "./app 0"))
    for _ in range(2):
        assert "inline assembly" in choices.run(status=1).stderr
        assert choices.kernel["name"] == "assembled"
        assert choices.kernel["stages"]["harness"]["status"] == "failed"
        assert passed_over(choices) == dict.fromkeys(
            ["assembled@11", "logged", "logged@19"], "harness"
        )


@pytest.mark.ci
def test_the_nests_of_a_function_that_communicates_run_side_by_side(tmp_path):
    flow = Flow(Path(__file__).parent / "nests", tmp_path)
    flow.run("--until", "prepare")
    assert [kernel["name"] for kernel in flow.summary["kernels"]] == ["advance@17", "advance@24"]
    (whole,) = flow.summary["passed_over"]
    assert (whole["name"], whole["stage"]) == ("advance", "deps")
    assert "main.c:22: communication through MPI_Bcast" in whole["reason"]
    expected = flow.offload("original", "--run", "./app 2")[0]
    assert "stopped at" in expected
    assert flow.offload("prepared", "--run", "./app 2") == (expected, (600, 0))
