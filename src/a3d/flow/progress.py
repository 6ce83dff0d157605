"""A line for each stage of a run, with an estimate for the long ones."""

import re
import shutil
import sys
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from a3d.application.build import PROGRESS
from a3d.flow.plan import BUILDS
from a3d.support import activity
from a3d.system.litex.progress import route_phase

_BUILT = re.compile(rb"\[ *(\d+)(?:%|/(\d+))\]")
_PLAIN_WORDS = {
    "build": "building the application",
    "profile": "profiling",
    "deps": "finding its data",
    "snapshot": "recording calls",
    "harness": "replaying them",
    "prepare": "preparing it for hardware",
    "numerics": "choosing number formats",
    "application_check": "checking the application's results",
    "baseline": "making a first design",
    "synthesis": "simulating it",
    "dse_spec": "listing design choices",
    "dse_point": "estimating designs",
    "cosimulation": "verifying designs",
    "full_synthesis": "verifying designs",
    "refmodel": "writing SystemC models",
    "coverage": "measuring coverage",
    "system": "putting the designs on the card",
    "route": "making the bitstream",
    "retrieval": "indexing",
}
"""Any other rule is shown by its name."""
_BRIEF = ("gen_dse", "search", "candidates", "pareto", "report", "all", "index")
"""Rules that are not worth a line."""
_UNEVEN = ("cosimulation", "full_synthesis", "refmodel", "coverage")
"""Their jobs are few, differ tenfold in length, and are found in rounds. No estimate would hold."""
_QUIET_SECONDS = 30
"""Between lines about one stage, when they are not written over on a terminal."""


@dataclass(frozen=True)
class _RunningJob:
    rule: str
    wildcards: Mapping[str, str]

    @property
    def title(self) -> str:
        words = _PLAIN_WORDS.get(self.rule, self.rule)
        kernel = self.wildcards.get("kernel", "").removesuffix("_kernel")
        return f"{kernel}: {words}" if kernel else words


class Progress:
    """Is told of each job, and is asked to `tick` every so often."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._began = self._last_shown = time.monotonic()
        self._running: dict[int, _RunningJob] = {}
        self._first_started: dict[str, float] = {}
        self._done = Counter[str]()
        self._left = 0

    def started(self, number: int, rule: str, wildcards: Mapping[str, str]) -> None:
        """A job has started. The first of its kind gets a line."""
        if rule in _BRIEF:
            return
        job = self._running[number] = _RunningJob(rule, wildcards)
        if job.title not in self._first_started:
            self._first_started[job.title] = time.monotonic()
            self.say(self._stamped(job.title))

    def ended(self, number: int) -> None:
        """A job has ended, well or not."""
        if job := self._running.pop(number, None):
            self._done[job.title] += 1
            self.clear()

    def counted(self, done: int, total: int) -> None:
        """Snakemake's count of the jobs that it knows of."""
        self._left = max(total - done - 2, 1)  # The next checkpoint and the target take no time.

    def tick(self) -> None:
        """Show what is running."""
        if not self._running:
            return
        kinds = dict.fromkeys(self._describe(job) for job in self._running.values())
        line = self._stamped("; ".join(kinds))
        if sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{line[:width]}\x1b[K", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self._last_shown >= _QUIET_SECONDS:
            self.say(line)

    def clear(self) -> None:
        """Remove the line that is being written over."""
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def say(self, line: str) -> None:
        """Print a line that stays."""
        self.clear()
        print(line, file=sys.stderr, flush=True)
        self._last_shown = time.monotonic()

    def _stamped(self, text: str) -> str:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        return f"[{minutes:2}:{seconds:02}] {text}"

    def _describe(self, job: _RunningJob) -> str:
        if job.rule == "route":
            return f"{job.title}, {route_phase(self._out / job.wildcards['workload'] / 'route')}"
        if job.rule in ("numerics", "dse_spec"):
            kernels = self._out / job.wildcards.get("workload", "") / "kernels"
            step = activity.latest(kernels / job.wildcards.get("kernel", "") / f"{job.rule}.log")
            return f"{job.title}, {step}" if step else job.title
        if job.rule in _UNEVEN:
            done = self._done[job.title]
            return (
                f"{job.title}, {done} {'job' if done == 1 else 'jobs'} done" if done else job.title
            )
        share = self._share_done(job)
        if not 0.02 < share < 1:
            return job.title
        spent = time.monotonic() - self._first_started[job.title]
        seconds = spent * (1 - share) / share
        left = f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"
        return f"{job.title}, {share:.0%}, about {left} left"

    def _share_done(self, job: _RunningJob) -> float:
        if job.rule == "build":
            return _built_share(self._out / BUILDS / job.wildcards.get("key", "") / PROGRESS)
        done = self._done[job.title]
        return done / (done + self._left) if done and "item" in job.wildcards else 0


def _built_share(output: Path) -> float:
    """How far a build is, if it prints that as CMake's and Ninja's do."""
    try:
        with output.open("rb") as file:
            file.seek(max(output.stat().st_size - 8192, 0))
            marks = _BUILT.findall(file.read())
    except FileNotFoundError:
        return 0
    if not marks:
        return 0
    done, total = marks[-1]
    return int(done) / max(int(total or 100), 1)
