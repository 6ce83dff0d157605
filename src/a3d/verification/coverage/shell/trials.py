"""Runs calls through the driver on a simulated card, on a good bus and a bad one, and judges each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from a3d.abi.image import read_image
from a3d.abi.interface import Status
from a3d.abi.judge import difference
from a3d.abi.library import run_library
from a3d.support.errors import CheckFailed
from a3d.system.simulation.card import SimulatedCard

_NOT_THE_CORES = (
    Status.BUS_ERROR | Status.OTHER_BUILD | Status.NO_CARD | Status.NO_ANSWER | Status.NO_MEMORY
)
_NO_WATCHDOG = {"A3D_WATCHDOG": str(1 << 40)}
"""A generated call may take far longer than a recorded one."""
_CLEAN = Status(0)


@dataclass
class ShellTrials:
    """A call is the path of its port image. A clean one has its results beside it, in `.out`."""

    card: SimulatedCard
    environment: Mapping[str, str]
    seconds: float
    bus_errors: int = 0
    time_outs: int = 0

    def clean(self, calls: Sequence[Path], stalls: bool) -> None:
        """Each must give its results."""
        variables = _NO_WATCHDOG | ({"A3D_BUS_STALLS": "1"} if stalls else {})
        for call, status in zip(calls, self._run(calls, variables), strict=True):
            self._require(not status, call, status, "with stalls" if stalls else "without stalls")

    def failing(self, calls: Sequence[Path]) -> None:
        """Each fails a check in the C++. Past that the core may meet junk, and so the watchdog."""
        for call, status in zip(calls, self._run(calls, {"A3D_BUS_STALLS": "2"}), strict=True):
            is_right = bool(status) and not status & _NOT_THE_CORES
            self._require(is_right, call, status, "which fails a check")

    def with_bus_errors(self, call: Path) -> None:
        """Fail single bursts, as a binary search for the call's last. That one is the receipt's."""
        self._require(self._meets_error(call, 1), call, _CLEAN, "with an error on its first burst")
        inside, beyond = 1, 2
        while self._meets_error(call, beyond):
            inside, beyond = beyond, 2 * beyond
        while beyond - inside > 1:
            middle = (inside + beyond) // 2
            inside, beyond = (
                (middle, beyond) if self._meets_error(call, middle) else (inside, middle)
            )
        self._meets_error(call, inside - 1)  # The last of its results.

    def with_time_outs(self, call: Path) -> None:
        """Let the watchdog end a call at points all through it. The last may come too late."""
        self.card.take_traffic()
        self.clean([call], stalls=False)
        cycles = self.card.take_traffic().cycles
        for eighths in range(8):
            limit = 1 + cycles * eighths // 8
            (status,) = self._run([call], {"A3D_WATCHDOG": str(limit)})
            is_right = status == Status.TIMEOUT or (not status and eighths > 0)
            self._require(is_right, call, status, f"with a watchdog of {limit} cycles")
            self.time_outs += bool(status)

    def _meets_error(self, call: Path, burst: int) -> bool:
        """Whether the call has this burst. It runs twice, and the error may fail only one."""
        first, second = self._run([call, call], _NO_WATCHDOG | {"A3D_BUS_ERROR": str(burst)})
        is_right = sorted([first, second]) in ([0, 0], [0, Status.BUS_ERROR])
        self._require(is_right, call, first | second, f"with an error on burst {burst}")
        self.bus_errors += bool(first | second)
        return bool(first)

    def _run(self, calls: Sequence[Path], variables: Mapping[str, str]) -> list[Status]:
        """The statuses, in one process. Whatever ends cleanly must have the C++'s results."""
        if not calls:
            return []
        core = self.card.system.cores[0]
        outcomes = run_library(
            self.card.library(core.kernel),
            core.interface,
            calls,
            env={**self.card.environment, **self.environment, **variables},
            timeout=self.seconds,
        )
        for call, outcome in zip(calls, outcomes, strict=True):
            results = call.with_suffix(".out")
            if outcome.status or not results.exists():
                continue
            expected = read_image(results, core.interface)
            if wrong := difference(expected, outcome.image, core.interface):
                raise CheckFailed(f"on test {int(call.stem)}, {wrong}")
        return [outcome.status for outcome in outcomes]

    @staticmethod
    def _require(is_right: bool, call: Path, status: Status, how: str) -> None:
        if not is_right:
            raise CheckFailed(f"test {int(call.stem)}, {how}, ends with status {status.name or 0}")
