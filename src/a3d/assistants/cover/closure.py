"""Coverage closure: testbenches are added until coverage reaches a target or stops growing.

One tool call writes a testbench, compiles it, simulates it and reports the holes that are left, so
that the agent spends one turn on each.
"""

import re
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from a3d.assistants.cover.design import Rtl
from a3d.assistants.cover.result import UNPROVED, BenchRun, Ending, Suspicion
from a3d.assistants.cover.rules import INSTANCE, MODULE, check_testbench
from a3d.assistants.cover.simulation import CompiledBench, SimulationFailed
from a3d.support import process
from a3d.support.cache import digest
from a3d.support.errors import A3dError, CheckFailed
from a3d.support.records import Stored
from a3d.verification.coverage import faults
from a3d.verification.coverage.holes import Holes
from a3d.verification.coverage.model import Mutation
from a3d.verification.coverage.points import CoverPoint, merged, read_points

_PROOF_SECONDS = 600


class BenchOutcome(Stored):
    """`state/HASH.json`: one testbench on one version of the RTL.

    A rerun simulates nothing twice.
    """

    source: str
    failure: str = ""
    ran: bool = False
    steps: int = 0
    """With the first seed."""
    hits: list[tuple[CoverPoint, bool]] = []


@dataclass(frozen=True)
class CoverageGoal:
    """When to stop, and how hard to look."""

    target: float
    plateau: int
    runs: int
    seeds: int
    faults: int


