"""Times a 648-point grid on each workload, then replays the adaptive search and random sampling on its results.

Usage: envs/run python benchmarks/search.py [--out DIR] [--cores N] [WORKLOAD]...
"""

import argparse
import json
import random
import resource
import statistics
import subprocess
import time
from pathlib import Path

from a3d.dse.hypervolume import hypervolume, places, reference
from a3d.dse.manifest import GRID, Grid
from a3d.dse.search import Batch, Verdict, next_batch
from a3d.dse.settings import DseSettings
from a3d.hls.analysis import Analysis
from a3d.workflow.plan import PLAN, Plan
from a3d.workflow.results import Results

BENCH = Path(__file__).parent / "workloads"
SEEDS = range(10)


def write_space(analysis, path):
    """Two goals, six clocks, and for the busiest inner loop three unroll factors, six intervals and three bankings."""
    loop = max((loop for loop in analysis.loops if loop.innermost), key=lambda loop: loop.iterations)
    busiest = [name for name, ii in loop.port_ii.items() if ii == max(loop.port_ii.values())][:3]
    dimensions = [
        ("DESIGN_GOAL", [], ["area", "latency"]),
        ("CLOCK_PERIOD", [], [3, 4, 5, 7, 9, 12]),
        ("UNROLL", [loop.label], ["no", 2, 4]),
        ("PIPELINE_II", [loop.label], ["min", 2, 4, 8, 16, "none"]),
        ("INTERLEAVE", busiest, ["no", 2, 4]),
    ]
    rows = [
        {"id": kind, "type": kind, "target_hls_path": target, "values": values} for kind, target, values in dimensions
    ]
    path.write_text(json.dumps({"dimensions": rows}))


def run_grid(workload, out, cores):
    """The results, with the elapsed and processor seconds from the space to the last estimate."""

    def a3d(*words):
        command = ["a3d", "run", workload, "--out", out, "--cores", str(cores), *words, "--", "--quiet", "all"]
        subprocess.run(command, check=True)
        return time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, folder = a3d("--until", "synthesis"), out / Path(workload).name
    (file,) = folder.glob("kernels/*/baseline/analysis/analysis.json")
    write_space(Analysis.load(file), space := folder / "grid.yaml")
    end = a3d("--until", "dse_point", "--set", f"dse.space={space}", "--set", "dse.search=grid")
    return Results(out, Plan.load(folder / PLAN)), end[0] - start[0], end[1] - start[1]


def compare(results):
    """The grid's counts, and each method's share of its hypervolume. Both methods skip dropped and merged points."""
    slug, settings = results.kernels()[0].slug, DseSettings(search="adaptive")
    grid, (whole,) = Grid.load(results.job("gen_dse", slug).folder / GRID), results.batches(slug)
    run = {name: result.estimate for name, result in results.point_results(slug).items()}
    corner = reference(everything := places(filter(None, run.values())))

    def share(names):
        found = places(filter(None, (run[whole.merged.get(name, name)] for name in names)))
        return hypervolume(found, corner) / hypervolume(everything, corner)

    def screen(name):
        return Verdict(reason=whole.dropped.get(name, ""), identity=whole.merged.get(name, name))

    def adaptive(seed):
        batches: list[Batch] = []
        while not batches or not batches[-1].last:
            seen = {name: run[whole.merged.get(name, name)] for batch in batches for name in batch.launched}
            batches.append(next_batch(grid, batches, seen, screen, settings.model_copy(update={"seed": seed})))
        return [name for batch in batches for name in batch.launched]

    searches = [adaptive(seed) for seed in SEEDS]
    samples = [random.Random(seed).sample(list(run), len(searches[0])) for seed in SEEDS]
    shares = [[share(names) for names in method] for method in (searches, samples)]
    counts = [len(grid.cells), len(whole.dropped), len(whole.merged), len(run), len(everything), len(searches[0])]
    return [*counts, *(f"{statistics.mean(each):.1%} ({min(each):.1%})" for each in shares)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=["lammps-lj", "heat-plate", str(BENCH / "pair_force")])
    parser.add_argument("--out", type=Path, default=Path("results/search"), help="times hold only if it has no points")
    parser.add_argument("--cores", type=int, default=2)
    arguments = parser.parse_args()
    columns = "Workload,Points,Dropped,Merged,Run,Feasible,Budget,Adaptive (worst),Random (worst),Elapsed s,CPU s"
    print("|", columns.replace(",", " | "), "|\n" + "|---" * len(columns.split(",")) + "|")
    for workload in arguments.workloads:
        results, elapsed, processor = run_grid(workload, arguments.out.absolute(), arguments.cores)
        cells = [results.plan.name, *compare(results), round(elapsed), round(processor)]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
