"""The FPGA families of the boards: their primitives, with what each uses and how long it takes.

ECP5's delays are those of speed grade 6 in nextpnr, and its wires are fitted to routed designs.
UltraScale+'s are round figures that no tool has checked.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from a3d.technology.resources import Resources

DeviceFamily = Literal["ecp5", "xcup"]
RamShape = tuple[int, int]
"""Words, and bits in a word."""


@dataclass(frozen=True)
class Primitive:
    """Cells whose type matches a pattern."""

    pattern: str
    uses: dict[str, int]
    delay_ns: float | None
    """From an input to an output. Nothing for a register, where paths begin and end."""
    direct_pins: tuple[str, ...] = ()
    """Inputs that are reached without general routing."""
    fast_arcs: dict[tuple[str, str], float] = field(default_factory=dict)
    """The delays of a carry chain, by input and output."""


@dataclass(frozen=True)
class Device:
    """One family."""

    synthesis: str
    """The Yosys command."""
    is_routed_by_open_tools: bool
    primitives: tuple[Primitive, ...]
    wire_ns: float
    fanout_ns: float
    """What a wire's delay grows by each time that its loads double."""
    register_ns: float
    """Clock-to-output plus set-up time."""
    margin: float
    """A clock period is this many times the predicted critical path, since routing varies."""
    ram_read_ns: float
    """From the clock to a word at the core's port, beyond a register's time."""
    ram_request_ns: float
    """From the core's port through the shell's multiplexers into a RAM."""
    shell_ns: float
    """The critical path of the shell, and of the board's own system on the same clock."""
    dsp_bits: tuple[int, int]
    """The widths of a DSP block's signed operands, the wider first."""
    dsp_ns: float
    lut_inputs: int
    block_ram_shapes: tuple[RamShape, ...]
    """With two full ports."""
    ram_cells: dict[str, dict[str, float]]
    """By a pattern for its type, what a cell of RAM uses. Only the shell has them."""
    ultra_ram_shapes: tuple[RamShape, ...] = ()
    stages_per_lut: int = 0
    """Of a shift register, if a LUT can be one."""
    lut_mapping: str = ""
    """Steps that take the place of the last ones of `synthesis`."""

    def resources_of(self, cells: Mapping[str, int]) -> Resources:
        """What some numbers of cells use, by their types. Clocks and pins count for nothing."""
        kinds = {each.pattern: each.uses for each in self.primitives} | self.ram_cells
        used: defaultdict[str, float] = defaultdict(float)
        for cell, count in cells.items():
            uses = next((uses for kind, uses in kinds.items() if re.fullmatch(kind, cell)), {})
            for name, amount in uses.items():
                used[name] += count * amount
        return Resources(**{name: math.ceil(amount) for name, amount in used.items()})

    def logic_key(self) -> str:
        """All that the delay and area of plain logic depend on."""
        return repr(
            (self.synthesis, self.lut_mapping, self.primitives, self.wire_ns, self.fanout_ns)
        )


DEVICES: dict[DeviceFamily, Device] = {
    "ecp5": Device(
        synthesis="synth_ecp5 -nowidelut",
        is_routed_by_open_tools=True,
        primitives=(
            Primitive("LUT4", {"luts": 1}, 0.24),
            Primitive("CCU2C", {"luts": 2}, 0.45, ("CIN",), {("CIN", "COUT"): 0.07}),
            Primitive("MULT18X18D", {"dsps": 1}, 4.6),
            Primitive("TRELLIS_FF", {"registers": 1}, None),
        ),
        wire_ns=0.6,
        fanout_ns=0.2,
        register_ns=1.2,
        margin=1.2,
        ram_read_ns=7.0,
        ram_request_ns=2.5,
        shell_ns=15.5,
        dsp_bits=(18, 18),
        dsp_ns=5.8,
        lut_inputs=4,
        block_ram_shapes=((16384, 1), (8192, 2), (4096, 4), (2048, 9), (1024, 18)),
        # Four LUTs hold the bits, and two more are the write port.
        ram_cells={"DP16KD|PDPW16KD": {"block_rams": 1}, "TRELLIS_DPR16X4": {"luts": 6}},
    ),
    "xcup": Device(
        synthesis="synth_xilinx -family xcup -flatten -nowidelut -noiopad -noclkbuf",
        is_routed_by_open_tools=False,
        primitives=(
            Primitive(r"LUT\d|INV", {"luts": 1}, 0.1),
            Primitive("CARRY4", {}, 0.15, ("CI", "S"), {("CI", "CO"): 0.015}),
            Primitive("CARRY8", {}, 0.15, ("CI", "S"), {("CI", "CO"): 0.03}),
            Primitive("DSP48E2", {"dsps": 1}, 2.4),
            Primitive(r"SRL\w+", {"luts": 1}, None),
            Primitive(r"FD\w+", {"registers": 1}, None),
        ),
        wire_ns=0.33,
        fanout_ns=0.07,
        register_ns=0.3,
        margin=1.0,
        ram_read_ns=1.8,
        ram_request_ns=0.7,
        shell_ns=4.5,
        dsp_bits=(27, 18),
        dsp_ns=2.7,
        lut_inputs=6,
        block_ram_shapes=((32768, 1), (16384, 2), (8192, 4), (4096, 9), (2048, 18), (1024, 36)),
        ram_cells={
            "RAMB36E2": {"block_rams": 1},
            "RAMB18E2": {"block_rams": 0.5},
            "URAM288": {"ultra_rams": 1},
            "RAM32M16|RAM64M8": {"luts": 8},
            "RAM32M|RAM64M": {"luts": 4},
            r"RAM\d+X1D": {"luts": 2},
            r"RAM\d+X1S": {"luts": 1},
        },
        ultra_ram_shapes=((4096, 72),),
        stages_per_lut=32,
        # The default mapper has no wires, so it would trade depth for area up to a DSP block's delay.
        lut_mapping=(
            "abc -lut 6; opt_clean; xilinx_srl -fixed -minlen 3; "
            "techmap -map +/xilinx/lut_map.v -map +/xilinx/cells_map.v -D LUT_WIDTH=6; opt_clean"
        ),
    ),
}
