"""The sizes that a board gives the shell's bus and caches."""

from dataclasses import dataclass

from a3d.technology.board import Board

CACHE_LINES = 64
BLOCK_BYTES = 64
"""Everything in a call's buffer starts at a multiple of this."""
_PAGE_BYTES = 4096
"""No AXI burst crosses a multiple of this."""


@dataclass(frozen=True)
class Bus:
    """The AXI4 master of a board."""

    board: Board

    @property
    def bits(self) -> int:
        """Of a beat."""
        return self.board.memory.bus_bits

    @property
    def bytes(self) -> int:
        """Of a beat."""
        return self.bits // 8

    @property
    def burst(self) -> int:
        """The most beats in a burst. On a narrow bus it is short, for the width converter behind."""
        return min(_PAGE_BYTES // self.bytes, 2 * self.bytes)

    @property
    def line_bytes(self) -> int:
        """A cache line takes about as long to arrive as its first beat does."""
        return 32 * self.bytes

    def bytes_per_cycle(self, clock_mhz: float) -> float:
        """What the bus and the memory behind it sustain."""
        return min(self.bytes, self.board.memory.gb_s * 1e3 / clock_mhz)

    def latency_cycles(self, clock_mhz: float) -> int:
        """From a read address to its first data."""
        return round(self.board.memory.latency_ns * clock_mhz / 1e3)


@dataclass(frozen=True)
class Network:
    """The butterfly between some workers and the banks of an array that they share."""

    workers: int

    @property
    def lanes(self) -> int:
        """Its inputs, and the banks: a power of two."""
        return max(2, 1 << (self.workers - 1).bit_length())

    @property
    def radices(self) -> list[int]:
        """Of the switches of each stage."""
        bits = self.lanes.bit_length() - 1
        return [4] * (bits // 2) + [2] * (bits % 2)

    @property
    def round_trip(self) -> int:
        """The cycles from a request until its sender knows whether it was served."""
        return 2 * len(self.radices) + 1
