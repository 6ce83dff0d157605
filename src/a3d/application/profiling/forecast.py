"""A first estimate of what a candidate would take on a card, made before there is any design.

    seconds = calls * (launch + bytes * (copy + link + DMA)) + cycles / clock

It only has to rank the candidates. The report's prediction comes from `system/timing.py`.
"""

from dataclasses import dataclass

from a3d.application.profiling.model import RegionWork

_LUTS_PER_OPERATOR = 1000
"""With its share of a core's control and memories."""
_COPY_GB_S = 8
"""How fast the host gathers a call's data."""
_CROSSINGS = 1.5
"""All of a call's data goes to the card, and about half of it comes back."""


@dataclass(frozen=True)
class Card:
    """The figures of a board that the estimate needs."""

    clock_mhz: float
    luts: int
    launch_us: float
    """With the fixed cost of a transfer each way."""
    link_gb_s: float | None
    """None if the host shares the card's memory."""
    memory_gb_s: float


@dataclass(frozen=True)
class Forecast:
    """One candidate's seconds in the whole run."""

    on_processor: float
    launches: float
    transfers: float
    on_card: float

    @property
    def offloaded(self) -> float:
        """All that takes the place of the processor's time."""
        return self.launches + self.transfers + self.on_card

    @property
    def gain(self) -> float:
        """Negative for a loss."""
        return self.on_processor - self.offloaded


def forecast(work: RegionWork, call_bytes: float, run_seconds: float, card: Card) -> Forecast:
    """`run_seconds` is the processor time of the whole application."""
    rates = (_COPY_GB_S, card.link_gb_s, card.memory_gb_s)
    byte_seconds = _CROSSINGS * sum(1e-9 / rate for rate in rates if rate)
    operators = max(card.luts / _LUTS_PER_OPERATOR, 1)
    # The loops' own cycles, and those of waiting for the operators that the card has room for.
    cycles = work.cycles + work.operations / operators
    return Forecast(
        on_processor=work.share * run_seconds,
        launches=work.calls * card.launch_us / 1e6,
        transfers=work.calls * call_bytes * byte_seconds,
        on_card=cycles / card.clock_mhz / 1e6,
    )
