"""Quantities as a reader wants them."""

import math


def with_prefix(value: float, unit: str) -> str:
    """Three digits and an SI prefix, as in `12.3 kB`. Seconds take no prefix above 1."""
    value = float(f"{value:.3g}")
    highest = 0 if unit == "s" else 3
    power = min(max(math.floor(math.log10(value) / 3), -4), highest) if value else 0
    return f"{value / 1000**power:g} {'pnµm kMG'[power + 4].strip()}{unit}"


def duration(seconds: float) -> str:
    """As in `12.3 ms`."""
    return with_prefix(seconds, "s")
