"""The search for calls that exercise more of an accelerator.

The C++ is far faster than the Verilog, so it screens each new call. The shorter that is, the likelier it is to be
simulated, and far likelier if it does something new. One that adds to the coverage of either form is kept, and changed
further.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from a3d.coverage.accelerator.calls import Call, Change
from a3d.coverage.accelerator.comparison import Comparison
from a3d.coverage.accelerator.reference import Observed
from a3d.coverage.accelerator.stimuli import Stimuli, full_size
from a3d.errors import CheckFailed

_LEAST_WORK, _WORTH_OF_NOVELTY = 100_000, 30
_THINNINGS = 4
"""A wide change mostly fails a guard, and then no output is compared. So it is often cut down."""


class Disagreement(CheckFailed):
    """The Verilog is wrong on a call."""

    def __init__(self, call: Call, wrong: str) -> None:
        super().__init__(wrong)
        self.call = call


@dataclass(frozen=True)
class Test:
    """A call that is kept."""

    call: Call
    seen: Observed
    cycles: int


@dataclass
class Search:
    """All that has been tried on one design."""

    comparison: Comparison
    tests: list[Test] = field(default_factory=list)
    simulated: int = 0
    cycles: int = 0
    _features: set[int] = field(default_factory=set)
    _work: int = 0

    def start(self) -> None:
        """Run the recorded calls. A later call may take a few times the work of the largest."""
        comparison = self.comparison
        for name in comparison.recorded:
            if seen := comparison.observe(Call(name)):
                self.attempt(Call(name), seen, keep=True)
        if not self.tests:
            raise CheckFailed("no recorded call has a defined result: each reads or writes outside its arrays")
        comparison.slowest = max(test.cycles / test.seen.work for test in self.tests)
        comparison.most_work = max(_LEAST_WORK, 12 * max(test.seen.work for test in self.tests))

    def attempt(self, call: Call, seen: Observed, keep: bool = False) -> Test | None:
        """Simulate the call that was last observed, if it is defined, or raise `Disagreement`."""
        if call.changes and not self.comparison.is_defined(call, seen):
            return None
        before = self.comparison.rig.novelties
        ran, wrong = self.comparison.simulate(call, seen)
        if wrong:
            raise Disagreement(call, wrong)
        self.simulated, self.cycles, self._work = self.simulated + 1, self.cycles + ran.cycles, self._work + seen.work
        test = Test(call, seen, ran.cycles)
        if keep or self.comparison.rig.novelties > before or not seen.features <= self._features:
            self.tests.append(test)
            self._features |= seen.features
        return test

    def explore(self, seed: int, calls: int, cycles: int) -> None:
        """Generate up to `calls` calls, and simulate for about `cycles` at most."""
        comparison, random, end = self.comparison, np.random.default_rng(seed % 2**64), self.cycles + cycles
        stimuli = Stimuli(comparison.reference.ports, random)
        for left in range(calls, 0, -1):
            if self.cycles >= end:
                return
            parent = self._parent(random)
            comparison.load(stimuli.ports, parent.call)
            changes = [*(full_size(stimuli.ports) if left == calls else []), *stimuli.changes(parent.seen)]
            seen = comparison.observe(call := parent.call.changed(changes))
            for _ in range(_THINNINGS if not parent.seen.status and random.random() < 0.5 else 0):
                if (seen and not seen.status) or all(change.indices.size == 1 for change in changes):
                    break
                changes = [stimuli.thinned(change) for change in changes]
                seen = comparison.observe(call := parent.call.changed(changes))
            if seen is None:
                continue
            if seen.status and not parent.seen.status and [each.indices.size for each in changes] == [1]:
                seen = replace(seen, features=seen.features | {_lone_failure(seen, changes[0], random)})
            cost, share = 1 + seen.work * self.cycles / self._work, (end - self.cycles) / left
            if random.random() * cost < share * (1 if seen.features <= self._features else _WORTH_OF_NOVELTY):
                self.attempt(call, seen)

    def _parent(self, random: np.random.Generator) -> Test:
        """Mostly a call that ends cleanly. Short ones are favoured."""
        weights = np.array([(0.05 if test.seen.status else 1) / (100 + test.cycles) ** 0.25 for test in self.tests])
        return self.tests[random.choice(len(weights), p=weights / weights.sum())]


def _lone_failure(seen: Observed, change: Change, random: np.random.Generator) -> int:
    """A feature for a failure that one element causes. It shows a missing check, which a second failure would hide.

    Several are kept for each check, since an unrolled loop has several copies of it.
    """
    return ~((seen.failed_check << 16 | change.port) << 3 | int(random.integers(8)))
