import csv
import fcntl
import shutil

import pytest
from flow.driver import ROOT, command, rules_run

from a3d.cli.main import main

STAGES = [
    "deps",
    "snapshot",
    "harness",
    "prepare",
    "numerics",
    "synthesis",
    "dse_spec",
    "dse_point",
    "pareto",
]


def statuses(kernel):
    return {name: stage["status"] for name, stage in kernel["stages"].items()}


def test_a_run_ends_with_a_summary_a_table_and_a_plot(finished):
    assert statuses(finished.kernel) == dict.fromkeys(STAGES, "passed")
    assert finished.summary["llm"] == {"calls": 0, "input_tokens": 0, "output_tokens": 0}
    assert finished.kernel["points"]["enumerated"] == finished.kernel["points"]["run"] == 4
    front = finished.verified_front()
    assert front
    assert all(
        design["cycles"] >= 24 / 4 and design["energy_nj"] > 0 and design["ram_cost"] > 0
        for design in front
    )
    assert front[0]["limit"].startswith("LOOP_I starts an iteration in every cycle")
    rows = csv.DictReader((finished.folder / "pareto.csv").read_text().splitlines())
    assert [(row["id"], int(row["cycles"])) for row in rows] == [
        (each["id"], each["cycles"]) for each in front
    ]
    assert (finished.folder / "pareto.png").stat().st_size > 10_000
    assert sorted(file.name for file in finished.workload.iterdir()) == ["main.c", "workload.yaml"]


def test_a_second_run_does_nothing(finished):
    assert rules_run(finished.run()) == []


def test_a_folder_that_another_run_holds_is_left_alone(flow):
    files = set(flow.folder.rglob("*"))
    with (flow.folder / ".lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        assert "another run is using" in flow.run("--set", "numerics.mode=exact", status=1).stderr
    assert set(flow.folder.rglob("*")) == files


def test_the_users_space_runs_only_its_new_points_and_an_infeasible_one_is_a_result(flow):
    point = next(
        csv.DictReader((flow.folder / flow.kernel["folder"] / "gen_dse/manifest.csv").open())
    )
    settings = "[{id: goal, type: DESIGN_GOAL, values: [latency]}, {id: clock, type: CLOCK_PERIOD, values: [0.1, %s]}]"
    (flow.home / "my space.yaml").write_text("dimensions: " + settings % point["clock_ns"])
    assert rules_run(flow.run("--set", "dse.space=my space.yaml")).count("dse_point") == 1
    rows = list(csv.DictReader((flow.folder / "points.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["infeasible", "pareto"]
    assert "0.1" in rows[0]["reason"]


@pytest.mark.ci
def test_the_adaptive_search_runs_in_batches_and_skips_impossible_points(flow):
    (flow.home / "space.yaml").write_text(
        "dimensions:\n"
        "- {id: clock, type: CLOCK_PERIOD, values: [4, 8]}\n"
        "- {id: unroll, type: UNROLL, target_hls_path: LOOP_I, values: [no, 4]}\n"
        "- {id: ii, type: PIPELINE_II, target_hls_path: LOOP_I, values: [1, 2]}\n"
    )
    settings = ["space=space.yaml", "search=adaptive", "budget=1", "batches=2"]
    done = flow.run("--until", "dse_point", *(f"--set=dse.{setting}" for setting in settings))
    assert rules_run(done).count("search") == 2
    counts = {name: count for name, count in flow.kernel["points"].items() if count}
    assert counts == {"enumerated": 8, "dropped": 2, "run": 6, "feasible": 6}
    dropped = [
        row
        for row in csv.DictReader((flow.folder / "points.csv").open())
        if row["status"] == "dropped"
    ]
    assert all("needs 4 accesses to a bank, which has 2 ports" in row["reason"] for row in dropped)


def test_an_edited_file_is_never_overwritten(flow):
    prepared = flow.folder / flow.kernel["prepared"]
    prepared.write_text(edited := prepared.read_text() + "// A remark.\n")
    done = flow.run("--until", "prepare", "--", "--forcerun", "prepare", status=1)
    assert "kernel.cpp has been edited" in done.stderr
    assert prepared.read_text() == edited


@pytest.mark.ci
def test_a_refused_kernel_does_not_stop_the_others(fresh):
    file, source = fresh.workload / "workload.yaml", fresh.workload / "main.c"
    file.write_text(file.read_text().replace("[scramble]", "[count_bytes, scramble]"))
    source.write_text(
        source.read_text().replace("while (fgetc", "if (fgetc")
    )  # No loop nest can take its place.
    done = fresh.run("--until", "numerics", status=1)
    refused, accepted = fresh.summary["kernels"]
    assert statuses(refused) == {"deps": "failed"}
    assert "main.c:10: " in refused["stages"]["deps"]["message"]
    assert "fopen" in "\n".join(done.stderr.splitlines()[-10:])
    assert statuses(accepted) == dict.fromkeys(STAGES[:5], "passed")
    assert rules_run(fresh.run("--until", "numerics", status=1)) == ["deps", "report"]


def test_plain_snakemake_stops_after_a_stage_and_shares_one_build(fresh):
    first, second = (
        shutil.copytree(fresh.workload, fresh.home / name) for name in ("first", "second")
    )
    words = ["--snakefile", ROOT / "Snakefile", "--cores", 2, "--until", "deps", "--logger-a3d-off"]
    done = command(
        "snakemake", *words, "--config", f"workloads={first},second/workload.yaml", cwd=fresh.home
    )
    assert sorted(rules_run(done)) == [
        "build",
        "deps",
        "deps",
        "profile",
        "profile",
        "report",
        "report",
    ]
    fresh.workload = second
    assert statuses(fresh.kernel) == {"deps": "passed"}


def test_a_failed_build_leaves_a_summary_with_its_cause(fresh):
    (fresh.workload / "main.c").write_text("int main(void) { return absent; }\n")
    fresh.run(status=1)
    assert "undeclared identifier 'absent'" in fresh.summary["stages"]["build"]["message"]
    assert fresh.summary["kernels"] == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run heat-plat", "did you mean `heat-plate`"),
        ("run heat-plate --until prepar", "did you mean `prepare`"),
        ("run heat-plate --until coverage --set coverage.seeds=[]", "coverage.seeds"),
        ("run heat-plate --set llm.mode=always", "llm.mode"),
        ("run heat-plate --out /dev/null/results", "cannot make the output folder"),
        ("offload heat-plate --with rtl", "holds no results for heat-plate"),
        ("offload heat-plate --with prepared --design 1234", "--design goes with --with rtl"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_written(
    words, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(words.split()) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
