"""Memory allocation: which arrays the chip holds, in what kind of RAM, and which stay outside.

All arrays start on the chip. While they do not fit, one moves to the board's memory, behind a
cache: first those that are read or written in order, since a line then serves many accesses, and
among those the largest.
"""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass

from a3d.hls.design import Design, Infeasible, Memory
from a3d.hls.kernel_info import KernelInfo
from a3d.system.model import ArrayPlan, Style, Use
from a3d.system.shell import cost
from a3d.system.shell.geometry import CACHE_LINES, Bus, Network
from a3d.technology.board import Board
from a3d.technology.devices import RamShape
from a3d.technology.resources import Resources

_MOST_BLOCKS = 128
"""More blocks than this lie too far apart to answer in one cycle."""
_TINY_WORDS = 4
"""A RAM with no more words than this is made of flip-flops."""
_SPLIT_WASTE = 1.25
"""Splitting banks for a faster DMA may take this many times the blocks."""
_SHORT_STRIDE = 16


@dataclass(frozen=True)
class Tenant:
    """A design that needs room on a card."""

    design: Design
    logic: Resources
    """With all its workers."""
    streamed: Set[str]
    """The arrays that it goes through in order."""
    workers: int = 1

    def use_of(self, memory: Memory) -> Use:
        """Whose an array is."""
        parts = self.design.parallelism
        if not parts or all(each.name != memory.name for each in parts.worker.memories):
            return "own"
        if memory.name in parts.shared:
            return "shared"
        return "private" if memory.local else "replicated"

    def copies_of(self, memory: Memory) -> int:
        """Of one that is not shared. The master has its own copy of a replicated array."""
        parts = self.design.parallelism
        if not parts or self.use_of(memory) == "own":
            return 1
        return self.workers + any(each.name == memory.name for each in parts.master.memories)


@dataclass(frozen=True)
class Allocation:
    """The arrays of each tenant, and all that the card then holds."""

    arrays: list[list[ArrayPlan]]
    resources: Resources


def streamed_arrays(info: KernelInfo) -> set[str]:
    """Those whose indices move by a short, constant step in every inner loop that uses them."""
    scattered = {
        name
        for loop in info.loops
        for name, stride in loop.strides.items()
        if loop.innermost and (stride is None or abs(stride) > _SHORT_STRIDE)
    }
    return {array.name for array in info.arrays} - scattered


def allocate(board: Board, tenants: Sequence[Tenant]) -> Allocation:
    """Place every array. The result may still be too large, which `Board.misfit` tells."""
    bus = Bus(board)
    scalar_bits = max(sum(each.bits for each in tenant.design.scalars) for tenant in tenants)
    logic = sum((tenant.logic for tenant in tenants), cost.fixed_cost(bus, scalar_bits))
    for tenant in tenants:
        if parts := tenant.design.parallelism:
            logic += cost.team_cost(bus, parts, tenant.workers)
    memories = {
        (number, memory.name): memory
        for number, tenant in enumerate(tenants)
        for memory in tenant.design.memories
        if memory.ports
    }
    by_size = sorted(memories, key=lambda key: -memories[key].depth * memories[key].bits)
    own = [key for key in by_size if tenants[key[0]].use_of(memories[key]) == "own"]
    movable = [key for key in own if _cache_saves_room(bus, memories[key])]
    movable.sort(key=lambda key: key[1] not in tenants[key[0]].streamed)
    cached = {key for key in movable if _is_too_large(bus, memories[key])}

    while True:
        plans: dict[tuple[int, str], ArrayPlan] = {}
        used = logic
        for key in by_size:
            plans[key] = _best_style(bus, tenants[key[0]], memories[key], key in cached, used)
            used += plans[key].resources
        lacks_ram = {"block_rams", "ultra_rams"}.intersection(used.beyond(board.budget))
        next_out = next((key for key in movable if key not in cached), None)
        if not lacks_ram or next_out is None:
            break
        cached.add(next_out)
    arrays = [[plans[key] for key in memories if key[0] == n] for n in range(len(tenants))]
    return Allocation(arrays, used)


