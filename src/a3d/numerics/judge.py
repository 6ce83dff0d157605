"""The one definition of "within tolerance"."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from a3d.ports.image import Image
from a3d.ports.interface import Interface, Port


@dataclass(frozen=True)
class Deviation:
    """How far one port is from what was expected."""

    port: str
    error: float
    """The largest difference in any element. It is infinite where only equality will do."""
    scale: float
    """The largest magnitude that the call should have produced, or added if the port accumulates."""
    index: int = 0
    expected: float = 0
    actual: float = 0

    @property
    def relative(self) -> float:
        """The figure that is held against the tolerance."""
        return self.error / self.scale if self.scale else math.inf if self.error else 0.0


@dataclass(frozen=True)
class Verdict:
    """The deviation of every port in one call."""

    deviations: list[Deviation]
    tolerance: float

    @property
    def error(self) -> float:
        """The largest relative error of any port."""
        return max((each.relative for each in self.deviations), default=0.0)

    @property
    def passed(self) -> bool:
        """Whether every port is within tolerance."""
        return self.error <= self.tolerance

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        if self.passed:
            return f"within tolerance: the largest error is {self.error:.3g}"
        worst = max(self.deviations, key=lambda each: each.relative)
        found = f"{worst.port}[{worst.index}] is {worst.actual!r}, expected {worst.expected!r}"
        if math.isinf(worst.relative) or not self.tolerance:
            return found
        return f"{found}: an error of {worst.relative:.3g} against a tolerance of {self.tolerance:g}"


def judge(interface: Interface, before: Image, expected: Image, actual: Image, tolerance: float) -> Verdict:
    """Compare the native port images after one call.

    Integers, infinities and NaNs must be equal. A real port's largest error is divided by the largest magnitude among
    the elements that the call changed, so that stale elements excuse nothing.
    """
    deviations = [
        deviation(port, before[port.name], expected[port.name], actual[port.name]) for port in interface.ports
    ]
    return Verdict(deviations, tolerance)


def differs(one: NDArray[Any], other: NDArray[Any]) -> NDArray[np.bool_]:
    """Where two arrays hold different values. All NaNs are the same value."""
    return np.asarray((one != other) & ((one == one) | (other == other)))


def produced(port: Port, before: NDArray[Any], after: NDArray[Any]) -> float:
    """The largest magnitude that a call wrote to a real port, or added to it."""
    return deviation(port, before, after, after).scale


def deviation(port: Port, before: NDArray[Any], expected: NDArray[Any], actual: NDArray[Any]) -> Deviation:
    """Compare one port."""
    if actual.size != expected.size:
        return Deviation(f"the length of {port.name}", math.inf, 0, 0, expected.size, actual.size)
    wrong = differs(expected, actual)
    errors, scale = np.full(np.count_nonzero(wrong), math.inf), 0.0
    if expected.dtype.kind == "f":
        touched = wrong | differs(expected, before)
        with np.errstate(all="ignore"):
            made = expected[touched].astype(float) - (before[touched] if port.accumulates else 0)
            errors = np.nan_to_num(abs(actual[wrong].astype(float) - expected[wrong]), nan=math.inf, posinf=math.inf)
        scale = float(abs(made[np.isfinite(made)]).max(initial=0))
    if not errors.size:
        return Deviation(port.name, 0, scale)
    index = int(np.flatnonzero(wrong)[errors.argmax()])
    return Deviation(port.name, float(errors.max()), scale, index, expected[index].item(), actual[index].item())
