"""What is known of a kernel beside its IR."""

from typing import Literal

from a3d.support.records import Record, Stored

LIBRARY = "a3d.library"
"""The unit of the library functions that we define ourselves. Further ones' names begin so."""


def is_library(unit: str) -> bool:
    """Whether a unit is ours. The host provides the variables of such a unit."""
    return unit.startswith(LIBRARY)


class Symbol(Record):
    """A function or a global variable of the application."""

    name: str
    """Its name in the closure, where the static ones of different files must differ."""
    symbol: str
    unit: str
    """A translation unit that can take its address."""
    title: str = ""
    file: str = ""
    line: int = 0


class Guard(Record):
    """A path that the extracted kernel leaves to the original code."""

    file: str
    line: int
    reason: str
    calls: str = ""
    """How the kernel gets there, as in "in f, called from g at main.c:9"."""


class PrintArgument(Record):
    """An argument of a call that the host makes for the kernel."""

    kind: Literal["fixed", "word", "real", "text", "string", "stream"]
    """All but a fixed one are in the queue."""
    cpp: str
    """The expression of a fixed one, and the type of any other."""


class Print(Record):
    """A call of an output function, which the kernel queues."""

    function: str
    """Its name in C, or `<<`."""
    arguments: list[PrintArgument]


class Comment(Record):
    """Comments of the source that stand above a line of code or after it."""

    file: str
    line: int
    text: list[str]


class CallClosure(Stored):
    """A kernel with everything that it calls.

    The kernel is entered through a frame: one struct of its arguments, its result and the
    addresses of `variables`.
    """

    root: str
    """The folder that the files named here are relative to."""
    functions: list[Symbol]
    """The kernel comes first."""
    variables: list[Symbol]
    targets: list[Symbol]
    """Functions that may be called through a pointer. Such a pointer is recorded as a position
    here, from 1."""
    guards: list[Guard]
    slots: dict[int, str]
    """The names of the frame's arguments and result, by offset."""
    variables_offset: int
    comments: list[Comment] = []
    prints: list[Print] = []
    """An entry of the queue begins with a position here."""
    guards_errno: bool = False
    """The program tests `errno`, so a math function that would set it must fall back."""

    @property
    def units(self) -> set[str]:
        """Those of the application that have any of its symbols."""
        symbols = [*self.functions, *self.variables, *self.targets]
        return {symbol.unit for symbol in symbols if not is_library(symbol.unit)}

    @property
    def frame_size(self) -> int:
        """The frame's bytes."""
        return self.variables_offset + 8 * len(self.variables)
