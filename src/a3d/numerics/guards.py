"""Turns a finished search into formats, with a guard for each thing that it assumed."""

import math

import numpy as np

from a3d.numerics.checks import Measurement, decision
from a3d.numerics.flow import Kind
from a3d.numerics.formats import EXPONENT_BITS, Format, Formats, PortGuard, Trait, widened
from a3d.numerics.judge import produced
from a3d.numerics.search import Search
from a3d.ports.interface import Port

_SHRINK = 16
"""Inputs, outputs and divisors may always be this many times smaller than the smallest in the search."""
_RESERVE = 8
"""They may be smaller still while their errors stay this many times below the tolerance."""


def guarded_formats(search: Search) -> Formats:
    """The formats that a search chose."""
    measured = search.bench.measure(search.fractions)
    groups = {group: _format(search, group) for group in search.survey.kernel.groups}
    inexact = {group for group, error in measured.errors.items() if 0 < error < math.inf}
    for group, chosen in groups.items():
        if group in inexact and chosen.kind in ("fixed", "float", "ieee"):
            chosen.error, chosen.floor = _error(search, group, measured), _floor(search, group, measured)
    ports = {
        name: _port_guard(search, port, groups[port.group], measured)
        for name, port in search.survey.kernel.reals.items()
        if port.group in inexact and groups[port.group].kind in ("fixed", "float", "ieee")
    }
    return Formats(groups=groups, ports=ports, coupled=search.coupled())


def _format(search: Search, group: str) -> Format:
    survey = search.survey
    native = survey.kernel.groups[group]
    if group in search.ieee:
        return Format.ieee(native, search.ieee[group])
    if group in survey.unreached:
        return Format(native=native, kind="unreached", width=2, reason="no recorded call uses it")
    if group in survey.zero:
        return Format(native=native, kind="zero", width=2, reason="always zero")
    integer = survey.integer_bits(group)
    fraction = survey.exact[group] if group in survey.exact else search.fractions[group]
    tested = group in survey.signed and any(
        survey.is_sign_test(s, search.ieee.keys()) for s in survey.flow.consumers[group] if s.kind == Kind.DECIDE
    )
    traits: dict[Trait, bool] = {"EXACT": group in survey.exact, "PORT": group in survey.on_ports, "SIGN": tested}
    floats = group in search.bench.floating
    return Format(
        native=native,
        kind="float" if floats else "fixed",
        width=survey.mantissa_bits(group, fraction) + EXPONENT_BITS if floats else min(max(integer + fraction, 2), 63),
        integer=integer if floats else min(max(integer, 2 - fraction), 63 - fraction),
        traits=[trait for trait, holds in traits.items() if holds],
        reason=f"up to {survey.largest[group]:.3g}" + (", with room for longer arrays" * (group in survey.growing)),
    )


def _error(search: Search, group: str, measured: Measurement) -> int | None:
    survey = search.survey
    sites = [site for site in survey.flow.of_kind(Kind.DECIDE) if group in site.operands]
    sites = [site for site in sites if not survey.is_sign_test(site, search.ieee.keys())]
    guard = search.bench.guard(group, measured.errors[group])
    # With IEEE arithmetic throughout, only math functions differ. A guard that recorded ties would trip is left out.
    lapsed = [check for site in sites if (check := decision(survey, site)) not in search.bench.checks]
    if not sites or any(4 * guard > check.allowed for check in lapsed):
        return None
    return math.ceil(math.log2(guard))


def _floor(search: Search, group: str, measured: Measurement) -> int | None:
    survey = search.survey
    sites = [site for site in survey.flow.of_kind(Kind.DIVISOR) if group in site.operands]
    seen = [distance / _SHRINK for site in sites for distance in survey.distances[site]]
    least = min(seen, default=_RESERVE * measured.errors[group] / search.tolerance)
    return math.floor(math.log2(least)) if sites and least else None


def _port_guard(search: Search, port: Port, chosen: Format, measured: Measurement) -> PortGuard:
    guard, samples = PortGuard(), [call.sample for call in search.bench.calls]

    def least(error: float, sizes: list[float]) -> float:
        return min([_RESERVE * error / search.tolerance, *(size / _SHRINK for size in sizes if size)])

    if chosen.kind != "ieee" and port.direction != "out" and not port.accumulates:
        inputs = [abs(widened(sample.before[port.name])) for sample in samples]
        guard.least_input = least(
            chosen.resolution, [float(np.max(x, where=x < chosen.limit, initial=0)) for x in inputs]
        )
    if port.direction != "in":
        sizes = [produced(port, sample.before[port.name], sample.after[port.name]) for sample in samples]
        error = max(measured.output_errors[port.name], chosen.resolution)
        guard.least_output, guard.may_be_zero = least(error, sizes), not all(sizes)
    return guard