@dataclass
class CoverageClosure:
    """`state` is the folder of the outcomes."""

    rtl: Rtl
    goal: CoverageGoal
    state: Path
    sandboxed: bool
    outcomes: dict[str, BenchOutcome] = field(default_factory=dict)
    """By name, the last version of each testbench."""
    runs: list[BenchRun] = field(default_factory=list)
    suspicions: dict[str, Suspicion] = field(default_factory=dict)
    proof_failures: list[str] = field(default_factory=list)
    """Why the unreachability proofs could not run, if they could not."""

    def __post_init__(self) -> None:
        self.holes = Holes(self.rtl.verilog, self.rtl.top, _PROOF_SECONDS)
        # A testbench that does nothing is enough to list the points.
        idle = f"module {MODULE}; {self.rtl.top} {INSTANCE} (); initial $finish; endmodule"
        try:
            _, found = self._simulate(idle, seeds=1)
        except CheckFailed as error:
            raise A3dError(f"the RTL does not compile and start:\n{error}") from None
        self._points = dict.fromkeys(found, False)

    @property
    def passed(self) -> dict[str, BenchOutcome]:
        """The testbenches that count."""
        return {name: outcome for name, outcome in self.outcomes.items() if not outcome.failure}

    @property
    def hits(self) -> dict[CoverPoint, bool]:
        """What they cover together."""
        return merged([self._points, *(dict(outcome.hits) for outcome in self.passed.values())])

    @property
    def ending(self) -> Ending | None:
        """Why no more testbenches are run, if that is so."""
        gains = [run.new_points for run in self.runs if run.passed]
        if gains:
            tallies = self.holes.record(self.hits).tallies.values()
            if all(tally.of_reachable >= self.goal.target for tally in tallies):
                return "target"
        if len(gains) >= self.goal.plateau and max(gains[-self.goal.plateau :]) <= 0:
            return "plateau"
        return "budget" if len(self.runs) >= self.goal.runs else None

    def prove(self, again: bool = False) -> None:
        """Try to prove the holes unreachable.

        The user hears of a failure at once, since the target may now be out of the agent's reach.
        """
        known = len(self.holes.notes)
        self.holes.prove(self.hits, again)
        for failure in self.holes.notes[known:]:
            self.proof_failures.append(failure)
            print(f"warning: {failure}\n  {UNPROVED}", file=sys.stderr)

    def report(self) -> str:
        """The coverage for the agent."""
        text = self.holes.annotated(self.hits)
        if self.proof_failures:
            advice = "Spend no runs on those that the RTL shows to be unreachable: classify them."
            text = "\n".join([text, *self.proof_failures, f"{UNPROVED} {advice}"])
        if ending := self.ending:
            text += f"\nStop here ({ending}): classify the holes that are left, and submit."
        return text

    def run_testbench(self, name: str, source: str) -> str:
        """Write a testbench, compile it, simulate it with each seed, and merge its coverage if it passes."""
        if not re.fullmatch(r"[a-z]\w{0,39}", name, re.ASCII):
            raise A3dError("a name is a small letter and up to 39 letters, digits and underscores")
        if self.ending:
            raise A3dError(
                f"No more testbenches are run ({self.ending}). Classify what is left, and submit."
            )
        if name in self.passed or name in self.suspicions:
            raise A3dError(f"{name} is kept as it is. Give the new testbench another name.")
        before = sum(self.hits.values())
        self.outcomes[name] = outcome = self._outcome(source)
        run = BenchRun(testbench=name, passed=not outcome.failure, new_points=0)
        self.runs.append(run)
        if outcome.failure:
            raise CheckFailed(
                f"{name} {'fails' if outcome.ran else 'is refused'}, and adds nothing:\n{outcome.failure}"
            )
        run.new_points = sum(self.hits.values()) - before
        self.prove()
        return f"{name} passes, and adds {run.new_points} points.\n{self.report()}"

    def fix_testbench(self, name: str, old: str, new: str) -> str:
        """Replace the one occurrence of `old` in a testbench that failed, and run it again."""
        if name not in self.outcomes or self.outcomes[name].source.count(old) != 1:
            raise A3dError(f"`old` must occur exactly once in a testbench called {name}")
        return self.run_testbench(name, self.outcomes[name].source.replace(old, new))

    def suspect_rtl(self, name: str, reason: str) -> str:
        """Report that a testbench fails because the RTL breaks its specification. Quote the rule that is broken."""
        if name not in self.outcomes or name in self.passed or not self.outcomes[name].ran:
            raise A3dError(f"no testbench called {name} has failed in simulation")
        self.suspicions[name] = Suspicion(
            testbench=name, failure=self.outcomes[name].failure, reason=reason
        )
        return "The user will be told. Cover the rest with other testbenches."

    def try_faults(self) -> Mutation:
        """A fault is caught if a testbench then fails its checks, or runs four times as long."""
        with tempfile.TemporaryDirectory() as name:
            rtl = shutil.copytree(self.rtl.verilog.folder, Path(name, "rtl"))
            injected = faults.inject(self.rtl.verilog, self.goal.faults, seed=1, out=rtl)
            caught: set[str] = set()
            for number, outcome in enumerate(self.passed.values()):
                if left := [switch for switch in injected.switches if switch not in caught]:
                    folder, limit = Path(name, str(number)), 4 * outcome.steps + 1000
                    built = CompiledBench.build(
                        outcome.source, rtl, injected.files, folder, self.sandboxed, counting=False
                    )
                    built.run(1)
                    caught |= {switch for switch in left if _fails(built, limit, switch)}
        return injected.result(caught)

    def _outcome(self, source: str) -> BenchOutcome:
        files = [self.rtl.verilog.folder / name for name in self.rtl.origins]
        key = digest(
            [
                source,
                self.rtl.top,
                str(self.goal.seeds),
                process.version("verilator"),
                *self.rtl.origins,
                *files,
            ]
        )
        file = self.state / f"{key}.json"
        if file.exists():
            return BenchOutcome.load(file)
        outcome = BenchOutcome(source=source)
        try:
            check_testbench(source, self.rtl.top)
            outcome.steps, hits = self._simulate(source, self.goal.seeds)
            outcome.ran, outcome.hits = True, sorted(hits.items())
        except CheckFailed as error:
            outcome.failure, outcome.ran = str(error), isinstance(error, SimulationFailed)
        self.state.mkdir(exist_ok=True)
        outcome.save(file)
        return outcome

    def _simulate(self, source: str, seeds: int) -> tuple[int, dict[CoverPoint, bool]]:
        verilog, steps, hits = self.rtl.verilog, [], []
        with tempfile.TemporaryDirectory() as name:
            built = CompiledBench.build(
                source,
                verilog.folder,
                list(verilog.texts),
                Path(name),
                self.sandboxed,
                counting=True,
            )
            counters = Path(name, "counters")
            for seed in range(1, seeds + 1):
                steps.append(built.run(seed, counters))
                hits.append(read_points(counters, self.rtl.origins, f"{MODULE}.{INSTANCE}"))
        return steps[0], merged(hits)


def _fails(simulation: CompiledBench, most_steps: int, switch: str) -> bool:
    try:
        simulation.run(1, None, most_steps, switch)
    except SimulationFailed:
        return True
    return False
