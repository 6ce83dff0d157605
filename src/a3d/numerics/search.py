"""The search for the fewest fraction bits: each group alone, then all together, then one bit at a time."""

import math
from dataclasses import dataclass

from a3d.numerics.checks import Bench, Check
from a3d.numerics.flow import Does, Site
from a3d.numerics.formats import Coupling

WIDEST = {"float32": 44, "float64": 60}
"""Past these widths IEEE arithmetic is the cheaper."""
LONGEST_MANTISSA = {"float32": 22, "float64": 46}
_TRIM_WORK = 1_500_000_000
_ALONE_WORK = 800_000_000
"""For one trial of every group. Sizing a group alone only gives a start, so past this it looks at fewer calls."""


@dataclass(frozen=True)
class _Alone:
    """The fewest bits that pass when no other group rounds, and the ratios that they give."""

    bits: int
    ratios: dict[Check, float]


class Search:
    """After `run`, every group that rounds is in `fractions`, and every group that stays IEEE is in `ieee`."""

    def __init__(self, bench: Bench, tolerance: float) -> None:
        self.bench, self.survey, self.tolerance = bench, bench.survey, tolerance
        self.ieee = dict(self.survey.ieee)
        self.fractions: dict[str, int] = {}
        self._alone: dict[str, _Alone] = {}

    def run(self) -> None:
        """Choose. Whenever a group has to stay IEEE, the others are looked at again."""
        settled = None
        while settled != len(self.ieee):
            self._join_ieee_neighbours()
            self.bench.keep_ieee(self.ieee.keys())
            settled = len(self.ieee)
            for phase in (self._try_endless_precision, self._size_alone, self._widen_together):
                if settled == len(self.ieee):
                    phase()
        self._trim()

    def width_alone(self, group: str) -> float:
        """The width, or the mantissa, that a group needs when no other rounds. It is infinite if none will do."""
        if group not in self._alone and group not in self.ieee:
            self._size(group)
        return self._width(group, self._alone[group].bits) if group in self._alone else math.inf

    def coupled(self) -> list[Coupling]:
        """The checks that several groups share, where that made one of them wider."""
        found = {}
        for check in self.bench.checks:
            groups = [g for g in self.fractions if self._alone[g].ratios.get(check, 0) > 1 / 4]
            if len(groups) > 1 and any(self.fractions[group] > self._alone[group].bits for group in groups):
                found[str(check)] = Coupling(through=str(check), groups=groups)
        return list(found.values())

    def _rounding(self) -> list[str]:
        survey = self.survey
        return [g for g in survey.largest if g not in self.ieee and g not in survey.exact and g not in survey.zero]

    def _width(self, group: str, fraction: int) -> int:
        floats = group in self.bench.floating
        return self.survey.mantissa_bits(group, fraction) if floats else self.survey.integer_bits(group) + fraction

    def _most(self, group: str) -> int:
        if group in self.bench.floating:
            return LONGEST_MANTISSA[self.survey.kernel.groups[group]] - 1 - math.frexp(self.survey.largest[group])[1]
        return WIDEST[self.survey.kernel.groups[group]] - self.survey.integer_bits(group)

    def _fewest(self, group: str) -> int:
        """No format is coarser than the tolerance, however little the group mattered in the calls seen."""
        return min(math.ceil(-math.log2(self.survey.largest[group] * min(self.tolerance, 1 / 4))), self._most(group))

    def _cost(self, group: str) -> int:
        """The rough price of a bit: a row of each multiplier or divider that it enters, against one adder cell."""
        sites = [site for site in self.survey.flow.consumers[group] if group in site.multiplied]
        constants = self.survey.exact.keys() | self.survey.zero
        return 1 + sum(
            1 if site.multiplied - {group} <= constants and len(site.multiplied) > 1 else 12 for site in sites
        )

    def _give_up(self, check: Check) -> None:
        problem = "has ties" if check.kind == "decision" and not check.allowed else "needs the application's rounding"
        for group in sorted(self.survey.flow.upstream(check.groups) - self.survey.unreached):
            self.ieee.setdefault(group, f"{check} {problem}")

    def _join_ieee_neighbours(self) -> None:
        """A group that only meets IEEE operations would only add conversions."""
        flow = self.survey.flow

        def is_ieee(site: Site) -> bool:
            is_copy = len(site.operands) == 1 and not site.multiplied and not site.does & Does.ADDS
            follows_target = is_copy or bool(site.does & Does.ROUNDS)
            return bool(site.operands & self.ieee.keys()) or (follows_target and site.target in self.ieee)

        while stranded := [
            group
            for group in self.survey.largest
            if group not in self.ieee
            and (sites := flow.consumers[group] or flow.producers[group])
            and all(map(is_ieee, sites))
        ]:
            self.ieee |= dict.fromkeys(stranded, "it only meets IEEE arithmetic")

    def _try_endless_precision(self) -> None:
        for check, ratio in self.bench.measure({}).ratios.items():
            if ratio > 1 / 2:
                self._give_up(check)

    def _size_alone(self) -> None:
        for group in self._rounding():
            self.width_alone(group)

    def _size(self, group: str) -> None:
        fewest, most = self._fewest(group), self._most(group)
        failed, bits = fewest - 1, min(fewest + 10, most)
        calls = self.bench.telling(group, _ALONE_WORK / len(self.survey.largest))
        while True:
            measured = self.bench.measure({group: bits}, only=calls)
            if measured.worst <= 1:
                self._alone[group] = _Alone(bits, measured.ratios)
            else:
                failed = bits
            # Errors halve with each bit, which predicts the answer.
            bits += math.ceil(math.log2(min(max(measured.worst, 2.0**-60), 2.0**12)))
            bits = min(max(bits, failed + 1), most)
            if failed >= most or (group in self._alone and bits >= self._alone[group].bits):
                break
        if group not in self._alone:
            worst = max(measured.ratios, key=measured.ratios.__getitem__)
            self.ieee[group] = f"{worst} needs more than {self._width(group, most)} bits of it"
            if worst.kind == "value":
                self._give_up(worst)

    def _widen_together(self) -> None:
        self.fractions = {group: self._alone[group].bits for group in self._rounding()}
        while failing := {c: r for c, r in self.bench.measure(self.fractions).ratios.items() if r > 1}:
            wider = set()
            for check in failing:
                shares = {
                    group: self._alone[group].ratios.get(check, 0) * 2.0 ** (self._alone[group].bits - bits)
                    for group, bits in self.fractions.items()
                    if bits < self._most(group) and group in self.survey.flow.upstream(check.groups)
                }
                if max(shares.values(), default=0) < 2.0**-10:
                    return self._give_up(check)
                gains = {group: share / self._cost(group) for group, share in shares.items()}
                wider |= {group for group, gain in gains.items() if gain >= max(gains.values()) / 2}
            for group in wider:
                self.fractions[group] += 1
        return None

    def _trim(self) -> None:
        """Take bits away, the dearest first, until no group can spare one or the effort is spent."""
        limit = self.bench.work + self.survey.settings.effort * _TRIM_WORK
        open_groups = sorted(self.fractions, key=self._cost, reverse=True)
        while open_groups and self.bench.work < limit:
            group = open_groups.pop(0)
            narrower = self.fractions | {group: self.fractions[group] - 1}
            if narrower[group] >= self._alone[group].bits and self.bench.measure(narrower, stop_early=True).worst <= 1:
                self.fractions = narrower
                open_groups.append(group)
