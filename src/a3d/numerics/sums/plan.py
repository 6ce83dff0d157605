"""Chooses the long sums that become order-free in some formats, and sizes their accumulators.

A fixed-point sum is exact in any order, and only needs its guards moved behind the loop. A sum of
doubles is added in a window that spans the recorded exponents. A `float` sum stays in order, since
its own rounding is part of the application's result.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from a3d.abi.tolerance import Tolerance
from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.flow import DataFlowGraph
from a3d.numerics.formats import (
    Convergence,
    Format,
    Formats,
    OrderFreeScatter,
    OrderFreeSum,
    Window,
)
from a3d.numerics.settings import NumericsSettings
from a3d.numerics.sums.convergence import residuals
from a3d.numerics.sums.drift import compared_groups, hands_back_totals
from a3d.numerics.sums.long_sums import LongScatter, LongSum
from a3d.numerics.sums.loops import is_one_iteration
from a3d.numerics.survey import PRECISION

_SHARE_BITS = 6
"""The worst rounding of a sum may take a 64th of the tolerance."""
_SURE_BITS = 51
"""A sum of n terms is within n / 2**51 of the application's. `native/a3d_sums.h` derives that."""
_WINDOW_ROOM = 256
"""Beyond `range_margin`, on both sides. A bit of the window costs far less than one of a product."""
_WIDEST_SPAN = 160
"""A window for more exponents than this would be larger than the IEEE adder that it replaces."""
_LARGEST_EXPONENT = 900
_CANCELLATION_ROOM = 6
"""The bits that a sum may lose on another input, beyond the most that were recorded."""
_FINEST_MARGIN = -20
"""A guard on near ties also covers the roundings of a `float` that is computed from the sum."""
_LEAST_FALL = 1e-4
"""A residual falls by the tolerance, but by no less than this: a loose one shows nothing."""
_MORE_RUNS = 4
"""A recurrence may run this many times as long as in any call that the checks have seen."""
_INTEGERS = ("fixed", "zero")
"""The kinds of format whose sums are exact."""
_UNITS_PER_TERM = 16
"""A ledger rounds each term up by two units at most. That may take an eighth of its range."""


