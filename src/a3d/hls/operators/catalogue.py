"""Delay, area and Verilog of every operator, for one technology and clock period."""

import math
from collections.abc import Iterable
from pathlib import Path

from a3d.hls.operators.model import Cost, Inline, Operation, Variant
from a3d.hls.rtl.technology import Technology

VERILOG = Path(__file__).parent / "verilog"


class Catalogue:
    """Answers the scheduler's questions."""

    def __init__(self, technology: Technology, clock_ns: float) -> None:
        self.technology = technology
        self.budget_ns = clock_ns - technology.register_ns
        """The time for logic in one cycle."""

    def inline(self, kind: Inline, bits: int) -> Cost:
        """An operator written as a Verilog expression, on operands of this width."""
        depth = math.log2(bits + 1)
        delay, area = {
            "add": (0.33 * depth, 230), "sub": (0.33 * depth, 240), "less": (0.17 * depth, 110),
            "equal": (0.12 * depth, 75), "and": (0.1, 32), "xor": (0.12, 56), "shift": (0.2 * depth, 55 * depth),
            "reduce": (0.08 * depth, 18),
        }[kind]  # fmt: skip
        return Cost(delay, area * bits)

    def mux(self, bits: int, inputs: int = 2) -> Cost:
        """A choice among some words, with the select signals' fan-out."""
        return Cost(0.25 * math.log2(inputs), 55 * bits * (inputs - 1))

    def register(self, bits: int, enable: bool = True) -> float:
        """The area of a register. Its delay is already taken out of `budget_ns`; an enable adds that of a `mux`."""
        return bits * (150 if enable else 96)

    def variants(self, operation: Operation) -> list[Variant]:
        """The ways to build an operation that meet the clock, by rising interval and latency; there may be none."""
        return []


def library_files(variants: Iterable[Variant]) -> list[Path]:
    """The Verilog files that these variants need, in a fixed order, to be copied beside the design."""
    return sorted({VERILOG / f"{variant.module}.v" for variant in variants})
