"""Operator pipelining: where to put an operator's registers, found by dynamic programming.

Its logic is a row of steps, and a bit of a Verilog parameter can cut the row after each:

    steps of 1.0, 1.5, 2.0 and 0.5 ns    ->    1.0 1.5 | 2.0 0.5    with 3 ns for logic
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from a3d.hls.operators.model import Implementation, Operation
from a3d.technology.model import Cost

Cut = tuple[str, int]
"""A parameter of the module, and a bit of it."""


@dataclass(frozen=True)
class LogicStep:
    """Some logic, and the registers that may follow it."""

    cost: Cost
    bits: int = 0
    """What registers after it must hold."""
    cut: Cut | None = None
    cycles: int = 0
    """Cycles spent after it in registers that are always there, and are part of `cost`."""
    side_ns: float = 0
    """Logic that starts with it and runs beside the following steps, up to the next register."""


@dataclass(frozen=True)
class Circuit:
    """A module with all parameters chosen except its cuts."""

    module: str
    parameters: dict[str, int]
    steps: Sequence[LogicStep]
    interval: int = 1
    dsps: int = 0
    """DSP blocks. Their price is part of the steps' area."""


class _Stages(NamedTuple):
    """One way to cut the first steps of a circuit. The lesser of two is the better."""

    cycles: int
    bits: int
    cuts: tuple[int, ...]
    """The steps that registers follow."""
    delays: tuple[float, ...]


def chain(*parts: Cost) -> Cost:
    """Parts that follow one another."""
    return Cost(sum(part.delay_ns for part in parts), sum(part.area for part in parts))


def beside(*parts: Cost) -> Cost:
    """Parts that work at the same time."""
    return Cost(max(part.delay_ns for part in parts), sum(part.area for part in parts))


def scaled(part: Cost, delay: float = 1, area: float = 1) -> Cost:
    """A part with its delay and area multiplied."""
    return Cost(part.delay_ns * delay, part.area * area)


def cut_circuit(
    operation: Operation,
    circuit: Circuit,
    budget_ns: float,
    spare_ns: tuple[float, float],
    bit_area: float,
) -> Implementation | None:
    """The fewest cycles, and then register bits, that leave some time spare at both ends."""
    steps = circuit.steps
    input_spare_ns, output_spare_ns = spare_ns
    best = {0: _Stages(0, 0, (), ())}  # by the step that starts the next stage
    for first in range(len(steps)):
        if first not in best:
            continue
        cycles, bits, cuts, delays = best[first]
        elapsed = delay = 0.0
        for at, step in enumerate(steps[first:], first):
            delay = max(delay, elapsed + max(step.side_ns, step.cost.delay_ns))
            elapsed += step.cost.delay_ns
            last = at == len(steps) - 1
            before_ns = input_spare_ns if first == 0 else 0
            after_ns = output_spare_ns if last else 0
            if delay + before_ns + after_ns > budget_ns:
                break
            if last or step.cycles:
                option = _Stages(cycles + step.cycles, bits, cuts, (*delays, delay))
            elif step.cut:
                option = _Stages(cycles + 1, bits + step.bits, (*cuts, at), (*delays, delay))
            else:
                continue
            best[at + 1] = min(best.get(at + 1, option), option)
            if step.cycles:
                break
    if len(steps) not in best:
        return None
    latency, bits, cuts, delays = best[len(steps)]
    parameters = dict(circuit.parameters)
    for name, bit in filter(None, (steps[at].cut for at in cuts)):
        parameters[name] = parameters.get(name, 0) | 1 << bit
    return Implementation(
        operation=operation,
        module=circuit.module,
        parameters=tuple((name, int(value)) for name, value in parameters.items()),
        latency=latency,
        interval=circuit.interval,
        input_ns=delays[0],
        output_ns=delays[-1] if latency else 0,
        longest_ns=max(delays),
        area=sum(step.cost.area for step in steps) + bits * bit_area,
        dsps=circuit.dsps,
    )
