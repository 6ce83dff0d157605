"""A design space as YAML: dimensions, each with a directive, its targets and the values to try."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from a3d.hls.directives import MAX_BANKS, MAX_II, MAX_THREADS, MAX_UNROLL
from a3d.support.errors import A3dError
from a3d.support.records import Record
from a3d.support.validation import explain
from a3d.support.yamlfile import read_yaml

Kind = Literal["DESIGN_GOAL", "CLOCK_PERIOD", "UNROLL", "PIPELINE_II", "INTERLEAVE", "PACK"]
Value = int | float | str | bool | None
Unroll = Annotated[int, Field(ge=1, le=MAX_UNROLL)]

SPACE = "space.yaml"
BANKS = [1 << power for power in range(MAX_BANKS.bit_length())]
_EXPECTED: dict[Kind, str] = {
    "DESIGN_GOAL": "area or latency",
    "CLOCK_PERIOD": "a period in ns, from 0.01 to 1000000",
    "UNROLL": f"no, full or a factor from 1 to {MAX_UNROLL}",
    "PIPELINE_II": f"none, min or an interval from 1 to {MAX_II}",
    "INTERLEAVE": f"no or a power of two up to {MAX_BANKS}",
    "PACK": f"no or a power of two up to {MAX_BANKS}",
}
_COUNTS: dict[Kind, Sequence[int]] = {
    "UNROLL": range(1, MAX_UNROLL + 1),
    "PIPELINE_II": range(1, MAX_II + 1),
    "INTERLEAVE": BANKS,
    "PACK": BANKS,
}
_OF_DESIGN = ("DESIGN_GOAL", "CLOCK_PERIOD")
OF_ARRAYS = ("INTERLEAVE", "PACK")


def usable_banks(limit: int) -> int:
    """The most banks that an array can have under a limit, which need not be a power of two."""
    return max(banks for banks in BANKS if banks <= limit)


def _settle(kind: Kind, given: Value) -> Value:
    """The one spelling of a value; None turns the directive off."""
    word = str(given).lower()
    if kind == "DESIGN_GOAL" and word in ("area", "latency"):
        return word
    if kind not in _OF_DESIGN and word in ("no", "none", "off", "false"):
        return None
    if (kind, word) in (("UNROLL", "full"), ("PIPELINE_II", "min")):
        return word
    try:
        number = float(word)
    except ValueError:
        number = 0
    if kind == "CLOCK_PERIOD" and 0.01 <= number <= 1e6:
        return number
    if number in _COUNTS.get(kind, ()):
        return int(number)
    raise ValueError(f"a value of {kind} is {_EXPECTED[kind]}, not {given!r}")


class CompoundValue(Record):
    """A value together with the directives that it needs."""

    value: Value
    interleave: dict[str, int] = {}
    """Banks by array."""
    pack: dict[str, int] = {}
    """Elements in a word, by array."""
    unroll: dict[str, Unroll] = {}
    """Factors by loop."""
    flatten: list[str] = []
    """Outer loops to join with the pipelined loop inside them."""
    alternate: list[str] = []
    """The same, with their own code in iterations of its own."""
    parallel: list[str] = []
    """Loops to run on many cores. One that lies just inside another is collapsed with it."""
    threads: dict[str, Annotated[int, Field(ge=2, le=MAX_THREADS)]] = {}
    """By parallel loop, the iterations that take turns in each core's pipeline."""
    slide: list[str] = []
    """Collapsed nests in which each core goes down a column of a stencil."""
    spread: list[str] = []
    """Parallel loops whose irregular loads use two networks."""
    replicate: list[str] = []
    """Arrays of which each core has a copy."""

    @field_validator("interleave", "pack")
    @classmethod
    def _powers_of_two(cls, counts: dict[str, int], info: ValidationInfo) -> dict[str, int]:
        for count in counts.values():
            _settle("PACK" if info.field_name == "pack" else "INTERLEAVE", count)
        return counts


class Dimension(Record):
    """One directive and the values that it takes."""

    id: str = Field(coerce_numbers_to_str=True)
    type: Annotated[Kind, BeforeValidator(lambda kind: str(kind).upper())]
    target_hls_path: str | list[str] = []
    """Loop labels or array names, which take each value together. Only a path's last part counts; `*` is a wildcard."""
    values: list[CompoundValue] = Field(min_length=1)

    @field_validator("values", mode="before", json_schema_input_type=list[CompoundValue | Value])
    @classmethod
    def _plain_values(cls, values: Any) -> Any:
        if not isinstance(values, list):
            return values
        return [
            value if isinstance(value, dict | CompoundValue) else {"value": value}
            for value in values
        ]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.type in _OF_DESIGN and self.targets:
            raise ValueError(f"{self.type} takes no target_hls_path")
        if self.type not in _OF_DESIGN and not self.targets:
            raise ValueError(f"{self.type} needs a target_hls_path")
        for variant in self.values:
            variant.value = _settle(self.type, variant.value)
        return self

    @property
    def targets(self) -> list[str]:
        """The names or patterns of the loops or arrays."""
        given = self.target_hls_path
        paths = [given] if isinstance(given, str) else given
        return [path.rpartition("/")[2] for path in paths]


class Space(Record):
    """Every combination of one value from each dimension is a point."""

    kernel_name: str | None = None
    """The kernel that the space is for; without it, every kernel."""
    base_hls_tcl_file: str | None = None
    """Accepted for spaces written for Catapult. a3d writes its own Tcl, and does not read this."""
    dimensions: list[Dimension] = Field(max_length=256)

    def to_yaml(self) -> str:
        """The space as a person would write it."""
        document = self.model_dump(exclude_defaults=True)
        for dimension in document["dimensions"]:
            for variant in dimension["values"]:
                if variant["value"] is None:
                    variant["value"] = "none"
            dimension["values"] = [
                each["value"] if len(each) == 1 else each for each in dimension["values"]
            ]
        return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=120)


def read_spaces(path: Path) -> list[Space]:
    """The space in a file, or the list of spaces for several kernels."""
    document = read_yaml(path)
    spaces = document if isinstance(document, list) and document else [document]
    if not all(isinstance(each, dict) for each in spaces):
        raise A3dError(
            f"{path}: expected the key `dimensions`, or a list of spaces that each have it"
        )
    try:
        return [Space.model_validate(each) for each in spaces]
    except ValidationError as error:
        raise A3dError(f"{path}: {explain(error, Space)}") from None
