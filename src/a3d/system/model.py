"""What goes onto a card: one design for each kernel, and the memories around them."""

from typing import Literal

from a3d.abi.interface import Interface
from a3d.hls.design import Design, Memory
from a3d.support.records import Record, Stored
from a3d.technology.board import Board
from a3d.technology.resources import Resources

SYSTEM = "system.json"
TOP = "a3d_accelerator"
RTL = "rtl"
"""The folder of a system's Verilog, beside its record."""
Style = Literal["flip_flops", "block_ram", "ultra_ram"]
Use = Literal["own", "shared", "replicated", "private"]
"""Of a kernel's only core or its master; or else in banks that all its workers reach, copied to each
worker, or a scratch array in each."""


class ArrayPlan(Record):
    """Where one of a core's arrays is kept. `a3d_banks.v` explains parts and rows."""

    memory: Memory
    slot_bytes: int
    """The room of an element in the board's memory."""
    line_bytes: int | None
    """If it stays in the board's memory, a line of its cache. Otherwise the chip holds all of it."""
    parts: int
    rows: int
    stride_bytes: int
    """What the DMA moves in a cycle."""
    style: Style
    resources: Resources
    """Of its RAMs and of the logic around them."""
    use: Use = "own"
    copies: int = 1
    """Of its RAMs: one for each worker, or for each lane of a network."""

    @property
    def name(self) -> str:
        """The array's."""
        return self.memory.name

    @property
    def is_cached(self) -> bool:
        """Whether it stays in the board's memory."""
        return self.line_bytes is not None

    @property
    def is_written(self) -> bool:
        """Whether the core has a port that writes it."""
        return any(port.writes for port in self.memory.ports)

    @property
    def is_in_buffer(self) -> bool:
        """Whether it has a place in the call's buffer. A local array on the chip has none."""
        return self.is_cached or not self.memory.local


class Prediction(Record):
    """The calls of one kernel in the run that the accelerator is for, without the host's work."""

    calls: int
    cycles_per_call: int
    """From start to done, with the DMA and the stalls."""
    longest_call: int
    bytes_per_call: int
    compute_seconds: float
    link_seconds: float


class Breakdown(Record):
    """The predicted seconds of the whole application with the card. The parts do not overlap."""

    host: float
    """In the code that is no kernel."""
    copying: float
    """The processor's, to gather, convert and write back the calls' data."""
    link: float
    launches: float
    """With the fixed cost of each call's transfers."""
    card: float
    """From each start to its done."""
    fallbacks: float
    """In the original code of the calls that fall back."""

    def parts(self) -> dict[str, float]:
        """By the name of each field."""
        return dict(self)

    @property
    def total(self) -> float:
        """Of all parts."""
        return sum(self.parts().values())


class Core(Record):
    """One kernel's design, with its arrays."""

    kernel: str
    """Its slug."""
    design_id: str
    design: Design
    interface: Interface
    arrays: list[ArrayPlan]
    logic: Resources
    """Of the design alone, with all its workers."""
    workers: int = 1
    """The cores that run its parallel loops."""
    cycles: int
    """Of the design alone, on the largest recorded call."""
    prediction: Prediction | None = None
    simulated_cycles: int | None = None
    """From the shell's start to its done, as the mean of the recorded calls."""


class System(Stored):
    """`system.json`."""

    board: Board
    clock_mhz: int
    critical_ns: float
    """The longest path that the delay model finds in any core."""
    cores: list[Core]
    resources: Resources
    """The cores' as they were synthesised, and the shell's from a model."""
    build: str = ""
    """Sixteen hexadecimal digits that stand for the Verilog. The driver and the card compare theirs."""

    @property
    def seconds(self) -> float:
        """The predicted time of all calls."""
        predictions = filter(None, (core.prediction for core in self.cores))
        return sum(each.compute_seconds + each.link_seconds for each in predictions)
