"""The bundled workloads."""

import re

import numpy as np
import pytest
from flow.driver import ROOT, Flow, assert_same_output, command


@pytest.mark.ci
def test_the_default_workload_gives_a_front_that_runs_the_application(tmp_path):
    command("snakemake", "--snakefile", ROOT / "Snakefile", "--cores", 2, cwd=tmp_path)
    flow = Flow("heat-plate", tmp_path)
    assert flow.kernel["name"] == "Plate::conduct"
    assert len(flow.verified_front()) >= 4
    printed, counts = flow.offload("rtl", "--run", "./heat 2 200")
    assert counts == (200, 0)
    assert_same_output(printed, flow.offload("original", "--run", "./heat 2 200")[0])


def thermodynamics(printed):
    (table,) = re.findall(r"^Step .*?\n(.*?)^Loop time", printed, re.MULTILINE | re.DOTALL)
    return np.loadtxt(table.splitlines())


@pytest.mark.parametrize(
    ("settings", "designs"),
    [
        pytest.param(["dse.points=2", "dse.candidates=1", "dse.rounds=1"], 1, marks=pytest.mark.ci, id="reduced"),
        pytest.param([], 5, marks=pytest.mark.slow, id="full"),
    ],
)
def test_lammps_runs_on_the_verilog_of_its_pair_loop(settings, designs, tmp_path):
    flow = Flow("lammps-lj", tmp_path)
    flow.run(*(f"--set={setting}" for setting in settings))
    assert flow.kernel["name"] == "PairLJCut::compute"
    assert len(flow.verified_front()) >= designs
    steps = "sed 's/^run.*/thermo 1\\nrun 10/' bench/in.lj | build/lmp -var x 0.4 -var y 0.4 -var z 0.4 -log none"
    printed, (offloaded, fallbacks) = flow.offload("rtl", "--run", steps)
    assert offloaded >= 10
    assert offloaded + fallbacks == 11
    expected = thermodynamics(flow.offload("original", "--run", steps)[0])
    assert expected.shape == (11, 6)
    assert np.all(abs(thermodynamics(printed) - expected) <= 1e-4 * abs(expected).max(axis=0))
