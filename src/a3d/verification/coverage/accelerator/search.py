"""The fuzzer's corpus: the calls that added to the coverage of the C++ or the Verilog."""

from dataclasses import dataclass, field, replace

from a3d.support.errors import CheckFailed
from a3d.verification.coverage.accelerator.calls import GeneratedCall
from a3d.verification.coverage.accelerator.comparison import CallComparer
from a3d.verification.coverage.accelerator.reference import Observed

_LEAST_WORK = 100_000


class Disagreement(CheckFailed):
    """The Verilog is wrong on a call."""

    def __init__(self, call: GeneratedCall, wrong: str) -> None:
        super().__init__(wrong)
        self.call = call


@dataclass(frozen=True)
class Test:
    """A call that is kept."""

    call: GeneratedCall
    seen: Observed
    cycles: int


@dataclass
class CallSearch:
    """All that has been tried on one design."""

    comparison: CallComparer
    tests: list[Test] = field(default_factory=list)
    simulated: int = 0
    cycles: int = 0
    _features: set[int] = field(default_factory=set)
    _work: int = 0

    def start(self) -> None:
        """Run the recorded calls. A later call may take a few times the work of the largest."""
        comparison = self.comparison
        for name in comparison.recorded:
            if seen := comparison.observe(GeneratedCall(name)):
                self.attempt(GeneratedCall(name), seen, keep=True)
        if not self.tests:
            raise CheckFailed(
                "no recorded call has a defined result: each reads or writes outside its arrays"
            )
        comparison.slowest = max(test.cycles / test.seen.work for test in self.tests)
        comparison.most_work = max(_LEAST_WORK, 12 * max(test.seen.work for test in self.tests))

    def attempt(self, call: GeneratedCall, seen: Observed, keep: bool = False) -> Test | None:
        """Simulate the call that was last observed, if it is defined, or raise `Disagreement`."""
        if call.changes and not self.comparison.is_defined(call, seen):
            return None
        before = self.comparison.rig.novelties
        ran, wrong = self.comparison.simulate(call, seen)
        if wrong:
            raise Disagreement(call, wrong)
        self.simulated += 1
        self.cycles += ran.cycles
        self._work += seen.work
        if ran.status and not seen.status:  # Only a parallel design can refuse what the C++ takes.
            seen = replace(seen, status=ran.status)
        test = Test(call, seen, ran.cycles)
        if keep or self.comparison.rig.novelties > before or self.is_new(seen):
            self.tests.append(test)
            self._features |= seen.features
        return test

    def is_new(self, seen: Observed) -> bool:
        """Whether a call does something in the C++ that no kept one does."""
        return not seen.features <= self._features

    def work_in(self, cycles: float) -> int:
        """About how much of the C++'s work the Verilog does in that time."""
        return int(cycles * self._work / max(self.cycles, 1))


@dataclass
class Budget:
    """What one seed's search may still spend."""

    search: CallSearch
    calls: int
    last_cycle: int

    @property
    def cycles(self) -> int:
        """Those that are left."""
        return self.last_cycle - self.search.cycles

    @property
    def is_spent(self) -> bool:
        """Whether the search must end."""
        return self.calls <= 0 or self.cycles <= 0

    def observe(self, call: GeneratedCall, most_work: int) -> Observed | None:
        """Run a new call on the C++, if any may be."""
        if self.is_spent:
            return None
        self.calls -= 1
        return self.search.comparison.observe(call, most_work=most_work)
