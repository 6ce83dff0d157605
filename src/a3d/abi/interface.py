"""The parameters of a prepared kernel's top function, which become the accelerator's ports."""

import enum
from typing import Literal

import numpy as np
from pydantic import model_validator

from a3d.support.records import Record, Stored

Native = Literal["float32", "float64"]
Element = Literal[
    "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"
]


class Status(enum.IntFlag):
    """Why a call must run on the original code instead. `a3d_call.h` has the same values."""

    INDEX = 1
    PATH = 2
    OVERFLOW = 4
    PRECISION = 8
    DIVIDE = 16
    TIMEOUT = 32
    DEPENDENCE = 64
    """Raised by hardware alone, where it runs a loop's iterations side by side."""
    BUS_ERROR = 128
    OTHER_BUILD = 256
    """These two come from the shell around a core, and the rest from the driver of its card."""
    NO_CARD = 512
    NO_ANSWER = 1024
    NO_MEMORY = 2048
    CALLS = 4096
    """Raised by the host alone."""


class Port(Record):
    """One parameter: `T name[depth]`, or `T &name` when there is no depth."""

    name: str
    direction: Literal["in", "out", "inout"]
    """`out` is never read by the kernel. Elements that a call does not write keep the value they
    came with."""
    element: Element
    """How one element lies in the host's memory. A fixed-point number is a sign-extended int64."""
    bits: int
    """The low bits of an element that the hardware carries; the rest extend them as `element`
    implies."""
    depth: int | None = None
    largest: int | None = None
    """A scalar that counts the elements in use of some arrays lies between 0 and this."""
    group: str | None = None
    """The typedef of a real-valued port."""
    overlaid: bool = False
    """It is a real in a union, so some elements may hold the bits of another type."""

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, stored: object) -> object:
        """Stored interfaces may have `accumulates`, which the error analysis derives for itself."""
        if isinstance(stored, dict):
            return {key: value for key, value in stored.items() if key != "accumulates"}
        return stored

    @property
    def dtype(self) -> np.dtype[np.generic]:
        """The element as NumPy knows it."""
        return np.dtype(self.element)


class Interface(Stored):
    """`extern "C" void top(...)`, with one port per parameter, in order."""

    top: str
    ports: list[Port]
