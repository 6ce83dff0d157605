"""Pointer lowering: pointers become indices, and loads and stores checked accesses to arrays.

The points-to analysis has said which field each access reaches, and each field has an array. All
that is left of a pointer at run time is which element it is at.

    p = step atoms, i, 24                   n = read @atoms_count
    q = offset member p, 8          ->      j = at i, n
    v = load q                              v = read @y, j
"""

from dataclasses import replace

from a3d.extraction.host.layout import NO_OBJECT, UNKNOWN_OBJECT, code_regions
from a3d.extraction.ir.body import Body, Hint, IndexedMember, Op, local_name
from a3d.extraction.ir.builder import BodyBuilder
from a3d.extraction.ir.opcodes import EQ, NE, SLT, Opcode, Reading
from a3d.extraction.ir.regions import Pointee, Region
from a3d.extraction.ir.verifier import verify
from a3d.extraction.passes.order import STATIC, run_passes
from a3d.extraction.prepare.allocations import Slot
from a3d.extraction.prepare.arrays import Arrays, StaticArray
from a3d.extraction.prepare.heap_lowering import HeapLowering
from a3d.extraction.prepare.indices import ZERO, Arithmetic, Pointer
from a3d.llvm.model import Constant, Value
from a3d.llvm.types import I32, I64, POINTER, VOID


def lower_pointers(arrays: Arrays, slots: dict[Op, Slot]) -> Body:
    """A new body without pointers. The original is left as it was."""
    body = _PointerLowering(arrays, slots).run()
    verify(body, after=lower_pointers)
    run_passes(body, STATIC)
    return body


