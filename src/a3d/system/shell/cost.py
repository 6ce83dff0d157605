"""A model of the shell's LUTs and flip-flops, so that no design point waits for its synthesis.

The constants are fitted to the results of Yosys and nextpnr, and `benchmarks/shell.py` compares
them. Those for six-input LUTs rest on two syntheses, and those of networks on one of 16 lanes.
"""

from dataclasses import dataclass

from a3d.hls.design import Memory, Parallelism
from a3d.system.shell.geometry import CACHE_LINES, Bus, Network
from a3d.technology.resources import Resources

_MUX_LUTS = {4: 0.7, 6: 0.38}
"""By the inputs of a LUT: what one more input of a one-bit multiplexer takes."""
_FIXED_LUTS = {4: 1150, 6: 1000}
"""The registers, the sequencer and the DMA's addresses."""
_FIXED_REGISTERS = 650
_LINK_LUTS = {4: 250, 6: 100}
_SWITCH_LUTS = {4: 1.05, 6: 0.38}
"""As `_MUX_LUTS`, in a network."""
_RING_LUTS = {4: 3.0, 6: 0.65}
"""For each bit of a RAM of 32 words that is made of LUTs."""
_ARBITER_LUTS = 4
"""For each lane of a switch, and each lane that it may meet."""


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


def team_cost(bus: Bus, parts: Parallelism, workers: int) -> Resources:
    """The registers that bring each worker its arguments, and the multiplexer of their results."""
    luts = 16 + parts.result_bits * _MUX_LUTS[bus.board.device.lut_inputs]
    registers = 1.1 * (parts.argument_bits + 12) + parts.result_bits / 16
    return Resources(luts=round(luts), registers=round(registers)) * (workers + 1)


def network_cost(
    bus: Bus, memory: Memory, workers: int, group_bits: int, is_summed: bool
) -> Resources:
    """The links and switches in front of a shared array, and the DMA's way to its banks."""
    network, inputs = Network(workers), bus.board.device.lut_inputs
    mux, ring = _MUX_LUTS[inputs], _RING_LUTS[inputs]
    luts = registers = 0.0
    if is_summed:  # an adder at each bank, in place of a second network
        luts += network.lanes * (memory.bits + memory.address_bits)
        registers += network.lanes * (4 * memory.bits + 2 * memory.address_bits)
    for port in memory.ports[:1] if is_summed else memory.ports:
        word = memory.bits * (port.reads + port.writes)
        link_bits = memory.address_bits + 1 + word
        luts += workers * (_LINK_LUTS[inputs] + ring * link_bits)
        registers += workers * (link_bits + 90 + 6 * network.round_trip)
        address = memory.address_bits
        for radix in network.radices:
            address = max(address - radix // 2, 1)
            switching = (address + 1 + word) * (radix - 1) * _SWITCH_LUTS[inputs]
            luts += network.lanes * (switching + _ARBITER_LUTS * radix + address * (radix - 1) / 6)
            registers += network.lanes * (address + word + 8)
    is_written = any(port.writes for port in memory.ports)
    # The DMA takes over each bank's second port, and picks among the banks of a written array.
    luts += network.lanes * (memory.address_bits / 2 + is_written * memory.bits * (0.5 + mux))
    luts += bus.bits * mux + is_written * group_bits * ring
    return Resources(luts=round(luts), registers=round(registers) + 3 * group_bits)
