"""A cluster that forgets its jobs before Snakemake has asked about them."""

import pytest
from application.projects import project
from flow.driver import ROOT, command

CLUSTER = ROOT / "tests/flow/cluster/one-node"
pytestmark = pytest.mark.slow


def build_on_a_cluster(folder, min_job_age, first, status=0):
    main = {"main.c": "int main(void) { return 0; }"}
    project(folder / "app", main, build=f"{first} && cc main.c -o app")
    run = ["a3d", "run", "app", "--slurm", "--until", "build", "--cores", 1]
    limited = ["env", f"MIN_JOB_AGE={min_job_age}", CLUSTER, "timeout", 400]
    return command(*limited, *run, cwd=folder, status=status)


@pytest.mark.parametrize(
    ("min_job_age", "seconds"),
    [
        pytest.param(2, 0, id="too short for the plugin to use squeue"),
        pytest.param(15, 180, id="shorter than the time between queries"),
    ],
)
def test_a_forgotten_job_that_succeeded_is_not_repeated(tmp_path, min_job_age, seconds):
    starts = tmp_path / "starts"
    build_on_a_cluster(tmp_path, min_job_age, f"echo started >> {starts} && sleep {seconds}")
    assert list(tmp_path.glob("results/.builds/*/build.json"))
    assert starts.read_text() == "started\n"


def test_a_forgotten_job_that_failed_ends_the_run_with_its_cause(tmp_path):
    done = build_on_a_cluster(tmp_path, 2, "echo no such library && false", status=1)
    assert "no such library" in done.stderr