class _PointerLowering:
    def __init__(self, arrays: Arrays, slots: dict[Op, Slot]) -> None:
        self.arrays, self.slots, self.points = arrays, slots, arrays.layout.points
        old = self.points.body
        self.body = replace(old, blocks={}, hints=dict(old.hints), arrays={})
        self.definitions = old.definitions()
        self.pointers: dict[str, Pointer] = {}
        self.heap = HeapLowering(arrays, slots, self._index_at)
        self.need_identity = self._regions_that_need_identity()

    def _regions_that_need_identity(self) -> set[Region]:
        """Those whose pointers are compared with one another, or stored.

        All pointers that the host could not follow get one index, which is no use for either.
        """

        def regions(ops: list[Op]) -> set[Region]:
            places = [self.points.place(op.args[0]) for op in ops]
            return {place.region for place in places if place}

        old = self.points.body
        relations = old.ops_of(Opcode.ICMP, Opcode.DISTANCE, Opcode.PRECEDES)
        compared = regions([op for op in relations if all(map(local_name, op.args))])
        return (compared - code_regions(self.points)) | regions(old.ops_of(Opcode.STORE))

    def run(self) -> Body:
        phis: dict[Op, list[Op]] = {}
        for label, ops in self.points.body.blocks.items():
            self.body.blocks[label] = []
            for op in ops:
                self._begin(op, self.body.blocks[label])
                if op.kind is Opcode.PHI and op.type == POINTER:
                    start = _pointer_at(self.points.places[op.name], ZERO)
                    phis[op] = [self.to.phi(I32) for _ in start.levels]
                    self._define(op, replace(start, indices=[phi.value for phi in phis[op]]))
                elif op.type == POINTER:
                    self._define(op, self._pointer(op))
                else:
                    self._other(op)
        # Only now are the pointers on the loops' back edges known.
        for op, index_phis in phis.items():
            self._fill_phis(op, index_phis)
        return self.body

    def _begin(self, op: Op, ops: list[Op]) -> None:
        """From now on append to `ops`, on behalf of an operation."""
        self.to = BodyBuilder(self.body, ops, op.place)
        self.math = Arithmetic(self.to, op)

    def _fill_phis(self, op: Op, index_phis: list[Op]) -> None:
        for label, arg in zip(op.labels, op.args, strict=True):
            self._begin(op, [])
            pointer = self._measured_from(self.points.places[op.name], arg)
            for phi, index in zip(index_phis, pointer.indices, strict=True):
                phi.args.append(index)
                phi.labels.append(label)
            self.body.blocks[label][-1:-1] = self.to.ops

    def _define(self, op: Op, pointer: Pointer) -> None:
        """Note a pointer's indices. The innermost, if it is new, takes over the pointer's name."""
        self.pointers[op.name] = pointer
        index, hint = local_name(pointer.indices[-1]), self.body.hints.get(op.name)
        if index and index not in self.definitions and hint and not hint.is_address:
            self.body.hints.setdefault(index, Hint(hint.name, hint.identity))

    def _measured_from(self, place: Pointee, value: Value) -> Pointer:
        if not local_name(value):
            return _pointer_at(place, Constant(I32, NO_OBJECT))
        levels = place.region.levels(place.within)
        return self.math.moved(self.pointers[local_name(value)], place.offset, levels)

    def _index_at(self, place: Pointee, value: Value) -> Value:
        return self._measured_from(place, value).indices[0]

    def _pointer(self, op: Op) -> Pointer:
        place = self.points.places[op.name]
        match op.kind:
            case Opcode.OFFSET:
                base = self.pointers[local_name(op.args[0])]
                return replace(base, offset=base.offset + op.number)
            case Opcode.STEP:
                base = self._measured_from(place, op.args[0])
                index = self.math.narrow(op.args[1], self.definitions)
                return self.math.stepped(base, index, op.number)
            case Opcode.SELECT:
                yes, no = (self._measured_from(place, arg) for arg in op.args[1:])
                pairs = zip(yes.indices, no.indices, strict=True)
                return replace(yes, indices=[self.to.select(op.args[0], *pair) for pair in pairs])
            case Opcode.ALLOCATE:
                return _pointer_at(place, self.heap.allocate(self.to, op))
            case Opcode.FUNCTION:
                return _pointer_at(place, Constant(I32, op.number))
            case Opcode.LOAD if not self.arrays.is_implied(self.points.fields[op.name]):
                return _pointer_at(place, self._load_index(op, place.region))
        return _pointer_at(place, ZERO)

    def _load_index(self, load: Op, target: Region) -> Value:
        array, subscript = self._element(load)
        index = array.read(self.to, *subscript)
        if target in self.need_identity and array.is_port:
            is_known = self.to.compare(NE, index, UNKNOWN_OBJECT)
            self.to.check(is_known, "a pointer to memory of unknown extent")
        return index

    def _other(self, op: Op) -> None:
        """An operation whose result is no pointer. That keeps its name, and so its uses."""
        if op.kind is Opcode.LOAD:
            array, subscript = self._element(op)
            self.to.ops.append(replace(op, kind=Opcode.READ, args=subscript, symbol=array.name))
        elif op.kind is Opcode.STORE:
            self._store(op)
        elif op.kind is Opcode.RELEASE:
            self.heap.release(self.to, op)
        elif op.kind is Opcode.BLOCK_SIZE:
            self._copy(op, self.heap.block_size(self.to, op))
        elif op.kind is Opcode.DEPTH:
            fits = self.to.compare(SLT, op.args[0], Constant(I64, self.slots[op].bytes))
            self.to.check(fits, "a recursion that is deeper than its stack")
            self._copy(op, op.args[0])
        elif op.args and op.args[0].type == POINTER:
            self._relation(op)
        else:
            self.to.ops.append(replace(op, args=list(op.args), labels=list(op.labels)))
            ends_entry = op.kind is Opcode.BR and len(self.body.blocks) == 1
            if ends_entry:
                self._clear_counters()

    def _copy(self, op: Op, value: Value) -> None:
        """Give an operation's name to a 64-bit value, by a sum that the simplifier removes."""
        self.to.ops.append(replace(op, kind=Opcode.ADD, args=[value, Constant(I64, 0)]))

    def _clear_counters(self) -> None:
        self.to.ops[:0] = [
            Op(Opcode.WRITE, self.body.fresh(), VOID, [ZERO], symbol=counter.name)
            for counter in self.heap.counters
        ]

    def _store(self, op: Op) -> None:
        array, subscript = self._element(op)
        value = op.args[0]
        if target := self.points.fields[op.name].target:
            (value,) = self._measured_from(target, value).indices
        write = replace(op, kind=Opcode.WRITE, args=[value, *subscript], symbol=array.name)
        self.to.ops.append(write)

    def _element(self, op: Op) -> tuple[StaticArray, list[Value]]:
        """The array of a load or a store, and its index if it has one."""
        field = self.points.fields[op.name]
        array, region = self.arrays.of_field[field], field.region
        pointer = self.pointers[local_name(op.args[-1])]
        outer, *inner = self.math.moved(pointer, field.offset, field.levels).indices
        position = self.arrays.checked(self.to, region, outer)
        if self.arrays.is_single(region):
            self.to.check(self.to.compare(EQ, outer, 0), "the use of a null pointer")
            position = ZERO
        # The member arrays are laid out in row-major order.
        for level, index in zip(field.levels[1:], inner, strict=True):
            assert level.span
            row = self.math.plus(ZERO, position, level.length)
            length, member = Constant(I32, level.length), IndexedMember(region, level.span)
            column = self.to.add(Opcode.AT, I32, index, length, member=member)
            position = self.math.plus(row, column)
        return array, [] if array.depth is None else [position]

    def _relation(self, op: Op) -> None:
        """A comparison of two pointers, or their distance."""
        first, second = (self.points.place(arg) for arg in op.args)
        place = self.points.places.get(op.name) or first
        if place is None and op.kind is Opcode.DISTANCE:
            self._copy(op, Constant(I64, 0))
            return
        related = place and second and second.region is place.region
        if place is None or (op.kind is Opcode.PRECEDES and not related):
            # Both are null, or they cannot overlap and either answer will do.
            self.to.ops.append(replace(op, kind=Opcode.ICMP, args=[ZERO, ZERO]))
            return
        sides = [self._measured_from(place, arg) for arg in op.args]
        (left, unit), (right, _) = map(self.math.position, sides)
        if first is None or second is None:
            left, right = (side.indices[0] for side in sides)
        if op.kind is Opcode.DISTANCE:
            self._distance(op, left, right, unit)
            return
        # An index may be negative, where an address is not.
        predicate = SLT if op.kind is Opcode.PRECEDES else op.predicate.read_as(Reading.SIGNED)
        self.to.ops.append(replace(op, kind=Opcode.ICMP, args=[left, right], predicate=predicate))

    def _distance(self, op: Op, left: Value, right: Value, unit: int) -> None:
        """The distance between two positions, which count `unit` bytes."""
        apart = self.to.binary(Opcode.SUB, left, right)
        if apart.type != I64:
            apart = self.to.add(Opcode.SEXT, I64, apart)
        factor, divisor = (unit // op.number, 1) if unit % op.number == 0 else (unit, op.number)
        scaled = self.math.plus(Constant(I64, 0), apart, factor)
        self.to.ops.append(replace(op, kind=Opcode.SDIV, args=[scaled, Constant(I64, divisor)]))


def _pointer_at(place: Pointee, index: Value) -> Pointer:
    """A pointer to one of a region's elements, and to the first of each member on the way."""
    levels = place.region.levels(place.within)
    return Pointer(place.offset, levels, [index] + [ZERO for _ in levels[1:]])
