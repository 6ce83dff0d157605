"""The processor time of a workload's command."""

import statistics
import time
from collections.abc import Callable, Iterator

from a3d.support import process


def shell_seconds() -> float:
    """What the shell that starts a command adds to its time, and is no part of the application."""
    return statistics.median(process.run(["bash", "-c", ""]).processor_seconds for _ in range(5))


def repeat[T](run: Callable[[], T], seconds: float, most: int = 7) -> Iterator[T]:
    """Run once, and up to `most` times in all while another run is likely to end within `seconds`."""
    start = time.monotonic()
    for runs in range(1, most + 1):
        yield run()
        if (time.monotonic() - start) * (runs + 1) / runs > seconds:
            return
