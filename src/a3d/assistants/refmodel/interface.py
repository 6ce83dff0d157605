"""The pins of a module, which are all that its model, its testbench and its RTL share."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from a3d.support.records import Record

Identifier = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=80)]
Row = tuple[int, ...]
"""The values of some ports in one cycle."""
Response = tuple[int | None, ...]
"""A model's outputs in one cycle, with None for each that it declares unspecified (don't-care)."""
_CPP_WORDS = (
    "auto bool catch char concept delete double explicit false float friend goto inline long mutable namespace "
    "operator private public register requires short sizeof switch template throw true try typename using volatile "
    "compl bitand bitor errno stdin stdout stderr sensitive Model"
)
"""Names that Verilog allows for a port, and C++ or SystemC does not."""


class Pin(Record):
    """A pin or a bus."""

    name: Identifier
    direction: Literal["input", "output"]
    width: int = Field(ge=1, le=4096)
    constant: bool = False
    """It is an output that the specification gives one value for ever."""

    @property
    def member(self) -> str:
        """Its name in C++."""
        return f"{self.name}_" if self.name in _CPP_WORDS.split() else self.name

    @property
    def value_type(self) -> str:
        """The SystemC type that it carries."""
        return (
            "bool"
            if self.width == 1
            else f"sc_dt::sc_{'big' * (self.width > 64)}uint<{self.width}>"
        )

    def __str__(self) -> str:
        return f"{self.direction} {self.name} of {self.width} bit{'s' * (self.width > 1)}"


class Pinout(Record):
    """Every port, with the clock and the reset among them."""

    ports: list[Pin]
    clock: str | None
    """The name of the clock input, or null if the module is combinational."""
    reset: str | None
    """The name of the reset input, or null if there is none."""
    reset_level: Literal[0, 1] = 1
    """The value of that input which resets."""

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if len({port.member for port in self.ports}) < len(self.ports):
            raise ValueError("two ports have the same name")
        single = [port.name for port in self.ports if port.direction == "input" and port.width == 1]
        for name in filter(lambda name: name is not None, (self.clock, self.reset)):
            if name not in single or self.clock == self.reset:
                raise ValueError(
                    f"the clock and the reset must be two different inputs of 1 bit, and `{name}` is not"
                )
        if not self.driven or all(port.constant for port in self.outputs):
            raise ValueError(
                "there must be an input besides the clock, and an output that is not constant"
            )
        return self

    @property
    def driven(self) -> list[Pin]:
        """The inputs that a stimulus sets: all but the clock."""
        return [
            port for port in self.ports if port.direction == "input" and port.name != self.clock
        ]

    @property
    def outputs(self) -> list[Pin]:
        """The ports that are compared."""
        return [port for port in self.ports if port.direction == "output"]

    def resting(self) -> Row:
        """Every input 0, and the reset released."""
        return tuple(1 - self.reset_level if port.name == self.reset else 0 for port in self.driven)

    def resetting(self) -> list[Row]:
        """The cycles that reset the module.

        At the start of a run, its outputs in them mean nothing.
        """
        row = tuple(self.reset_level if port.name == self.reset else 0 for port in self.driven)
        return [row, row] if self.reset else []
