"""A simulation as text.

It shows pins only, so either author can be given it without learning the other's code.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from a3d.assistants.refmodel.interface import Pin, Pinout, Response, Row
from a3d.assistants.refmodel.script import Expectation

_MAX_LINES = 50
LEGEND = "Each line is a cycle: its inputs -> the model's outputs before its edge. After the first, only changes show."


@dataclass(frozen=True)
class Waves:
    """The inputs and outputs of each cycle."""

    interface: Pinout
    inputs: Sequence[Row]
    outputs: Sequence[Response]

    def read_trace(self, first_cycle: int, cycles: int = 100) -> str:
        """Show the inputs and the model's outputs in some cycles of the simulation."""
        first = max(first_cycle, 0)
        shown = self._eventful(first, min(first + cycles, len(self.inputs)))
        more = [f"[goes on at cycle {cycle}]" for cycle in shown[4 * _MAX_LINES :][:1]]
        return (
            "\n".join([*self._lines(shown[: 4 * _MAX_LINES]), *more])
            or f"There are {len(self.inputs)} cycles."
        )

    def headline(self, unmet: Expectation) -> str:
        """A disagreement in a sentence."""
        port, actual = self.interface.outputs[unmet.output], self.outputs[unmet.cycle][unmet.output]
        return (
            f"In cycle {unmet.cycle}, in the scenario `{unmet.scenario}`, the model gives `{port.name}` = "
            f"{_number(actual)} and the testbench expects {_number(unmet.value)}."
        )

    def leading_to(self, unmet: Expectation) -> str:
        """A disagreement with the cycles before it."""
        shown = sorted({*self._eventful(unmet.start, unmet.cycle), unmet.cycle})[-_MAX_LINES:]
        after_reset = ", just after a reset" if self.interface.reset else ""
        origin = f"The scenario starts at cycle {unmet.start}{after_reset}."
        return "\n".join([self.headline(unmet), f"{origin} {LEGEND}", *self._lines(shown)])

    def _eventful(self, first: int, end: int) -> list[int]:
        def differs(cycle: int) -> bool:
            return any(rows[cycle] != rows[cycle - 1] for rows in (self.inputs, self.outputs))

        return [cycle for cycle in range(first, end) if cycle == first or differs(cycle)]

    def _lines(self, cycles: Sequence[int]) -> list[str]:
        def changes(ports: Sequence[Pin], rows: Sequence[Response], cycle: int) -> str:
            new = [
                at
                for at in range(len(ports))
                if cycle == cycles[0] or rows[cycle][at] != rows[cycle - 1][at]
            ]
            return (
                " ".join(f"{ports[at].name}={_number(rows[cycle][at])}" for at in new) or "(same)"
            )

        driven, outputs = self.interface.driven, self.interface.outputs
        return [
            f"{n}: {changes(driven, self.inputs, n)} -> {changes(outputs, self.outputs, n)}"
            for n in cycles
        ]


def _number(value: int | None) -> str:
    if value is None:
        return "unspecified"
    return str(value) if value < 10 else hex(value)
