"""The search for parallel plans does a bounded amount of work."""

import numpy as np
import pytest
from hls.parallel.test_team import technology_of
from system import rig

from a3d.abi.interface import Interface
from a3d.dse import parallel_plans
from a3d.dse.settings import DseSettings
from a3d.hls.plans import DirectivePlan

SOURCE = """#include "a3d_kernel.h"
extern "C" void sweeps(const int a[4000], int b[4000], int c[4000]) {
  SHORT: for (int i = 1; i < 2000; i++) b[i] = a[i - 1] * a[i] + a[i + 1];
  LONG: for (int i = 1; i < 3999; i++) c[i] = a[i - 1] * a[i + 1] - a[i];
}
"""


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    directions = {"a": "in", "b": "inout", "c": "inout"}
    ports = [rig.port(name, "int32", direction, 4000) for name, direction in directions.items()]
    call = dict.fromkeys(directions, np.arange(4000))
    folder = tmp_path_factory.mktemp("kernels") / "sweeps"
    rig.analysed(folder, SOURCE, Interface(top="sweeps", ports=ports), [call], for_card=True)
    return folder / "analysis"


@pytest.mark.parametrize(("budget", "tuned"), [(0, {"LONG"}), (2000, {"LONG", "SHORT"})])
def test_past_the_budget_only_the_busiest_nest_is_tuned(analysis, monkeypatch, budget, tuned):
    monkeypatch.setattr(parallel_plans, "_MOST_LOOPS_SCHEDULED", budget)
    plain = DirectivePlan({}, {}, ["SHORT", "LONG"])
    search = parallel_plans._Search(analysis, plain, technology_of("ulx3s"), DseSettings(), 25)
    search.run()
    assert {label for plan, _ in search.tried.values() for label in plan.unroll} == tuned
