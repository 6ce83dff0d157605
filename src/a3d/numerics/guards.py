"""Turns chosen widths into formats, with a guard for each thing that the error analysis assumed.

A call that fails a guard runs on the original code, so the bounds hold on any input.

    the analysis assumed              the guard
    a value fits its range            Format.integer
    a divisor keeps away from zero    Format.floor
    a decision is no near tie         Format.error
    a term is not tiny, or negligible Format.least
    a sum has not too many terms      Formats.most_trips
    a result is far above its error   PortGuard.least_output, which the host checks
    the host magnifies errors as      PortGuard.contrasts, likewise
    in the application check
"""

import math

from a3d.abi.interface import Port
from a3d.numerics.contrast import contrasts
from a3d.numerics.demands import SLACK, Demands
from a3d.numerics.formats import EXPONENT_BITS, Format, Formats, PortGuard, Trait


def guarded_formats(demands: Demands, bits: dict[str, int]) -> Formats:
    """The formats for widths that meet the demands."""
    kernel = demands.survey.kernel
    return Formats(
        groups={group: _format(demands, group, bits) for group in kernel.groups},
        ports={
            name: _port_guard(demands, port, bits)
            for name, port in kernel.reals.items()
            if port.group in bits
        },
        coupled=demands.widths.coupled(demands.demands, bits),
        most_calls=demands.goal.most_calls if demands.outputs else None,
        most_trips=int(demands.goal.most_trips) if demands.analysis.needs_trip_limit else None,
    )


def _format(demands: Demands, group: str, bits: dict[str, int]) -> Format:
    survey = demands.survey
    native = survey.kernel.groups[group]
    if group in demands.ieee:
        return Format.ieee(native, demands.ieee.reasons[group])
    if group in survey.unreached:
        return Format(native=native, kind="unreached", width=2, reason="no recorded call uses it")
    if group in survey.zero:
        return Format(native=native, kind="zero", width=2, reason="always zero")

    traits: dict[Trait, bool] = {
        "EXACT": group in survey.exact,
        "PORT": group in survey.on_ports,
        "SIGN": group in demands.sign_tested,
        "TRUE_ZERO": group in demands.true_zero,
        "FROM_ZERO": group in demands.signs.from_zero,
    }
    reason = f"up to {survey.largest[group]:.3g}"
    if group in survey.growing:
        reason += ", with room for longer arrays"
    integer = survey.integer_bits(group)
    fraction = survey.exact[group] if group in survey.exact else bits[group]
    chosen = Format(
        native=native,
        kind="fixed",
        width=max(integer + fraction, 2),
        integer=integer,
        traits=[trait for trait, holds in traits.items() if holds],
        reason=reason,
    )
    if group in demands.floating:
        chosen.kind = "float"
        chosen.width = bits[group] + 2 + EXPONENT_BITS
        chosen.least = demands.widths.least(group) if native == "float32" else None
    if group in demands.term_floors:
        chosen.least = _exponent(demands.term_floors[group])
    if group in demands.analysis.floors:
        chosen.floor = _exponent(demands.analysis.floors[group])
    if group in demands.tie_guarded:
        tie_error = demands.widths.value(demands.tie_error(group), bits)
        chosen.error = _exponent(SLACK * tie_error)
    return chosen


def _exponent(magnitude: float) -> int:
    return math.ceil(math.log2(magnitude))


def _port_guard(demands: Demands, port: Port, bits: dict[str, int]) -> PortGuard:
    group = port.group or ""
    guard = PortGuard()
    if port.direction != "in":
        guard.least_output = _least_output(demands, port, bits)
        guard.may_be_zero = demands.outputs[port.name].may_be_zero
        guard.cancels = bool(demands.analysis.groups[group].cancelling)
        guard.contrasts = contrasts(demands, port, bits)
    if port.direction == "out":
        return guard

    if group in demands.floating:
        guard.least_input = 2.0 ** (demands.widths.least(group) + 1)
    elif group in demands.term_floors:
        guard.least_input = demands.term_floors[group]
    elif port.direction == "inout":
        # A result with the code that the element came with is taken for no result, and so
        # escapes the guard on those.
        guard.least_input = guard.least_output
    return guard


def _least_output(demands: Demands, port: Port, bits: dict[str, int]) -> float:
    """The magnitude below which a result's error could pass the tolerance."""
    tolerance, bound = demands.goal.tolerance, demands.analysis.groups[port.group or ""]
    clearance = demands.outputs[port.name].clearance
    if demands.goal.is_negligible(clearance):
        return 0

    relative = SLACK * demands.widths.value(bound.relative, bits)
    absolute = SLACK * demands.widths.value(bound.absolute, bits)
    # From here on, relative * result + absolute <= tolerance * result.
    least = absolute / (tolerance.relative - relative) if absolute else 0
    if bound.cancelling:
        cancelled = demands.widths.value(demands.cancelled_error(port.name), bits)
        least = max(least, min(cancelled / tolerance.relative, clearance))
    return least
