"""What can be said about each group from the observed calls alone, before any format is tried."""

import math
from collections import Counter
from collections.abc import Set

from a3d.numerics.flow import Does, Flow, Kind, Site
from a3d.numerics.kernel import Kernel
from a3d.numerics.probe import Observation
from a3d.numerics.settings import NumericsSettings

EXACT_BITS = 24
"""Values this short are as exact in the application's floats as they are in fixed point."""


class Survey:
    """Ranges, data flow, and the groups that need no search."""

    def __init__(self, kernel: Kernel, calls: list[Observation], settings: NumericsSettings) -> None:
        self.kernel, self.calls, self.settings = kernel, calls, settings
        self.largest = {g: top for g in kernel.groups if (top := max(c.largest.get(g, -1) for c in calls)) >= 0}
        self.distances = {
            site: sum((c.distances[site] for c in calls), Counter[float]()) for site in calls[0].distances
        }
        self.on_ports = {port.group for port in kernel.reals.values() if port.group}

        unused = kernel.groups.keys() - self.largest.keys()
        self.unreached = unused if len(unused) > settings.unreached_groups else set()
        """Groups whose every use raises the status."""
        self.flow = Flow(site for site in self.distances if not self.unreached & {site.target, *site.operands})
        """The statements that the hardware contains."""
        self.reached = Flow(site for site, counts in self.distances.items() if counts)

        wholes = {site.target for site in self.reached.sites if site.does & Does.WHOLE}
        self.growing = self.reached.downstream(self.reached.accumulators() | wholes)
        """Groups whose values can grow with the length of the arrays."""
        self.growth = kernel.growth
        self.exact = self._exact(self.reached.downstream(wholes))
        """The fraction bits of each group that never needs rounding."""
        self.zero = self.reached.closed((g for g, top in self.largest.items() if top == 0), self._keeps_zero)
        self.exact = {group: bits for group, bits in self.exact.items() if group not in self.zero}
        self.signed = self.flow.closed(kernel.groups, self._keeps_sign)
        """Groups whose values keep the application's sign, however they are rounded."""

        self.ieee = dict.fromkeys(sorted(unused - self.unreached), "no recorded call uses it")
        """Why each group that cannot have a fixed-point format cannot."""
        for group in sorted(self.flow.upstream(self.ieee) - unused):
            self.ieee[group] = "it feeds code that no recorded call reached"
        for group, top in self.largest.items():
            if math.isinf(top):
                self.ieee[group] = "it holds an infinity or a NaN"
            elif top == 0 and group not in self.zero:
                self.ieee[group] = "it cancels to zero in every recorded call, so its range is unknown"
            elif top and not 2.0**-500 < top < 2.0**500:
                self.ieee[group] = "its values are near the ends of the IEEE range"

    def integer_bits(self, group: str) -> int:
        """The bits before the point, with the sign, the margin and any headroom."""
        headroom = self.settings.range_margin * (self.growth if group in self.growing else 1)
        return math.frexp(self.largest[group] * headroom)[1] + 1

    def mantissa_bits(self, group: str, fraction: int) -> int:
        """The mantissa that has so many fraction bits at the group's largest value."""
        return max(fraction + math.frexp(self.largest[group])[1] + 1, 3)

    def may_float(self) -> set[str]:
        """The groups that can be narrow floats: those that meet only arithmetic and roots."""
        special = [s for s in self.distances if s.kind == Kind.DECIDE or s.does & (Does.MATH | Does.SELECTS)]
        used = {group for group, top in self.largest.items() if top}
        return used.difference(self.ieee, self.exact, *({site.target, *site.operands} for site in special))

    def faithful(self, ieee: Set[str]) -> set[str]:
        """The groups whose values equal the application's bit for bit, when those given stay IEEE."""
        return self.zero | self.flow.closed(
            {*ieee, *self.exact, *self.zero},
            lambda site, kept: site.target in self.zero or (site.operands <= kept and not site.does & Does.MATH),
        )

    def is_sign_test(self, site: Site, ieee: Set[str]) -> bool:
        """Whether a decision compares zero with a fixed-point value of the right sign, which needs no guard."""
        others = site.operands - (self.zero - ieee)
        return len(site.operands) == 2 and len(others) == 1 and others <= self.signed - ieee

    def clearance(self, site: Site) -> float:
        """The widest guard around a decision's ties that stops no observed call, and few calls like them."""
        counts = sorted(self.distances[site].items())
        enough, seen = min(8, self.distances[site].total()), 0
        for distance, count in counts:
            if (seen := seen + count) >= enough:
                rate = self.settings.fallback_rate / len(self.reached.of_kind(Kind.DECIDE))
                return min(counts[0][0] / 2, rate * len(self.calls) * 2 * distance / seen)
        return math.inf

    def _exact(self, counted: set[str]) -> dict[str, int]:
        finest = {group: min(call.finest.get(group, math.inf) for call in self.calls) for group in self.largest}
        short = [g for g, top in self.largest.items() if g not in self.on_ports and top / 2**EXACT_BITS < finest[g]]
        exact = self.reached.closed(short, lambda site, kept: site.operands <= kept and not site.does & Does.ROUNDS)
        bits = {group: 1 - math.frexp(finest[group])[1] if self.largest[group] else 0 for group in exact}
        # Another integer may be odd where the recorded ones were even, so the constants decide.
        for group in exact & counted:
            constants = self.reached.upstream([group]) - counted
            bits[group] = max(bits[group], min(sum(max(bits[each], 0) for each in constants), EXACT_BITS))
        return bits

    def _keeps_zero(self, site: Site, zero: set[str]) -> bool:
        """Whether a result that is zero in the application is also zero after rounding."""
        sure = zero | self.exact.keys()
        sums_zeros = site.added <= sure and (site.multiplied <= sure or bool(site.multiplied & zero))
        return not site.does & Does.MATH and (sums_zeros or not site.does & Does.ADDS)

    def _keeps_sign(self, site: Site, signed: set[str]) -> bool:
        is_exact = site.target in self.exact and site.operands <= self.exact.keys() | self.zero
        return is_exact or (site.operands <= signed and not site.does & (Does.ADDS | Does.MATH))
