"""Drives the flow as a user does, through its commands."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).parents[2]
_BASELINE = ["--until=synthesis"]
_FRONT = ["--set=dse.points=2", "--set=dse.candidates=1", "--set=dse.rounds=1"]


def at_each_depth(names, in_ci):
    """The parameters `name` and `words`. CI takes some of the names to their first design."""
    return [
        pytest.param(
            name,
            words,
            id=f"{name}-{depth}",
            marks=pytest.mark.ci if words is _BASELINE and name in in_ci else pytest.mark.slow,
        )
        for name in sorted(names)
        for depth, words in (("baseline", _BASELINE), ("front", _FRONT))
    ]


"""How far a suite of programs goes: to the baseline's Verilog in CI, and to a small front beyond."""


def command(*words, cwd, status=0):
    done = subprocess.run(
        [ROOT / "envs/run", *map(str, words)], cwd=cwd, capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done.stderr[-4000:]
    assert "Traceback" not in done.stderr, done.stderr[-4000:]
    return done


def rules_run(done):
    return re.findall(r"^local(?:rule|checkpoint) (?!all:)(\w+):$", done.stderr, re.MULTILINE)


def assert_same_output(actual, expected, tolerance=1e-4):
    """Integers and words must be equal, and each real near, as judged by its own magnitude."""
    for word, wanted in zip(actual.split(), expected.split(), strict=True):
        if re.fullmatch(r"-?\d+\.\d+(e[-+]\d+)?", wanted):
            assert float(word) == pytest.approx(float(wanted), rel=tolerance, abs=0)
        else:
            assert word == wanted


@dataclass
class Flow:
    """A workload, and a working folder whose `results` it fills."""

    workload: Path | str
    home: Path

    @property
    def folder(self):
        return self.home / "results" / Path(self.workload).name

    @property
    def summary(self):
        summary = json.loads((self.folder / "summary.json").read_text())
        jsonschema.validate(summary, json.loads((ROOT / "config/summary.schema.json").read_text()))
        return summary

    @property
    def kernel(self):
        return self.summary["kernels"][0]

    def run(self, *words, status=0):
        return command(
            "a3d",
            "run",
            self.workload,
            "--cores",
            2,
            "--verbose",
            *words,
            cwd=self.home,
            status=status,
        )

    def offload(self, form, *words, status=0):
        """What the application printed, and how many calls were offloaded and fell back."""
        words = ("--with", form, "--stats", "stats.json", *words)
        printed = command(
            "a3d", "offload", self.workload, *words, cwd=self.home, status=status
        ).stdout
        counts = json.loads((self.home / "stats.json").read_text())
        return printed, (counts["offloaded"], counts["fallbacks"])

    def verified_front(self):
        """The first kernel's designs, once it is checked that they are a front and have their files."""
        front = self.kernel["pareto"]
        latencies, areas = (
            [each["cycles"] * each["clock_ns"] for each in front],
            [each["area"] + each["ram_cost"] for each in front],
        )
        assert latencies == sorted(set(latencies))
        assert areas == sorted(set(areas), reverse=True)
        for design in front:
            assert design["cosim"] == "passed"
            assert any(
                f"module {design['top']}" in (self.folder / file).read_text()
                for file in design["verilog"]
            )
        return front
