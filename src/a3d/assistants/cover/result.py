"""What `a3d cover` leaves: its record, and the source with the holes marked."""

from collections import defaultdict
from typing import Literal

from a3d.agents.spending import Spending
from a3d.support.records import Record, Stored
from a3d.verification.coverage.model import Coverage

Ending = Literal["target", "plateau", "budget", "agent"]
UNPROVED = "Without the proofs, holes that no input can reach still count against the target."


class BenchRun(Record):
    """One call of the composite tool."""

    testbench: str
    passed: bool
    new_points: int


class Suspicion(Record):
    """A failing testbench that the agent blames on the RTL. That is a model's opinion."""

    testbench: str
    failure: str
    reason: str


class CoverResult(Stored):
    """`result.json`."""

    target: float
    reached: bool
    """Whether each kind of coverage reaches the target, without points proved unreachable."""
    ending: Ending
    """Why the work stopped."""
    proofs_failed: bool = False
    """Whether any unreachability proofs could not run. The notes of `coverage` say why."""
    coverage: Coverage
    files: dict[str, str]
    """The path that was given for each file name in `coverage`."""
    runs: list[BenchRun]
    suspicions: list[Suspicion]
    llm: Spending

    def describe(self) -> str:
        """What the command prints."""
        coverage = self.coverage
        why = {
            "plateau": "at a plateau",
            "budget": "at the end of its budget",
            "agent": "by its own choice",
        }
        lines = [f"{coverage.top}, raw: {coverage.describe()}"]
        lines += coverage.describe_reachable()
        lines += coverage.notes
        if self.proofs_failed:
            lines.append(UNPROVED)
        if not self.reached:
            lines.append(
                f"The target of {self.target:.0%} was not reached: the agent stopped {why[self.ending]}."
            )
        lines += [
            f"The agent suspects the RTL, from failing/{s.testbench}.sv: {s.reason}"
            for s in self.suspicions
        ]
        return "\n".join(lines)


def annotate(coverage: Coverage, file: str, text: str) -> str:
    """A file's text with a comment under each line that has holes."""
    notes = defaultdict(list)
    for hole in (hole for hole in coverage.holes if hole.file == file):
        notes[hole.line].append(f"// ^ HOLE {hole.kind} {hole.what}: {hole.cause} ({hole.basis})")
    return "\n".join(
        row for number, line in enumerate(text.split("\n"), 1) for row in (line, *notes[number])
    )
