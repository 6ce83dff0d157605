"""What the coverage stage asks of its worker, and what it gets back."""

from pathlib import Path

from pydantic import Field

from a3d.support.records import Record, Stored
from a3d.verification.coverage.settings import CoverageSettings

REPLY = "reply.json"


class Fill(Record):
    """Elements of a port, from `first` on, become `values`, which are repeated `times` times."""

    port: str
    first: int = Field(0, ge=0)
    values: list[int | float] = Field(min_length=1)
    times: int = Field(1, ge=1)


class WorkOrder(Stored):
    """One piece of work on the library `rig`: `directed` calls, `faults`, an `export`, or else the search."""

    settings: CoverageSettings
    numerics: Path
    reference: Path
    rig: Path
    out: Path
    counters: Path
    """Where the coverage counters go."""
    is_parallel: bool = False
    directed: list[list[Fill]] | None = None
    faults: list[str] | None = None
    export: Path | None = None
    """A folder for the kept calls as port images."""


class WorkResult(Stored):
    """What came of an order."""

    wrong: str = ""
    """How the Verilog failed."""
    endings: list[str] = []
    """For each directed call."""
    caught: list[str] = []
