"""The rules of a schedule, checked on random kernels by laying several iterations out in time."""

from collections import defaultdict
from itertools import combinations
from unittest import mock

import numpy as np
import pytest
from hls.bench import Bench, interface_of
from hls.programs import Program

from a3d.hls import engine
from a3d.hls.analysis.banks import different_banks
from a3d.hls.directives import Directives
from a3d.hls.operators.catalogue import Catalogue
from a3d.hls.scheduling import list_scheduling
from a3d.hls.scheduling.block_schedule import BlockSchedule, Problem
from a3d.hls.scheduling.schedule import schedule
from a3d.hls.scheduling.tasks import Task
from a3d.hls.scheduling.timing import Timer


def check(block, budget_ns):
    times, ii, reservations = block.times, block.ii, block.reservations
    arrival = {}
    for task in block.graph.tasks:
        timing, start = block.timings[task], times.start[task]
        assert all(times.ready[source] <= start for source, _ in task.sources)
        assert all(
            times.start[o.first] + o.cycles <= start + o.distance * (ii or 0) for o in task.follows
        )
        assert start + timing.latency < block.depth
        chained = [
            arrival[source] + timing.delays[n]
            for source, n in task.sources
            if times.ready[source] == start
        ]
        end = max([timing.least_ns, *chained])
        settled = block.settled.get(reservations.unit.get(task), end)
        assert end <= settled + 1e-9 <= budget_ns
        arrival[task] = timing.output_ns if timing.latency else settled

    users = defaultdict(list)
    for iteration in range(block.depth + 2 if ii else 1):
        for task, unit in reservations.unit.items():
            for cycle in range(unit.variant.interval):
                users[unit, times.start[task] + cycle + iteration * (ii or 0)].append(
                    (task, iteration)
                )
        for task, port in reservations.port.items():
            assert port in (0, 1)
            users[task.node.array, port, times.start[task] + iteration * (ii or 0)].append(
                (task, iteration)
            )
    for together in users.values():
        for (a, first), (b, second) in combinations(together, 2):
            assert a in reservations.port
            assert different_banks(a.node, b.node, second - first)


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 80))]
)
def test_no_dependence_clock_unit_or_port_is_violated(seed, tmp_path, technology):
    program = Program(500 + seed)
    analysis = Bench(tmp_path, program.source, program.interface, program.images()).analyse()
    innermost = {loop.label: "min" for loop in analysis.loops if loop.innermost}
    for _ in range(6):
        pipeline = program.random.choice([innermost, innermost, {}])
        directives = program.directives(analysis).model_copy(update={"pipeline": pipeline})
        catalogue = Catalogue(technology, directives.clock_ns)
        scheduled = schedule(engine.lower(tmp_path / "analysis", directives), directives, catalogue)
        for block in scheduled.blocks.values():
            check(block, catalogue.budget_ns)


def test_an_interval_that_is_too_short_is_given_up_early_despite_many_recurrences(
    tmp_path, technology
):
    sums = [f"s{number}" for number in range(60)]
    source = f"""#include "a3d_kernel.h"
    extern "C" void kernel(const double a[64], double &total) {{
      double {", ".join(f"{name} = a[{number}]" for number, name in enumerate(sums))};
      ALL: for (int i = 0; i < 64; i++) {", ".join(f"{name} += a[i]" for name in sums)};
      total = {" + ".join(sums)};
    }}"""
    image = {"a": np.arange(64.0), "total": np.zeros(1)}
    Bench(tmp_path, source, interface_of(image), [image]).analyse()
    directives = Directives(clock_ns=5, pipeline={"ALL": "min"})
    kernel, catalogue = engine.lower(tmp_path / "analysis", directives), Catalogue(technology, 5)
    (loop,) = (each for each in schedule(kernel, directives, catalogue).blocks.values() if each.ii)
    assert loop.ii > 2

    problem = Problem(loop.graph, 1, loop.timings, units={}, urgent=(), settled={})
    with mock.patch.object(list_scheduling, "BlockSchedule", wraps=BlockSchedule) as rounds:
        assert isinstance(list_scheduling.schedule_block(problem, Timer(kernel, catalogue)), Task)
    assert 1 < rounds.call_count < len(sums) / 4
