"""The small workloads on the AMD boards: the answer on unseen input, and each package's self-test."""

import pytest
from flow.driver import ROOT, Flow, command

UNSEEN = dict.fromkeys(sorted((ROOT / "benchmarks/workloads").iterdir()), "./app 2")
UNSEEN[ROOT / "workloads/heat-plate"] = "./heat 2"


@pytest.mark.slow
@pytest.mark.parametrize("board", ["u250", "kv260"])
@pytest.mark.parametrize("workload", UNSEEN, ids=lambda folder: folder.name)
def test_the_card_gives_the_applications_answer(workload, board, tmp_path):
    flow = Flow(workload, tmp_path)
    settings = [f"target={board}", "dse.points=4", "dse.candidates=1", "dse.rounds=1"]
    flow.run(*(f"--set={setting}" for setting in settings))
    _, (offloaded, fallbacks) = flow.offload("system", "--compare", "--run", UNSEEN[workload])
    assert offloaded
    assert not fallbacks

    command("a3d", "package", workload, "--to", "package", cwd=tmp_path)
    command("python", ROOT / "tests/system/bus_models/run.py", "package", cwd=tmp_path)
