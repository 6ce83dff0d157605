"""What `malloc` and `free` become once each allocation has its slots.

    one slot       a check that it is large enough, and in a loop a flag that says it is in use
    a pool         a stack of the slots that were freed, and the next slot that was never used

A region may also have a table of blocks. Its entry for the first element of a live block is the
block's size plus one, and all others are zero. The host fills it in for the application's blocks,
and after the call allocates or frees whatever makes the heap agree with it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from a3d.extraction.host.layout import NO_OBJECT
from a3d.extraction.ir.body import Op
from a3d.extraction.ir.builder import BodyBuilder
from a3d.extraction.ir.opcodes import EQ, NE, SGT, SLT, ULE, ULT, Opcode
from a3d.extraction.ir.regions import Pointee
from a3d.extraction.prepare.allocations import Slot
from a3d.extraction.prepare.arrays import Arrays, StaticArray
from a3d.extraction.prepare.indices import ZERO
from a3d.llvm.model import Constant, Value
from a3d.llvm.types import I32, I64

_ONE = Constant(I32, 1)
_FOREIGN = "freeing memory that was allocated before the call"


@dataclass(frozen=True)
class _Pool:
    freed: StaticArray
    depth: StaticArray
    """Of that stack."""
    fresh: StaticArray
    """How many slots have ever been taken."""


class HeapLowering:
    """`index_at` gives a pointer's outermost index, as measured from a place."""

    def __init__(
        self, arrays: Arrays, slots: dict[Op, Slot], index_at: Callable[[Pointee, Value], Value]
    ) -> None:
        self.arrays, self.slots, self.points = arrays, slots, arrays.layout.points
        self.index_at = index_at
        self.in_use: dict[Op, StaticArray] = {}
        """For each single slot in a loop, the flag that says it is not freed yet."""
        self.pools: dict[Op, _Pool] = {}
        for op, slot in slots.items():
            if not slot.reused:
                continue
            region = self.points.places[op.name].region
            if slot.copies == 1:
                self.in_use[op] = arrays.local(region, "in_use")
            else:
                # One more, since a pointer that is not the pool's is put on top and then dropped.
                freed = arrays.local(region, "freed", slot.copies + 1)
                counters = (arrays.local(region, name) for name in ("freed_count", "taken"))
                self.pools[op] = _Pool(freed, *counters)

    @property
    def counters(self) -> list[StaticArray]:
        """The scalars that must be zero when a call begins."""
        of_pools = [each for pool in self.pools.values() for each in (pool.depth, pool.fresh)]
        return [*self.in_use.values(), *of_pools]

    def allocate(self, to: BodyBuilder, op: Op) -> Value:
        """The index of the new block's pointer."""
        slot, size = self.slots[op], op.args[0]
        if size.type != I64:
            size = to.add(Opcode.ZEXT, I64, size)
        fits = to.compare(ULE, size, Constant(I64, slot.bytes))
        to.check(fits, "an allocation that is larger than its static array")
        index: Value = Constant(I32, slot.index)
        if flag := self.in_use.get(op):
            is_free = to.compare(EQ, flag.read(to), 0)
            to.check(is_free, "a second allocation here before the first is freed")
            flag.write(to, _ONE)
        elif pool := self.pools.get(op):
            index = _take(to, pool, slot)
        place = self.points.places[op.name]
        if slot.is_listed:
            entry = to.binary(Opcode.ADD, to.add(Opcode.TRUNC, I32, size), _ONE)
            first = to.binary(Opcode.ADD, index, Constant(I32, slot.first - slot.index), nsw=True)
            self.arrays.blocks_of[place.region].write(
                to, entry, self.arrays.checked(to, place.region, first)
            )
        return index

    def release(self, to: BodyBuilder, op: Op) -> None:
        """Give a block back to the slot, the pool or the application that it came from."""
        pointer = op.args[0]
        place = self.points.place(pointer)
        if place is None:
            return
        for allocation in self.points.allocations(place.region):
            index = self.index_at(self.points.places[allocation.name], pointer)
            if flag := self.in_use.get(allocation):
                before = flag.read(to)
                is_freed = to.compare(EQ, index, self.slots[allocation].index)
                flag.write(to, to.select(is_freed, ZERO, before))
            elif pool := self.pools.get(allocation):
                _give_back(to, pool, self.slots[allocation], index)
        if table := self.arrays.blocks_of.get(place.region):
            # Null goes to the first entry, and leaves it as it is.
            is_null = to.compare(EQ, self.index_at(place, pointer), NO_OBJECT)
            first = to.select(is_null, ZERO, self._first_element(place, pointer))
            position = self.arrays.checked(to, place.region, first)
            entry = table.read(to, position)
            is_live = to.binary(Opcode.OR, is_null, to.compare(NE, entry, 0))
            to.check(is_live, "freeing what is no heap block")
            table.write(to, to.select(is_null, entry, ZERO), position)
        elif place.region in self.points.host:
            # The kernel's own allocations come first in their region.
            reserved = self.arrays.layout.placement(place.region).reserved
            to.require(to.compare(SLT, self.index_at(place, pointer), reserved), _FOREIGN)

    def block_size(self, to: BodyBuilder, op: Op) -> Value:
        """The bytes of the block that a pointer leads to."""
        place = self.points.place(op.args[0])
        if place is None:
            return Constant(I64, 0)
        position = self.arrays.checked(to, place.region, self._first_element(place, op.args[0]))
        entry = self.arrays.blocks_of[place.region].read(to, position)
        to.check(to.compare(SGT, entry, 0), "resizing what is no heap block")
        return to.add(Opcode.ZEXT, I64, to.binary(Opcode.SUB, entry, _ONE, nsw=True))

    def _first_element(self, place: Pointee, pointer: Value) -> Value:
        """The element that a pointer leads into. Its own index may count from another."""
        stride = place.region.stride
        offset = place.offset % stride if stride else place.offset
        return self.index_at(Pointee(place.region, offset), pointer)


def _take(to: BodyBuilder, pool: _Pool, slot: Slot) -> Value:
    depth, fresh = pool.depth.read(to), pool.fresh.read(to)
    can_reuse = to.compare(SGT, depth, 0)
    has_room = to.binary(Opcode.OR, can_reuse, to.compare(SLT, fresh, slot.copies))
    to.check(has_room, "more blocks from here than there is room for")
    top = to.select(can_reuse, to.binary(Opcode.SUB, depth, _ONE, nsw=True), ZERO)
    reused = pool.freed.read(to, to.add(Opcode.AT, I32, top, Constant(I32, slot.copies + 1)))
    offset = to.binary(Opcode.MUL, fresh, Constant(I32, slot.spacing), nsw=True)
    new = to.binary(Opcode.ADD, offset, Constant(I32, slot.index), nsw=True)
    pool.depth.write(to, top)
    pool.fresh.write(to, to.select(can_reuse, fresh, to.binary(Opcode.ADD, fresh, _ONE, nsw=True)))
    return to.select(can_reuse, reused, new)


def _give_back(to: BodyBuilder, pool: _Pool, slot: Slot, index: Value) -> None:
    offset = to.binary(Opcode.SUB, index, Constant(I32, slot.index))
    is_own = to.compare(ULT, offset, slot.copies * slot.spacing)
    depth = pool.depth.read(to)
    pool.freed.write(to, index, to.add(Opcode.AT, I32, depth, Constant(I32, slot.copies + 1)))
    pool.depth.write(to, to.select(is_own, to.binary(Opcode.ADD, depth, _ONE, nsw=True), depth))
