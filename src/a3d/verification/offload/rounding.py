"""The one way in which IEEE hardware may differ: the last place of elementary functions."""

from pathlib import Path

from a3d.extraction.prepare.kernel import SOURCE, elementary_calls
from a3d.numerics.formats import RECORD, Formats

_ROUNDING_LEVEL = {"float32": 2.0**-17, "float64": 2.0**-40}
"""What the errors of many calls may add up to: 64 last places of a float, 4,096 of a double."""


def is_ieee(formats: Formats) -> bool:
    """Whether every value keeps the application's own type, and every sum its order."""
    return not formats.sums and all(group.kind == "ieee" for group in formats.groups.values())


def inexact_calls(numerics: Path) -> frozenset[str]:
    """The functions that a `numerics` folder's kernel calls without the C library's own bits."""
    source = (numerics / SOURCE).read_text(encoding="utf-8-sig", errors="replace")
    return elementary_calls(source) & Formats.load(numerics / RECORD).inexact_functions


def rounding_level(numerics: Path) -> float:
    """The relative error that a `numerics` folder's kernel may have, whatever the tolerance.

    It is 0 for narrow formats, which can be tightened instead.
    """
    formats = Formats.load(numerics / RECORD)
    if not is_ieee(formats) or not inexact_calls(numerics):
        return 0
    return max((_ROUNDING_LEVEL[group.native] for group in formats.groups.values()), default=0)
