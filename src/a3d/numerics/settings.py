"""What a user can set about number formats."""

from typing import Literal

from pydantic import Field

from a3d.support.records import Record


class NumericsSettings(Record):
    """The `numerics` section of the configuration."""

    mode: Literal["search", "exact"] = "search"
    """`search` looks for narrow formats; `exact` keeps IEEE arithmetic and its order."""
    narrow_floats: Literal["if_cheaper", "never", "always"] = "if_cheaper"
    """Whether groups may be narrow floating point. `always` prefers it for every group that can be."""
    non_finite: Literal["stop", "ieee"] = "stop"
    """What a search does if the kernel reads or writes a NaN or an infinity: stop, or keep those values in IEEE."""
    long_sum: int = Field(default=256, ge=0)
    """With a target and a tolerance, a sum of this many terms or more may be added in any order. At 0 none is."""
    error_margin: float = Field(default=128, ge=16, le=1e9)
    """One call's error is kept at least this many times below the tolerance, since an application compounds errors."""
    longest_run: int = Field(default=0, ge=0, le=10**12)
    """Narrow formats are chosen for a run of at least this many calls. Without it, four times the profiled run's."""
    range_margin: float = Field(default=4, ge=1, le=1e9)
    """A format holds values at least this many times larger than any that was seen."""
    fallback_rate: float = Field(default=1e-3, gt=0, le=1)
    """The share of calls like the recorded ones that each guard on a near tie or a tiny value may stop."""
    unreached_groups: int = Field(default=4, ge=0)
    """Up to this many groups that no recorded call used stay IEEE. If there are more, their code falls back."""
    most_statements: float = Field(default=1e10, ge=1, le=1e18)
    """If the recorded calls run more statements on reals than this, arithmetic stays exact."""
    effort: float = Field(default=1, ge=0, le=1e6)
    """Scales the work spent on removing single bits from the formats. At 0 none is removed."""
