"""Proposes a design space from a kernel's loops and access patterns."""

import math
from collections import Counter
from dataclasses import dataclass

from a3d.dse.settings import DseSettings
from a3d.dse.space import Dimension, Kind, Space, Variant, usable_banks
from a3d.hls.analysis import Analysis, LoopInfo
from a3d.hls.directives import MAX_II

HOT_SHARE = 0.02
"""The least share of the kernel's work for which a loop gets directives."""
SHORT_NEST = 9
"""The most iterations of constant inner loops that are unrolled so that the loop around them can be pipelined."""
PORTS = 2


@dataclass(frozen=True)
class _Body:
    """A loop that can be pipelined once the short constant loops inside it are unrolled."""

    loop: LoopInfo
    flattened: dict[str, int]
    accesses: Counter[str]
    """By array, in one iteration."""

    @property
    def work(self) -> int:
        return self.loop.iterations * (1 + self.accesses.total())

    def least_ii(self, unroll: int, max_banks: int) -> int:
        """The bound that ports and recurrences set. Banks help only where the index advances regularly."""
        needs = [
            math.ceil(unroll * count / (PORTS * (max_banks if self.loop.strides.get(name) else 1)))
            for name, count in self.accesses.items()
        ]
        return max([1, *needs, unroll * self.loop.recurrence_ii if self.loop.recurrence_ii > 1 else 1])

    def banks(self, unroll: int, max_banks: int) -> dict[str, int]:
        """The banks that let each array keep up with that bound."""
        ports = PORTS * self.least_ii(unroll, max_banks)
        return {
            name: 1 << (math.ceil(unroll * count / ports) - 1).bit_length() for name, count in self.accesses.items()
        }


def _flatten(loop: LoopInfo, analysis: Analysis) -> _Body | None:
    flattened: dict[str, int] = {}
    accesses = Counter(loop.reads) + Counter(loop.writes)
    for inner in analysis.loops:
        if inner.parent == loop.label:
            body = _flatten(inner, analysis)
            if body is None or not inner.trip_count:
                return None
            if inner.trip_count * math.prod(body.flattened.values()) > SHORT_NEST:
                return None
            flattened |= body.flattened | {inner.label: inner.trip_count}
            accesses += Counter({name: count * inner.trip_count for name, count in body.accesses.items()})
    return _Body(loop, flattened, accesses)


def _hot_bodies(analysis: Analysis) -> list[_Body]:
    bodies: list[_Body] = []
    for loop in analysis.loops:
        inside = any(loop.label in body.flattened for body in bodies)
        if not inside and (found := _flatten(loop, analysis)):
            bodies.append(found)
    total = sum(body.work for body in bodies)
    return [body for body in bodies if body.work and body.work >= HOT_SHARE * total]


def _banks(bodies: list[_Body], unroll: int, limit: int) -> dict[str, int]:
    most: Counter[str] = Counter()
    for body in bodies:
        most |= Counter(body.banks(unroll, limit))
    return {name: banks for name, banks in sorted(most.items()) if banks > 1}


def _useful_factors(bodies: list[_Body], max_banks: int) -> list[int]:
    """The unroll factors that would each cut the pipelined loops' cycles by a fifth or more."""

    def cycles(unroll: int) -> float:
        return sum(body.loop.iterations * body.least_ii(unroll, max_banks) / unroll for body in bodies)

    return [factor for factor in (2, 4, 8) if cycles(factor) <= 0.8 * cycles(factor // 2)]


def propose(name: str, analysis: Analysis, clocks: tuple[float, float, float], settings: DseSettings) -> Space:
    """A space of at most `settings.points` points. `clocks` is a fast, a middling and a slow period.

    Values join in the order of how much they usually widen the front, while they fit. All hot loops take a value
    together, which keeps the space small however many there are.
    """
    fast, middle, slow = clocks
    bodies = _hot_bodies(analysis)
    labels = [body.loop.label for body in bodies]
    flattened = {label: count for body in bodies for label, count in body.flattened.items()}
    bound = max((body.least_ii(1, 1) for body in bodies), default=1)
    max_banks = usable_banks(settings.max_banks)
    useful = _useful_factors(bodies, max_banks)

    def unrolled(factor: int) -> Variant | None:
        return Variant(value=factor, interleave=_banks(bodies, factor, max_banks)) if factor in useful else None

    def pipelined(ii: int) -> Variant:
        return Variant(value=min(ii, MAX_II), unroll=flattened)

    least = Variant(value="min", unroll=flattened, interleave=_banks(bodies, 1, max_banks))
    offers: list[tuple[Kind, Variant | None]] = [
        ("DESIGN_GOAL", Variant(value="latency")),
        ("CLOCK_PERIOD", Variant(value=middle)),
        ("UNROLL", Variant(value=None)),
        ("PIPELINE_II", least),
        ("PIPELINE_II", Variant(value=None)),
        ("DESIGN_GOAL", Variant(value="area")),
        ("UNROLL", unrolled(2)),
        ("CLOCK_PERIOD", Variant(value=slow)),
        ("PIPELINE_II", pipelined(2 * bound)),
        ("CLOCK_PERIOD", Variant(value=fast)),
        ("PIPELINE_II", pipelined(4 * bound)),
        ("UNROLL", unrolled(4)),
        ("PIPELINE_II", pipelined(8 * bound)),
        ("UNROLL", unrolled(8)),
    ]
    values: dict[Kind, list[Variant]] = {}
    for kind, variant in offers:
        if variant and (labels or kind in ("DESIGN_GOAL", "CLOCK_PERIOD")):
            grown = values | {kind: [*values.get(kind, []), variant]}
            if math.prod(map(len, grown.values())) <= settings.points:
                values = grown
    values["CLOCK_PERIOD"].sort(key=lambda variant: float(variant.value or 0))
    dimensions = [
        Dimension(
            id=kind.lower(),
            type=kind,
            target_hls_path=labels if kind in ("UNROLL", "PIPELINE_II") else [],
            values=variants,
        )
        for kind, variants in values.items()
    ]
    return Space(kernel_name=name, dimensions=dimensions)
