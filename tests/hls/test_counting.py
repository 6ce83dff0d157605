"""Which calls' branch counts guide the optimisations."""

import numpy as np
from hls.bench import Bench, interface_of

from a3d.dse.propose import survey
from a3d.dse.settings import DseSettings

SOURCE = """#include "a3d_kernel.h"
extern "C" void kernel(const int &forward, const int &n, const int a[400], int b[400]) {
  if (forward) {
    UP: for (int i = 0; i < n; i++) b[i] = 3 * a[i] + i;
  } else {
    DOWN: for (int i = 0; i < n; i++) b[i] = 5 * a[399 - i] - i;
  }
}
"""


def iterations(tmp_path, calls):
    arrays = {"a": np.arange(400, dtype=np.int32), "b": np.zeros(400, np.int32)}
    images = [
        {"forward": np.int32([forward]), "n": np.int32([n]), **arrays} for forward, n in calls
    ]
    analysis = Bench(tmp_path, SOURCE, interface_of(images[0]), images).analyse()
    return {loop.label: loop.iterations for loop in analysis.loops}


def test_calls_that_alternate_have_both_paths_pipelined(tmp_path, technology):
    counts = iterations(tmp_path, [(1, 400), (0, 300), (1, 400), (0, 300)])
    assert round(counts["UP"] / counts["DOWN"], 1) == 1.3
    assert 350 < sum(counts.values()) < 450
    options = survey(tmp_path / "analysis", technology, DseSettings(max_area=1))
    assert sorted(options.plans[0].pipeline) == ["DOWN", "UP"]


def test_a_path_with_little_work_leaves_the_largest_calls_counts(tmp_path):
    assert iterations(tmp_path, [(1, 400), (0, 10), (1, 200)]) == {"UP": 400, "DOWN": 0}
