"""LAMMPS with 32,000 atoms on a simulated card, against its best build on one core.

    envs/run python benchmarks/long_run.py OUT

Simulating all 100 steps would take hours. So two runs are simulated: the set-up alone, and the
first 20 steps, which end with a rebuild of the neighbour list. Every term of the measure is then
the set-up's, plus five times what those steps add.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import HEADINGS, Measured, print_row

from a3d.application.app import Application
from a3d.application.speed.native import time_native
from a3d.application.workload import locate
from a3d.flow.replacements import finished_run

NAME, STEPS, SIMULATED_STEPS = "lammps-lj", 100, 20
UNSCALED = ("clock_mhz", "agree")


def simulate(out: Path, steps: int) -> dict[str, float]:
    """The statistics of so many steps, whose output is compared with the original's."""
    command = f"sed 's/^run.*/run {steps}/' bench/in.lj | build/lmp -log none"
    with tempfile.TemporaryDirectory() as scratch:
        stats = Path(scratch, "stats.json")
        offload = ["a3d", "offload", NAME, "--out", out, "--with=system", "--compare"]
        subprocess.run(
            [*offload, "--run", command, "--stats", stats], check=True, stdout=sys.stderr
        )
        print(f"{steps} steps: {stats.read_text()}", file=sys.stderr)
        return json.loads(stats.read_text())


def native_seconds(out: Path) -> float:
    """The lesser of the profile stage's timing and a new one, since a shared processor's speed varies."""
    located = locate(NAME)
    results = finished_run(located, out)
    build, settings = results.job("build").folder, results.plan.config.application
    app = Application(located, build, settings, has_target=True).in_production()
    earlier = json.loads((out / NAME / "profile/native.json").read_text())["seconds"]
    return min(earlier, time_native(app, results.profile(), out).seconds)


def main() -> int:
    """The table goes to standard output."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--cores", default="2")
    arguments = parser.parse_args()
    out = arguments.out.absolute()

    start = time.monotonic()
    flow = ["a3d", "run", NAME, "--out", out, "--set=target=u250", "--set=llm.mode=off"]
    subprocess.run([*flow, "--cores", arguments.cores], check=True, stdout=sys.stderr)
    flow_seconds = time.monotonic() - start
    predicted = json.loads((out / NAME / "summary.json").read_text())["speedup"]

    set_up, period = simulate(out, 0), simulate(out, SIMULATED_STEPS)
    periods = STEPS // SIMULATED_STEPS
    totals = {
        key: value if key in UNSCALED else set_up[key] + periods * (value - set_up[key])
        for key, value in period.items()
    }
    is_right = bool(set_up["agree"] and period["agree"])
    print_row(HEADINGS)
    print_row(
        Measured(NAME, flow_seconds, native_seconds(out), totals, predicted, is_right).cells()
    )
    return int(not is_right)


if __name__ == "__main__":
    sys.exit(main())
