"""Lowering the memory intrinsics, memcpy, memmove and memset, to loads and stores of fields.

Each field will be an array of its own, so bytes cannot be copied as such. The points-to analysis
says which fields lie under them. An indexed array of more than a few elements gets a loop.

    struct { double x; int id; } *p, *q;        for (n = 0; n < count; n++) {
    memcpy(p, q, count * 16);              ->     p[n].x = q[n].x; p[n].id = q[n].id; ...
                                                }

Bytes under no known field are copied as integers, which dead store elimination mostly removes.
"""

import itertools
import math
import struct
from dataclasses import replace

from a3d.extraction.ir.body import Body, Hint, Op, Unsupported, integer, known, local_name
from a3d.extraction.ir.builder import BodyBuilder
from a3d.extraction.ir.opcodes import EQ, MEMORY_INTRINSICS, SLT, ULT, Opcode
from a3d.extraction.ir.regions import Level, Pointee
from a3d.extraction.passes.pointsto import PointsTo
from a3d.llvm.model import Constant, Value
from a3d.llvm.types import I1, I8, I32, I64, POINTER, FloatType, IntType, Type

_MAX_UNROLLED_VALUES = 256
_MAX_UNROLLED_ELEMENTS = 4
_MAX_COUNT = 1 << 28


def expand_memory_intrinsic(body: Body, points: PointsTo) -> bool:
    """Expand the one whose data is best known, which gives the others types; or say False.

    The analysis must then run again. Fills of arrays that are next in line go along with the first.
    """

    def known_fields(op: Op) -> int:
        return sum(len(place.region.fields) for place in _places(op, points))

    waiting = sorted(body.ops_of(*MEMORY_INTRINSICS), key=known_fields, reverse=True)
    fills = list(itertools.takewhile(lambda op: _fills_whole_elements(op, points), waiting))
    for op in fills or waiting[:1]:
        _Expansion(body, points, op).run()
    return bool(waiting)


def _fills_whole_elements(op: Op, points: PointsTo) -> bool:
    """Whether it is a memset that covers the same fields whichever other such fill comes first."""
    place = points.place(op.args[0])
    if op.kind is not Opcode.MEMSET or place is None or known(op.args[2]) is not None:
        return False
    return place.region.stride > 0 and place.offset == 0


def _pointers(op: Op) -> list[Value]:
    """The destination, and the source if there is one."""
    return op.args[:1] if op.kind is Opcode.MEMSET else op.args[:2]


def _places(op: Op, points: PointsTo) -> list[Pointee]:
    return [place for place in map(points.place, _pointers(op)) if place]


