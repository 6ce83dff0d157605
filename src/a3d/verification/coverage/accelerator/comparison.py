"""Differential testing: runs one call on the C++ and on the Verilog, and says how they differ."""

from dataclasses import dataclass, field

import numpy as np

from a3d.abi.image import Image
from a3d.abi.interface import Interface, Status
from a3d.abi.judge import difference
from a3d.verification.coverage.accelerator.calls import GeneratedCall, Ports
from a3d.verification.coverage.accelerator.reference import Observed, ObservedKernel
from a3d.verification.coverage.accelerator.rig import Rig, Simulated

_JUNK = (0xFF, 0x5B)
_PATIENCE = 200
"""Cycles for each unit of the C++'s work, before the Verilog counts as hung."""


@dataclass
class CallComparer:
    """Both forms of one kernel, and its recorded calls by name."""

    reference: ObservedKernel
    rig: Rig
    recorded: dict[str, Image]
    is_parallel: bool = False
    """Whether the Verilog has a loop that runs on several cores."""
    most_work: int = 1 << 62
    """The most that a changed call may take."""
    slowest: float = 0
    """The most cycles for each unit of work on a recorded call."""
    _written: Interface = field(init=False)

    def __post_init__(self) -> None:
        whole = self.reference.ports.interface
        self._written = Interface(
            top=whole.top, ports=[port for port in whole.ports if port.direction != "in"]
        )

    def load(self, ports: Ports, call: GeneratedCall) -> None:
        """Lay a call out."""
        ports.load(call, self.recorded[call.base])

    def observe(
        self, call: GeneratedCall, junk: int = 0, most_work: int = 1 << 62
    ) -> Observed | None:
        """Run a call on the C++."""
        self.load(self.reference.ports, call)
        return self.reference.run(min(most_work, self.most_work), junk)

    def is_defined(self, call: GeneratedCall, seen: Observed) -> bool:
        """Whether the last observed call ends the same with other junk in unwritten memory."""
        image = self.reference.ports.image
        first = {port.name: image[port.name].copy() for port in self._written.ports}
        for junk in _JUNK:
            again = self.observe(call, junk)
            if again is None or (again.status, again.work) != (seen.status, seen.work):
                return False
            if not seen.status and self._difference(first, image):
                return False
        return True

    def simulate(
        self, call: GeneratedCall, seen: Observed, most_cycles: int | None = None
    ) -> tuple[Simulated, str]:
        """Run the last observed call on the Verilog. The text says what is wrong, if anything is.

        Of several checks that fail, the Verilog may report any, so two statuses agree unless just
        one is zero.
        """
        self.load(self.rig.ports, call)
        cycles_per_work = max(_PATIENCE, 20 * self.slowest)
        most_cycles = most_cycles or int(10_000 + cycles_per_work * seen.work)
        ran = self.rig.run(most_cycles, clean=not seen.status)
        if ran.fault:
            wrong = f"it breaks the rules of its interface: {ran.fault}"
        elif ran.status == Status.TIMEOUT:
            wrong = f"it is not done after {ran.cycles - 1} cycles"
        elif ran.status == Status.DEPENDENCE and self.is_parallel:
            wrong = ""  # The C++ runs in order, so it has no such check.
        elif bool(ran.status) != bool(seen.status):
            wrong = f"it ends with status {ran.status}, and the C++ with {seen.status}"
        elif seen.status:
            wrong = ""  # The host uses no output of a call that falls back.
        else:
            wrong = self._difference(self.reference.ports.image, self.rig.ports.image)
        if wrong:
            self.rig.ports.forget()
        return ran, wrong

    def _difference(self, expected: Image, actual: Image) -> str:
        same = (
            np.array_equal(expected[p.name].view("u1"), actual[p.name].view("u1"))
            for p in self._written.ports
        )
        return "" if all(same) else difference(expected, actual, self._written) or ""