def slot_bytes(bits: int) -> int:
    """The least of 1, 2, 4 and 8 bytes that holds an element."""
    return _power_of_two(-(-bits // 8))


def _power_of_two(least: float) -> int:
    return 1 << max(math.ceil(math.log2(least)), 0)


def _row_bytes(memory: Memory) -> int:
    """One word of every bank, in the board's memory."""
    return memory.banks * memory.lanes * slot_bytes(memory.element_bits)


def _line_bytes(bus: Bus, memory: Memory) -> int:
    return max(bus.line_bytes, _row_bytes(memory))


def _cache_saves_room(bus: Bus, memory: Memory) -> bool:
    return memory.words * _row_bytes(memory) > CACHE_LINES * _line_bytes(bus, memory)


def _is_too_large(bus: Bus, memory: Memory) -> bool:
    plans = (_plan(bus, memory, False, style) for style in _styles(bus.board))
    return all(_blocks(plan.resources) > _MOST_BLOCKS for plan in plans)


def _blocks(resources: Resources) -> int:
    return resources.block_rams + resources.ultra_rams


def _styles(board: Board) -> dict[Style, tuple[RamShape, ...]]:
    styles: dict[Style, tuple[RamShape, ...]] = {"block_ram": board.device.block_ram_shapes}
    if board.resources.ultra_rams:
        styles["ultra_ram"] = board.device.ultra_ram_shapes
    return styles


def _best_style(
    bus: Bus, tenant: Tenant, memory: Memory, is_cached: bool, used: Resources
) -> ArrayPlan:
    """The cheapest kind of RAM among those that still have room."""
    board, use = bus.board, tenant.use_of(memory)
    copies = Network(tenant.workers).lanes if use == "shared" else tenant.copies_of(memory)

    def plan_in(style: Style) -> ArrayPlan:
        if use == "shared":
            return _shared(bus, memory, tenant, style)
        one = _plan(bus, memory, is_cached, style)
        return one.model_copy(
            update={"use": use, "copies": copies, "resources": one.resources * copies}
        )

    if memory.words <= _TINY_WORDS * (copies if use == "shared" else 1):
        return plan_in("flip_flops")

    def preference(plan: ArrayPlan) -> tuple[bool, bool, float]:
        own = "block_rams" if plan.style == "block_ram" else "ultra_rams"
        is_full = own in (used + plan.resources).beyond(board.budget)
        return is_full, _blocks(plan.resources) > _MOST_BLOCKS * copies, board.price(plan.resources)

    return min(map(plan_in, _styles(board)), key=preference)


def _shared(bus: Bus, memory: Memory, tenant: Tenant, style: Style) -> ArrayPlan:
    """A bank for each lane of the network."""
    parts, workers = tenant.design.parallelism, tenant.workers
    is_summed = parts is not None and memory.name in parts.summed
    banks, slot = Network(workers).lanes, slot_bytes(memory.element_bits)
    if memory.lanes * slot > bus.bytes:
        raise Infeasible(
            f"the cores share {memory.name}, so its words cannot be wider than the bus"
        )
    rows = -(-memory.words // banks)
    stride_bytes = min(banks * memory.lanes * slot, bus.bytes)
    storage, _ = _storage(bus.board, style, banks, rows, memory.bits)
    return ArrayPlan(
        memory=memory,
        slot_bytes=slot,
        line_bytes=None,
        parts=1,
        rows=rows,
        stride_bytes=stride_bytes,
        style=style,
        resources=storage + cost.network_cost(bus, memory, workers, 8 * stride_bytes, is_summed),
        use="shared",
        copies=banks,
    )


def _storage(board: Board, style: Style, rams: int, rows: int, bits: int) -> tuple[Resources, int]:
    """What some equal RAMs take, and how many blocks behind one another make the depth of each."""
    if style == "flip_flops":
        held = rams * bits * (rows + 2)  # with both ports' outputs
        return Resources(registers=held, luts=held), 1
    counts = [
        (-(-rows // depth) * -(-bits // width), -(-rows // depth))
        for depth, width in _styles(board)[style]
    ]
    blocks, stacked = min(counts)
    return Resources(**{f"{style}s": rams * blocks}), stacked


def _plan(bus: Bus, memory: Memory, is_cached: bool, style: Style) -> ArrayPlan:
    """The array in the most parts that the bus can feed and that waste few blocks."""
    plan = whole = _split(bus, memory, is_cached, style, parts=1)
    if style == "flip_flops" or not plan.is_in_buffer:
        return plan
    useful_bytes = _power_of_two(bus.bytes_per_cycle(bus.board.most_mhz))
    while plan.stride_bytes < useful_bytes:
        finer = _split(bus, memory, is_cached, style, 2 * plan.parts)
        if _blocks(finer.resources) > _SPLIT_WASTE * _blocks(whole.resources):
            break
        plan = finer
    return plan


def _split(bus: Bus, memory: Memory, is_cached: bool, style: Style, parts: int) -> ArrayPlan:
    slot = slot_bytes(memory.element_bits)
    line = _line_bytes(bus, memory)
    words = CACHE_LINES * line // _row_bytes(memory) if is_cached else memory.words
    rows = -(-words // parts)
    row = parts * memory.banks * memory.lanes  # elements
    group = min(row, bus.bytes // slot)
    column = min(memory.lanes, group)  # the elements in a word of one RAM
    rams, bits = row // column, column * memory.element_bits

    storage, stacked = _storage(bus.board, style, rams, rows, bits)
    layout = cost.RamLayout(memory, parts, group, bus.bytes // (group * slot), stacked)
    logic = cost.banks_cost(bus, layout, is_moved=is_cached or not memory.local)
    if is_cached:
        logic += cost.cache_cost(bus, memory)
    return ArrayPlan(
        memory=memory,
        slot_bytes=slot,
        line_bytes=line if is_cached else None,
        parts=parts,
        rows=rows,
        stride_bytes=group * slot,
        style=style,
        resources=storage + logic,
    )
