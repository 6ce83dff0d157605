"""Making a run of the original seem slow and large, to find the timings and sizes in its output.

Two plain runs do not show that: both may print `0.00 s` where a run with an emulated kernel prints
`0.31 s`.
"""

import struct
import time
from dataclasses import dataclass
from pathlib import Path

from a3d.application.comparison.preloading import preloading

_SHARED = struct.Struct("<7q")
"""The `Shared` of disturb.cpp."""
_BALLAST_BYTES = 32 << 20
_SPIKE = 100
"""How many times the length of the whole run a few intervals of an uneven one seem to take."""


@dataclass(frozen=True)
class Disturbance:
    """For one run, which must start at once."""

    file: Path

    @classmethod
    def none(cls, file: Path) -> "Disturbance":
        """Only count how often the clocks are read."""
        file.write_bytes(bytes(_SHARED.size))
        return cls(file)

    @classmethod
    def slowing(
        cls, file: Path, real_seconds: float, apparent_seconds: float, uneven: bool = False
    ) -> "Disturbance":
        """Make a run of `real_seconds` seem to take `apparent_seconds`, or somewhat more.

        Slowing all parts alike leaves each one's share of the time as it was. `uneven` does not.
        """
        preloading("disturb")  # Compiling it must not count as part of the run.
        stretch = round(apparent_seconds / real_seconds)
        jump = round(apparent_seconds / 4 * 1e9)
        spike = round(_SPIKE * apparent_seconds * 1e9) if uneven else 0
        start = time.monotonic_ns()
        file.write_bytes(_SHARED.pack(start, stretch, jump, _BALLAST_BYTES, 0, 0, spike))
        return cls(file)

    @property
    def environment(self) -> dict[str, str]:
        """What the run needs in its environment."""
        return preloading("disturb") | {"A3D_DISTURBANCE": str(self.file)}

    def readings(self) -> int:
        """How often the run read a clock."""
        return int(_SHARED.unpack(self.file.read_bytes())[4])
