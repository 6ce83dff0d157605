"""A model of the shell's LUTs and flip-flops, so that no design point waits for its synthesis.

The constants are fitted to the results of Yosys and nextpnr, and `benchmarks/shell.py` compares
them. Those for six-input LUTs rest on two syntheses.
"""

from dataclasses import dataclass

from a3d.hls.design import Memory
from a3d.system.shell.geometry import CACHE_LINES, Bus
from a3d.technology.resources import Resources

_MUX_LUTS = {4: 0.7, 6: 0.38}
"""By the inputs of a LUT: what one more input of a one-bit multiplexer takes."""
_FIXED_LUTS = {4: 1150, 6: 1000}
"""The registers, the sequencer and the DMA's addresses."""
_FIXED_REGISTERS = 650


@dataclass(frozen=True)
class RamLayout:
    """What the cost of an array's logic depends on."""

    memory: Memory
    parts: int
    group: int
    """The elements that the DMA moves in a cycle."""
    steps: int
    """The cycles in which it moves a beat."""
    stacked: int
    """The blocks behind one another that make a RAM's depth."""


def fixed_cost(bus: Bus, scalar_bits: int) -> Resources:
    """All that does not belong to an array."""
    luts = _FIXED_LUTS[bus.board.device.lut_inputs] + bus.bits // 2
    return Resources(luts=luts, registers=_FIXED_REGISTERS + 2 * bus.bits + scalar_bits)


def banks_cost(bus: Bus, layout: RamLayout, is_moved: bool) -> Resources:
    """The multiplexers of an a3d_banks, and its slot of the header if the DMA moves the array."""
    memory = layout.memory
    columns = layout.parts * memory.banks
    readers = sum(port.reads for port in memory.ports)
    inputs = readers * memory.bits * (layout.parts * layout.stacked - 1)
    luts = len(memory.ports) * layout.parts * layout.stacked
    if is_moved:
        group_bits = layout.group * memory.element_bits
        shared = [port for port in memory.ports if port.port == 1]
        inputs += group_bits * (layout.steps - 1) + 2 * 32
        inputs += len(shared) * memory.address_bits
        inputs += sum(port.writes for port in shared) * memory.bits
        luts += columns * layout.stacked
        if any(port.writes for port in memory.ports):
            inputs += columns * memory.bits * layout.stacked - group_bits + bus.bits
    luts += round(inputs * _MUX_LUTS[bus.board.device.lut_inputs])
    return Resources(luts=luts, registers=64 if is_moved else 0)


def cache_cost(bus: Bus, memory: Memory) -> Resources:
    """The tags and the registered requests of an a3d_cache."""
    mux = _MUX_LUTS[bus.board.device.lut_inputs]
    writers = sum(port.writes for port in memory.ports)
    tag_luts = memory.address_bits * (8 if bus.board.device.lut_inputs == 4 else 2)
    per_port = tag_luts + mux * (CACHE_LINES + memory.bits + 2 * memory.address_bits)
    luts = 150 + CACHE_LINES * (1 + 2 * bool(writers) + writers) + len(memory.ports) * per_port
    registers = 2 * CACHE_LINES + len(memory.ports) * (memory.address_bits + memory.bits)
    return Resources(luts=round(luts), registers=registers + writers * memory.bits)