class _Expansion:
    """The new blocks join the body last, so it is intact if this raises `Unsupported`."""

    def __init__(self, body: Body, points: PointsTo, op: Op) -> None:
        self.body, self.op = body, op
        self.places = _places(op, points)
        self.label = next(label for label, ops in body.blocks.items() if op in ops)
        """Of the block that `to` fills."""
        self.to = BodyBuilder(body, [], op.place)
        self.finished: dict[str, list[Op]] = {}
        self.unrolled = 0

    def run(self) -> None:
        op, pointers, length = self.op, _pointers(self.op), self.op.args[2]
        if len(self.places) < len(pointers):
            raise Unsupported(op, "the use of a null pointer")
        if op.kind is Opcode.MEMSET and known(op.args[1]) is None:
            # Only single bytes can take a variable's value. Say so before any other reason.
            self._fill(self._scalar(0, 8))
        first, ops = self.label, self.body.blocks[self.label]
        position = ops.index(op)
        self.to.ops = ops[:position]
        size = known(length)
        if size is not None and any(place.region.fields for place in self.places):
            self._cover(pointers, 0, size)
        else:
            stride = self._element_size(length)
            self._loop(pointers, 0, self._count(length, stride), stride)
        self.finished[self.label] = self.to.ops + ops[position + 1 :]
        self.body.relabel(ops[-1].labels, first, self.label)
        self.body.blocks |= self.finished

    def _element_size(self, length: Value) -> int:
        """The bytes to cover in each iteration, where the length or the layout is unknown."""
        innermost = [place.region.locate(place).levels[-1] for place in self.places]
        strides = [level.stride for level in innermost if level.stride]
        if strides:
            return math.lcm(*strides)
        multiple = known(length) or self._factors(length)[1]
        return self._scalar(0, math.gcd(multiple, 8)).size

    def _factors(self, length: Value) -> tuple[Value, int]:
        """A length as a value times a constant."""
        maker = self.body.definitions().get(local_name(length))
        if maker and maker.kind is Opcode.MUL:
            for factor, other in (maker.args, maker.args[::-1]):
                if size := known(factor):
                    return other, size
        return length, 1

    def _count(self, length: Value, stride: int) -> Value:
        """The elements in a length, after guards that they are whole and fit 32 bits."""
        to = self.to
        count, size = self._factors(length)
        if size % stride == 0:
            count = to.binary(Opcode.MUL, count, Constant(I64, size // stride))
        else:
            count = to.binary(Opcode.UDIV, length, Constant(I64, stride))
            covered = to.binary(Opcode.MUL, count, Constant(I64, stride))
            to.require(to.compare(EQ, covered, length), f"a {self.op.kind} of part of an element")
        to.require(to.compare(ULT, count, Constant(I64, _MAX_COUNT)), f"a huge {self.op.kind}")
        return to.add(Opcode.TRUNC, I32, count)

    def _loop(self, pointers: list[Value], start: int, count: Value, stride: int) -> None:
        """Cover `count` elements from the pointers, which are `start` bytes into the whole."""
        to, one = self.to, Constant(I32, 1)
        header, inside, after = (self.body.fresh() for _ in range(3))
        forwards: Value = Constant(I1, 1)
        if self.op.kind is Opcode.MEMMOVE:
            forwards = to.add(Opcode.PRECEDES, I1, *pointers)
        preheader = self._continue_in(header, [header])

        phi = to.phi(I32)
        counter = phi.value
        self.body.hints[phi.name] = Hint("n")
        self._continue_in(inside, [inside, after], to.compare(SLT, counter, count))

        last = to.binary(Opcode.SUB, count, one, nsw=True)
        from_end = to.binary(Opcode.SUB, last, counter, nsw=True)
        index = to.add(Opcode.SEXT, I64, to.select(forwards, counter, from_end))
        elements: list[Value] = [to.step(pointer, index, stride) for pointer in pointers]
        self._cover(elements, start, stride, is_element=True)
        phi.args = [Constant(I32, 0), to.binary(Opcode.ADD, counter, one, nsw=True)]
        latch = self._continue_in(after, [header])
        phi.labels = [preheader, latch]

    def _continue_in(self, label: str, targets: list[str], *condition: Value) -> str:
        """End the current block, start another, and return the label of the one that ended."""
        self.to.branch(targets, *condition)
        ended = self.label
        self.finished[ended] = self.to.ops
        self.label, self.to.ops = label, []
        return ended

    def _cover(
        self, pointers: list[Value], start: int, length: int, is_element: bool = False
    ) -> None:
        """Cover `length` bytes from the pointers, which are `start` bytes into the whole."""
        op, to = self.op, self.to
        delayed: list[tuple[Value, Value]] = []
        done = 0
        while done < length:
            here = [to.member(pointer, done) for pointer in pointers]
            array = self._array(start + done, length - done, length if is_element else None)
            if array:
                level, count = array
                size = count * level.stride
                if level.span:
                    for pointer in here:
                        self.body.arrays.setdefault(local_name(pointer), set()).add(size)
                self._loop(here, start + done, Constant(I32, count), level.stride)
                done += size
                continue
            kind = self._scalar(start + done, length - done)
            value = self._fill(kind) if op.kind is Opcode.MEMSET else to.load(kind, here[1])
            if op.kind is Opcode.MEMMOVE:
                # The two sides may overlap, so every load comes before the first store.
                delayed.append((value, here[0]))
            else:
                to.store(value, here[0])
            done += kind.size
            self.unrolled += 1
            if self.unrolled > _MAX_UNROLLED_VALUES:
                reason = f"a {op.kind} of more than {_MAX_UNROLLED_VALUES} separate values"
                raise Unsupported(op, reason)
        for value, address in delayed:
            to.store(value, address)

    def _array(self, offset: int, left: int, element: int | None) -> tuple[Level, int] | None:
        """An indexed array that is worth a loop from here, and how many elements are covered.

        `element` is the stride of the loop that we are in already.
        """
        for place in self.places:
            here = replace(place, offset=place.offset + offset)
            for level in place.region.locate(here).levels:
                room = left
                if level.span:
                    position = place.region.fold(here.offset, level.span.size).offset
                    room = min(left, level.span.end - position)
                if level.stride in (0, element):
                    continue
                if room // level.stride > _MAX_UNROLLED_ELEMENTS:
                    return level, room // level.stride
        return None

    def _scalar(self, offset: int, left: int) -> Type:
        """The type of a field here, or else the widest integer that ends before the next field."""
        for kind in self._field_types(offset):
            if kind.size <= left:
                return kind
        for size in (8, 4, 2):
            fits = size <= left and offset % size == 0
            if fits and not any(self._field_types(offset + ahead) for ahead in range(1, size)):
                return IntType(8 * size)
        return I8

    def _field_types(self, offset: int) -> list[Type]:
        """The types of the fields that start some bytes into the destination or the source."""
        types = []
        for place in self.places:
            folded = place.region.locate(replace(place, offset=place.offset + offset)).offset
            types += [kind for start, kind in place.region.fields if start == folded]
        return types

    def _fill(self, kind: Type) -> Value:
        """What memset gives a field of some type."""
        given = self.op.args[1]
        byte = known(given)
        if byte is None and kind == given.type == I8:
            return given
        if byte is None or (byte and kind in (POINTER, I1)):
            reason = "a memset of wide values with a byte that is not a constant number"
            raise Unsupported(self.op, reason)
        data = bytes([byte & 255]) * kind.size
        if isinstance(kind, FloatType):
            (real,) = struct.unpack("d" if kind.bits == 64 else "f", data)
            return Constant(kind, real)
        if isinstance(kind, IntType):
            return integer(kind, int.from_bytes(data))
        return Constant(kind, 0)
