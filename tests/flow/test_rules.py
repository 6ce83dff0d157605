"""The rules as Snakemake sees them: their real files, and the graph that these make."""

import csv
import re
import shutil
from pathlib import Path

import pytest
import yaml
from flow.driver import ROOT, command, rules_run

from a3d.flow.fingerprints import _closure
from a3d.flow.stages import STAGES

PRODUCTS = {
    "profile": "profile/profile.json",
    "deps": "deps/deps.json",
    "snapshot": "snapshot/snapshot.json",
    "harness": "harness/kernel.cpp",
    "prepare": "prepare/kernel.cpp",
    "numerics": "numerics/formats.json",
    "baseline": "baseline/scramble_kernel_top.v",
    "dse_spec": "dse_spec/space.yaml",
    "dse_point": "dse_point/*/scramble_kernel_top.v",
    "pareto": "pareto/front.json",
    "report": "report.html",
}


def snakemake(flow, *words, settings=()):
    config = ["--config", f"workloads=['{flow.workload}']", *settings]
    return command("snakemake", "--snakefile", ROOT / "Snakefile", *words, *config, cwd=flow.home)


def test_the_summary_lists_each_stages_products(flow):
    rows = list(csv.DictReader(snakemake(flow, "--summary").stdout.splitlines(), delimiter="\t"))
    for rule, pattern in PRODUCTS.items():
        file = min(flow.folder.rglob(pattern)).relative_to(flow.folder.parent)
        assert [row["rule"] for row in rows if row["output_file"] == str(file)] == [rule]
    assert {row["plan"] for row in rows} == {"no update"}
    assert all((flow.folder.parent / row["output_file"]).stat().st_size for row in rows)


def test_the_rule_graph_has_every_stage_before_anything_has_run(fresh):
    settings = ["refmodel={enabled: true}", "coverage={enabled: true}", "target=ulx3s"]
    dot = snakemake(fresh, "--rulegraph", settings=settings).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(names[first], names[second]) for first, second in re.findall(r"(\d+) -> (\d+)", dot)}
    assert set(STAGES) <= set(names.values())
    assert {("prepare", "numerics"), ("dse_point", "cosimulation"), ("pareto", "coverage")} <= edges


@pytest.mark.parametrize(
    ("rule", "pattern", "until"),
    [
        ("report", PRODUCTS["report"], "report"),
        ("pareto", PRODUCTS["pareto"], "report"),
        ("snapshot", "snapshot/*.snap", "snapshot"),
        *(
            pytest.param(rule, PRODUCTS[rule], until, marks=pytest.mark.ci)
            for rule, until in [
                ("profile", "profile"),
                ("prepare", "report"),
                ("numerics", "numerics"),
                ("baseline", "synthesis"),
                ("dse_point", "dse_point"),
            ]
        ),
    ],
)
def test_deleting_a_product_reruns_its_rule_and_nothing_before_it(flow, rule, pattern, until):
    product = min(flow.folder.rglob(pattern))
    product.unlink()
    jobs = rules_run(flow.run("--until", until))
    assert jobs[0] == rule
    assert jobs.count(rule) == 1
    assert product.stat().st_size
    assert rules_run(flow.run("--until", until)) == []


def test_a_changed_setting_is_seen_without_snakemakes_records(flow):
    shutil.rmtree(flow.folder.parent / ".snakemake")
    assert rules_run(flow.run()) == []
    jobs = rules_run(flow.run("--until", "numerics", "--set", "numerics.error_margin=99"))
    assert jobs == ["numerics", "report"]


def test_file_times_decide_nothing(flow):
    for file in sorted(flow.folder.rglob("*"), key=lambda file: -file.stat().st_mtime):
        file.touch()
    assert rules_run(flow.run()) == []


@pytest.mark.ci
def test_a_failed_job_gets_no_old_product_back_that_an_edit_could_be_lost_in(flow):
    (flow.home / "space.yaml").write_text(
        "dimensions: [{id: a, type: UNROLL, target_hls_path: NONE, values: [2]}]"
    )
    flow.run("--set", "dse.space=space.yaml", status=1)
    assert not list(flow.folder.rglob("dse_spec/space.yaml"))


@pytest.mark.ci
def test_a_report_drops_later_stages_that_an_edit_has_outdated(flow):
    flow.run("--until", "prepare")
    assert flow.kernel["pareto"]
    copy = Path(command("a3d", "edit", flow.workload, cwd=flow.home).stdout.strip())
    copy.write_text(copy.read_text() + "// Mine.\n")
    assert rules_run(flow.run("--until", "prepare")) == ["report"]
    assert flow.kernel["pareto"] == []


def test_offload_refuses_after_a_change_to_the_workloads_own_settings(flow):
    file = flow.workload / "workload.yaml"
    keys = yaml.safe_load(file.read_text())
    keys["settings"] = keys.get("settings", {}) | {"application.flags": "-O1"}
    file.write_text(yaml.safe_dump(keys))
    done = command("a3d", "offload", flow.workload, "--with", "rtl", cwd=flow.home, status=1)
    assert "`settings` of my app, v2 have changed" in done.stderr


def test_a_module_that_is_started_as_a_program_counts_for_its_rule():
    stage = "verification/coverage/accelerator/stage.py"
    assert "verification/coverage/accelerator/sweep.py" in _closure({stage}, with_agents=False)
    assert "hls/passes/licm.py" in _closure({"backends/builtin.py"}, with_agents=False)
