"""Guards against cancellation in the host, on inputs for which the application check cannot speak.

A host may subtract from its results what they have in common: one from another, the input that they
came from, or 1, as a logarithm does. That magnifies their errors by their size over their distance
from it. The application check has seen what this does at the recorded distances, and leaves room
for `SHRINK` times less. So a call falls back if all its results are nearer than that, and too near
for the distance itself to be within the tolerance.

    out[i] = cos(x[i]);     recorded: up to 0.4 from 1     x is scaled by 1e-3: all within 4e-7 of 1

`native/convert.cpp` measures the same distances.
"""

from collections.abc import Iterator

import numpy as np

from a3d.abi.interface import Port
from a3d.numerics.demands import Demands
from a3d.numerics.formats import Contrast, widened
from a3d.numerics.probe import Observation
from a3d.numerics.survey import Survey

SHRINK = 16


def contrasts(demands: Demands, port: Port, bits: dict[str, int]) -> list[Contrast]:
    """The guards on one narrow output."""
    survey, tolerance, group = demands.survey, demands.goal.tolerance, port.group or ""
    estimate = demands.estimate.groups[group]
    if estimate.cancelling:  # Its relative error is that of its terms.
        absolute, relative = demands.widths.value(demands.cancelled_error(port.name), bits), 0.0
    else:
        absolute = demands.widths.value(estimate.absolute, bits)
        relative = demands.widths.value(estimate.relative, bits)
    error = absolute + relative * survey.largest[group]
    if not tolerance.relative or error <= tolerance.absolute:
        return []

    guards = []
    for against in _references(survey, port):
        distances = (_distance(call, port, against) for call in survey.calls)
        least = min((each for each in distances if each is not None), default=0) / SHRINK
        # Otherwise the application has been checked with results that rounding alone sets apart.
        if least > error:
            guards.append(
                Contrast(
                    against=against,
                    least=least,
                    absolute=absolute / tolerance.relative,
                    relative=relative / tolerance.relative,
                )
            )
    return guards


def _references(survey: Survey, port: Port) -> Iterator[str]:
    yield Contrast.ONE
    yield Contrast.EACH_OTHER
    sources = survey.flow.upstream([port.group or ""])
    for name, other in survey.kernel.reals.items():
        if other.direction == "in" and other.depth and other.group in sources:
            yield name


def _distance(call: Observation, port: Port, against: str) -> float | None:
    """How far a call's results reach from a reference, if they can be held to it.

    A zero has no error, so it is left out.
    """
    after = widened(call.sample.after[port.name])
    counted = call.written[port.name] & (after != 0)
    results = after[counted]
    if against == Contrast.ONE:
        return float(abs(abs(results) - 1).max()) if results.size else None
    if results.size < 2:
        return None
    if against == Contrast.EACH_OTHER:
        return float(np.ptp(abs(results)))
    inputs = widened(call.sample.before[against])
    if inputs.size != after.size:
        return None
    # An element that is never read may be a NaN or an infinity.
    gaps = abs(results - inputs[counted])
    return float(gaps[np.isfinite(gaps)].max(initial=0))