@dataclass(frozen=True)
class SumPlanner:
    """The long sums of a kernel, and what they must meet."""

    kernel: PreparedKernel
    flow: DataFlowGraph
    long_sums: list[LongSum]
    scatters: list[LongScatter]
    side_sums: list[LongSum]
    extremes: dict[str, str]
    """The group of each variable that some loop keeps a maximum or a minimum in."""
    tolerance: Tolerance
    settings: NumericsSettings

    def choices(self, formats: Formats) -> Iterator[Formats]:
        """Some formats with all the order-free sums that they allow, and then with the safest.

        Those with scatters come first.
        """
        extremes = [
            variable
            for variable, name in self.extremes.items()
            if formats.groups[name].kind == "ieee" and not formats.groups[name].running_error
        ]
        formats = formats.model_copy(update={"extremes": extremes})
        sums = self._allowed(formats)
        safest = {each: planned for each, planned in sums.items() if not self._is_magnified(each)}
        if scatters := self._scatters(formats):
            scattered = formats.model_copy(update={"scatters": scatters})
            yield self._with_side_sums(self._with(scattered, sums))
            if any(sums[each].window for each in sums.keys() - safest.keys()):
                yield self._with_side_sums(self._with(scattered, safest))
        if sums or extremes:
            yield self._with(formats, sums)
        if (safest or extremes) and safest != sums:
            yield self._with(formats, safest)

    def _scatters(self, formats: Formats) -> list[OrderFreeScatter]:
        """A loop with a scatter in IEEE arithmetic stays on one core, so it gets no ledger."""
        kinds = {each: formats.groups[each.loop.group].kind for each in self.scatters}
        in_order = {each.loop.loop for each, kind in kinds.items() if kind not in _INTEGERS}
        return [
            OrderFreeScatter(
                array=each.loop.array,
                group=each.loop.group,
                loop=each.loop.loop,
                entry_bits=16 if each.element_trips * _UNITS_PER_TERM <= 2**16 else 32,
            )
            for each in self.scatters
            if each.loop.loop not in in_order
        ]

    def _with_side_sums(self, formats: Formats) -> Formats:
        """They take the place of any other accumulator for the same variable and loop."""
        sums = {(each.variable, each.loop): each for each in formats.sums}
        for each in self.side_sums:
            group = formats.groups[each.loop.group]
            if group.kind in _INTEGERS and (planned := _fixed(each, group)):
                planned.is_beside_scatter = True
                sums[planned.variable, planned.loop] = planned
        return formats.model_copy(update={"sums": list(sums.values())})

    def _allowed(self, formats: Formats) -> dict[LongSum, OrderFreeSum]:
        sums = {}
        for each in self.long_sums:
            group = formats.groups[each.loop.group]
            planned = _fixed(each, group) if group.kind == "fixed" else self._real(each, formats)
            if planned:
                sums[each] = planned
        # The sums of one solver feed each other, so they are first tried together.
        if self._can_guard(formats, sums):
            return sums
        kept: dict[LongSum, OrderFreeSum] = {}
        for each, planned in sums.items():
            if self._can_guard(formats, kept | {each: planned}):
                kept[each] = planned
        return kept

    def _compared(self, sums: dict[LongSum, OrderFreeSum]) -> set[str] | None:
        reals = [each.loop for each, planned in sums.items() if planned.window]
        return compared_groups(self.kernel, self.flow, reals)

    def _convergence(self, sums: dict[LongSum, OrderFreeSum]) -> dict[LongSum, Convergence] | None:
        """The guard for each residual, or None if some recurrence has none."""
        reals = [each for each, planned in sums.items() if planned.window]
        if not reals:
            return {}
        # The terms may be squares, so they must fall twice as far as what they measure.
        fall_bits = -2 * math.floor(math.log2(min(self.tolerance.relative, _LEAST_FALL)))
        found = residuals(self.flow, reals, fall_bits)
        if found is None or (found and not self._is_one_plain_solve(reals, found)):
            return None
        return {
            each: Convergence(fall_bits=fall_bits, most_runs=_MORE_RUNS * each.most_runs)
            for each in found
        }

    def _is_one_plain_solve(self, sums: list[LongSum], residuals: list[LongSum]) -> bool:
        """Whether a residual that is small at the end of a call says that its results are right."""
        drifting = self.flow.downstream(each.loop.group for each in sums)
        totals = [each.loop for each in self.long_sums if each.loop.group in drifting]
        # It says nothing of another solve in the same call, or of a loop around both.
        if not is_one_iteration(self.kernel, [each.loop for each in residuals], totals):
            return False
        # A total at the end may be a residual too, and is then mostly rounding error.
        return not hands_back_totals(self.kernel, self.flow, {each.group for each in totals})

    def _can_guard(self, formats: Formats, sums: dict[LongSum, OrderFreeSum]) -> bool:
        if self._convergence(sums) is None:
            return False
        compared = self._compared(sums)
        # The types of a running error bound have no guard on drift.
        has_bounds = any(group.running_error for group in formats.groups.values())
        return compared is not None and not (compared and has_bounds)

    def _with(self, formats: Formats, sums: dict[LongSum, OrderFreeSum]) -> Formats:
        groups = dict(formats.groups)
        for name in self._compared(sums) or ():
            margin = max(math.ceil(math.log2(self.tolerance.relative)), _FINEST_MARGIN)
            groups[name] = groups[name].model_copy(update={"margin": margin})
        guards = self._convergence(sums) or {}
        guarded = [
            planned.model_copy(update={"convergence": guards.get(each)})
            for each, planned in sums.items()
        ]
        return formats.model_copy(update={"groups": groups, "sums": guarded})

    def _real(self, long_sum: LongSum, formats: Formats) -> OrderFreeSum | None:
        loop = long_sum.loop
        if self.kernel.groups[loop.group] != "float64" or not self.tolerance.relative:
            return None
        # The error analysis of a narrow group takes its IEEE operands to have no error.
        drifting = [formats.groups[name] for name in self.flow.downstream([loop.group])]
        if any(group.kind not in ("ieee", "unreached") for group in drifting):
            return None
        # The window would drop the bounds on its terms' errors.
        if formats.groups[loop.group].kind != "ieee" or formats.groups[loop.group].running_error:
            return None

        digits = _SHARE_BITS - math.floor(math.log2(self.tolerance.relative))
        trip_bits = min(long_sum.trip_bits, _SURE_BITS - digits)
        window = self._window(long_sum, digits)
        if not window or trip_bits <= long_sum.least_trip_bits:
            return None
        return OrderFreeSum(
            variable=loop.variable,
            group=loop.group,
            loop=loop.loop,
            trip_bits=trip_bits,
            window=window,
        )

    def _window(self, long_sum: LongSum, digits: int) -> Window | None:
        room = math.ceil(math.log2(self.settings.range_margin * _WINDOW_ROOM))
        lowest, highest = long_sum.lowest - room, long_sum.highest + room
        # A sum that had only zeros, or an infinity or a NaN, fails this too.
        if not -_LARGEST_EXPONENT <= lowest <= highest <= _LARGEST_EXPONENT:
            return None
        if highest - lowest > _WIDEST_SPAN:
            return None
        # Among many results some always cancel far, so those are held to their terms' magnitudes.
        needs_digits = long_sum.is_outer or self._is_magnified(long_sum)
        if needs_digits and long_sum.lost + _CANCELLATION_ROOM > _SURE_BITS - digits:
            return None
        return Window(
            lowest=int(lowest), highest=int(highest), digits=digits if needs_digits else None
        )

    def _is_magnified(self, long_sum: LongSum) -> bool:
        """Whether a sum reaches a decision, a pole or a recurrence."""
        drifting = self.flow.downstream([long_sum.loop.group])
        sensitive = self.flow.tested().union(*(operand.groups for _, operand in self.flow.poles()))
        return bool(drifting & (sensitive | self.flow.recurrences()))


def _fixed(long_sum: LongSum, group: Format) -> OrderFreeSum | None:
    # An inner one already takes a term in each cycle, and a wider one would only cost every core.
    if not long_sum.is_outer:
        return None
    trip_bits = long_sum.trip_bits
    if "EXACT" in group.traits:  # No partial sum of the application's may round either.
        trip_bits = min(trip_bits, PRECISION[group.native] - group.width)
    if trip_bits <= long_sum.least_trip_bits:
        return None
    loop = long_sum.loop
    return OrderFreeSum(
        variable=loop.variable, group=loop.group, loop=loop.loop, trip_bits=trip_bits
    )
