"""Programs with constructs that break HLS flows, each taken to Verilog and then run on it with other inputs."""

import subprocess

import pytest
from flow.driver import ROOT, Flow, assert_same_output, at_each_depth

FALLBACKS = {"growing_input": 2, "long_mean": 1}
"""The calls that are built to fail a guard, on seeds other than the recorded one."""
CASES = {file.parent.name: file.parent for file in ROOT.glob("tests/flow/cases/*/workload.yaml")}
IN_CI = CASES.keys() - {"member_scratch", "parse_words", "vector_return", "vector_template"}


@pytest.mark.parametrize(("name", "words"), at_each_depth(CASES, IN_CI))
def test_the_program_prints_the_same_on_its_verilog(name, words, tmp_path):
    case = CASES[name]
    flow = Flow(case, tmp_path)
    flow.run(*words)
    assert flow.kernel["stages"]["synthesis"]["status"] == "passed"

    (source,) = case.glob("main.c*")
    compiler = "clang" if source.suffix == ".c" else "clang++"
    subprocess.run([compiler, "-O1", source, "-lm", "-o", tmp_path / "app"], check=True)
    for seeds, fallbacks_each in [([1], 0), ([2, 3], FALLBACKS.get(case.name, 0))]:
        runs = " && ".join(f"./app {seed}" for seed in seeds)
        printed, (offloaded, fallbacks) = flow.offload("rtl", "--run", runs)
        assert_same_output(
            printed, subprocess.check_output(runs, shell=True, cwd=tmp_path, text=True)
        )
        assert offloaded > 0
        assert fallbacks == fallbacks_each * len(seeds)
