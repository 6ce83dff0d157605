"""What differs between the printed forms of one kernel."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from a3d.extraction.emit.identifiers import Identifiers

LIVE = " live"
"""After the name of an allocation, this names the site that reports how many of its blocks exist."""


@dataclass(frozen=True)
class Storage:
    """An array or a scalar that `read` and `write` name."""

    type: str
    constant: bool


@dataclass
class Style:
    """By default: pointers, `double` and `float`, `std`'s math, and no loop labels."""

    names: Identifiers = field(default_factory=Identifiers)
    storages: Mapping[str, Storage] | None = None
    """Given if memory is static arrays."""
    group: Callable[[str], str] | None = None
    """The typedef of each real value, by the name of its operation."""
    constants: Mapping[int, str] = field(default_factory=dict)
    """Names for some 32-bit numbers."""
    labels: bool = False
    math: str = "std"
    """The namespace of the math functions."""
    notes: Mapping[str, str] = field(default_factory=dict)
    """What each load and store reaches, for the reader."""
    sites: Mapping[str, int] = field(default_factory=dict)
    """The numbers under which some accesses and allocations report to the replay driver."""
