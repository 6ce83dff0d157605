"""Whole applications on a simulated card, against their best build on one core.

    envs/run python benchmarks/speed.py WORKLOADS OUT [NAME]... [--seed N] [--set KEY=VALUE]...

WORKLOADS is a folder of workloads with a target, each of which takes `./app SEED big`. The flow
runs in OUT, where finished work is kept, so only a first run shows its whole time.
"""

import argparse
import functools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from a3d.application.settings import ApplicationSettings
from a3d.application.speed import stopwatch
from a3d.application.speed.plain_build import installed_compilers, plain_build
from a3d.application.workload import Located, locate
from a3d.support import process

BYTES_IN, BYTES_OUT, LAUNCH, TRANSFER = 9e9, 12e9, 50e-6, 10e-6
LEAST_TOLERANCE = 1e-9
"""The native program may fuse products and sums."""
HEADINGS = (
    "Workload", "Flow, s", "Native, ms", "Host, ms", "Card, ms", "Link, ms", "Fallbacks",
    "Speed-up", "Predicted", "Error", "Output",
)  # fmt: skip


@dataclass(frozen=True)
class Measured:
    """One workload's figures, with times in seconds."""

    name: str
    flow: float
    native: float
    stats: dict[str, float]
    predicted: float | None
    is_right: bool

    @property
    def parts(self) -> tuple[float, float, float]:
        """The time of the host, the card and the link."""
        stats = self.stats
        link = stats["bytes_to_device"] / BYTES_IN + stats["bytes_from_device"] / BYTES_OUT
        link += stats["launches"] * LAUNCH + stats["transfers"] * TRANSFER
        return stats["host_seconds"], stats["cycles"] / stats["clock_mhz"] / 1e6, link

    @property
    def speedup(self) -> float:
        """Over the native program."""
        return self.native / sum(self.parts)

    def cells(self) -> list[str]:
        """Its row of the table."""
        times = [f"{1e3 * seconds:.2f}" for seconds in (self.native, *self.parts)]
        prediction = ["none", ""]
        if self.predicted:
            prediction = [f"{self.predicted:.2f}", f"{self.predicted / self.speedup - 1:+.0%}"]
        outcome = [str(self.stats["fallbacks"]), f"{self.speedup:.2f}", *prediction]
        return [
            self.name,
            f"{self.flow:.0f}",
            *times,
            *outcome,
            "right" if self.is_right else "WRONG",
        ]


def run_native(located: Located, command: str, scratch: Path) -> tuple[float, str]:
    """The processor time and the output of the fastest compiler's program."""
    results = []
    for compiler in installed_compilers():
        tree = plain_build(located, ApplicationSettings(), compiler, scratch / compiler.name)
        run = functools.partial(process.run, ["bash", "-c", command], cwd=tree)
        runs = list(stopwatch.repeat(run, seconds=8, most=200))
        seconds = min(each.processor_seconds for each in runs)
        results.append((seconds - stopwatch.shell_seconds(), runs[0].stdout))
    return min(results)


def agrees(expected: str, printed: str, tolerance: float) -> bool:
    """Words and integers are equal, and a real is judged against the largest of its paragraph."""
    paragraphs = [[part.split() for part in text.split("\n\n")] for text in (expected, printed)]
    if [len(words) for words in paragraphs[0]] != [len(words) for words in paragraphs[1]]:
        return False
    for words, others in zip(*paragraphs, strict=True):
        largest = max((abs(real) for real in map(as_real, words) if real), default=0)
        for word, other in zip(words, others, strict=True):
            real, got = as_real(word), as_real(other)
            is_close = None not in (real, got) and abs(real - got) <= tolerance * largest
            if word != other and not is_close:
                return False
    return True


def as_real(word: str) -> float | None:
    """Its value, unless it is an integer or no number."""
    try:
        return None if word.lstrip("+-").isdigit() else float(word)
    except ValueError:
        return None


def measure(folder: Path, arguments: argparse.Namespace) -> Measured:
    """Take one workload from its source to its report, and then run it on the simulated card."""
    located, command = locate(folder), f"./app {arguments.seed} big"
    where = [str(folder), "--out", str(arguments.out)]
    settings = [f"--set={setting}" for setting in ["llm.mode=off", *arguments.set]]
    start = time.monotonic()
    flow = ["a3d", "run", *where, *settings, "--cores", str(arguments.cores)]
    subprocess.run(flow, check=True, stdout=sys.stderr)
    flow_seconds = time.monotonic() - start
    summary = json.loads((arguments.out / located.name / "summary.json").read_text())

    with tempfile.TemporaryDirectory() as scratch:
        stats = Path(scratch, "stats.json")
        offload = ["a3d", "offload", *where, "--with=system", "--run", command, "--stats", stats]
        runs = []
        for _ in range(arguments.runs):
            printed = subprocess.run(offload, check=True, stdout=subprocess.PIPE, text=True).stdout
            runs.append(json.loads(stats.read_text()))
        native, expected = run_native(located, command, Path(scratch))
    totals = runs[0] | {"host_seconds": statistics.median(run["host_seconds"] for run in runs)}
    tolerance = max(located.workload.tolerance.relative, LEAST_TOLERANCE)
    is_right = agrees(expected, printed, tolerance)
    return Measured(located.name, flow_seconds, native, totals, summary["speedup"], is_right)


def print_row(cells: list[str] | tuple[str, ...]) -> None:
    """A row of a Markdown table."""
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> int:
    """The table goes to standard output. The status is 1 if a workload fails or is wrong."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("workloads", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", help="only these workloads")
    parser.add_argument("--seed", type=int, default=2, help="the flow itself sees only seed 1")
    parser.add_argument("--runs", type=int, default=1, help="simulations, for the median host time")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    found = sorted(file.parent.name for file in arguments.workloads.glob("*/workload.yaml"))
    names = arguments.names or found

    print_row(HEADINGS)
    print("|---" + "|--:" * (len(HEADINGS) - 1) + "|")
    rows = []
    for name in names:
        try:
            rows.append(measure(arguments.workloads / name, arguments))
            print_row(rows[-1].cells())
        except subprocess.CalledProcessError as error:
            print_row([name, f"`a3d {error.cmd[1]}` failed"])
    if rows:
        mean = statistics.geometric_mean(row.speedup for row in rows)
        print(f"\nGeometric mean of {len(rows)}: {mean:.2f}")
    return int(not names or sum(row.is_right for row in rows) < len(names))


if __name__ == "__main__":
    sys.exit(main())
