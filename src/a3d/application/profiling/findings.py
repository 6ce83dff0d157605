"""What goes into a choice of kernels from their trials, and what comes out of it."""

import math
from dataclasses import dataclass, field

from a3d.application.profiling.model import KernelSite

CALL_BYTES = 4096
"""What a call costs apart from its data, as the bytes that could be moved in that time."""
LONG_NEST, LONG_CALL = 1e6, 2e8
"""Operations in one call. Past these, the nests inside are preferred: they give more calls, and
shorter simulations."""


@dataclass(frozen=True)
class Findings:
    """What the stages from deps to prepare have found out about a candidate so far."""

    refused: bool = False
    size: int = 0
    """The operations in its code."""
    operations: float | None = None
    """Those that it does in a call."""
    reach: float = 0
    """The bytes of a call's data."""
    production_reach: float | None = None
    """The same in the `production` run, once that has been surveyed."""
    functions: frozenset[str] = frozenset()
    """The symbols of all that it calls, however indirectly."""

    @property
    def intensity(self) -> float:
        """Its work per byte moved."""
        return math.inf if self.operations is None else self.operations / (self.reach + CALL_BYTES)


@dataclass
class Selection:
    """The kernels, and the candidates that were tried before them."""

    kernels: list[KernelSite] = field(default_factory=list)
    """One that has been refused is among them only if nothing can take its place."""
    passed_over: list[KernelSite] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    """By slug, for those that were not refused."""
    grounds: dict[str, str] = field(default_factory=dict)
    """By slug, why each kernel was chosen for a target."""
