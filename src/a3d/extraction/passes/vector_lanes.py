"""What LLVM's scalariser leaves of vectors: the casts between lanes of different widths.

It takes a wide lane apart by way of a short vector, and joins narrow ones likewise. No such vector
is ever made here. A lane is computed where it is used, from the scalars that went into it.

    %v = bitcast i64 %x to <2 x i32>                high = lshr x, 32
    %y = extractelement %v, 1               ->      y = trunc i32 high
"""

from collections.abc import Callable, Mapping
from typing import TypeGuard

from a3d.extraction.ir.body import known, local_name
from a3d.extraction.ir.builder import BodyBuilder
from a3d.extraction.ir.opcodes import Opcode
from a3d.llvm.model import Aggregate, Constant, Instruction, Value
from a3d.llvm.types import ArrayType, FloatType, IntType, Type

_MAKERS = ("insertelement", "bitcast")


def is_vector(kind: Type) -> TypeGuard[ArrayType]:
    """Whether a type is a vector's."""
    return isinstance(kind, ArrayType) and kind.vector


def is_lane_operation(it: Instruction) -> bool:
    """Whether an instruction only moves the bits of a vector."""
    if it.opcode in ("extractelement", "insertelement"):
        return known(it.operands[-1]) is not None
    return it.opcode == "bitcast" and (is_vector(it.type) or is_vector(it.operands[0].type))


def _width(kind: Type) -> int:
    return kind.bits if isinstance(kind, IntType | FloatType) else 8 * kind.size


class Lanes:
    """Appends to `to`. `scalar` translates a value that is no vector."""

    def __init__(
        self,
        to: BodyBuilder,
        definitions: Mapping[str, Instruction],
        scalar: Callable[[Value], Value],
    ) -> None:
        self.to, self.definitions, self.scalar = to, definitions, scalar

    def result(self, it: Instruction) -> Value | None:
        """That of a lane operation, unless it is a vector."""
        if is_vector(it.type):
            return None
        if it.opcode == "extractelement":
            return self._lane(it.operands[0], known(it.operands[1]) or 0)
        return self._part(it.operands[0], 0, it.type)

    def _lane(self, vector: Value, number: int) -> Value:
        assert is_vector(vector.type)
        kind = vector.type.element
        if isinstance(vector, Aggregate):
            return self.scalar(vector.elements[number])
        maker = self.definitions.get(local_name(vector))
        if maker is None or maker.opcode not in _MAKERS:
            # It is zeros or undefined, or else its maker has no hardware form and is a guard.
            return Constant(kind, 0.0 if isinstance(kind, FloatType) else 0)
        if maker.opcode == "bitcast":
            return self._part(maker.operands[0], number * _width(kind), kind)
        older, inserted, position = maker.operands
        return self.scalar(inserted) if known(position) == number else self._lane(older, number)

    def _part(self, whole: Value, start: int, kind: Type) -> Value:
        """The bits of a scalar or a vector from `start` on, as another type."""
        to, width = self.to, _width(kind)
        if not is_vector(whole.type):
            return self._part_of_scalar(self.scalar(whole), start, kind)
        lane_width = _width(whole.type.element)
        first, offset = divmod(start, lane_width)
        if width <= lane_width:
            return self._part_of_scalar(self._lane(whole, first), offset, kind)

        wide, narrow = IntType(width), IntType(lane_width)
        joined: Value = Constant(wide, 0)
        for n in range(width // lane_width):
            lane = to.add(Opcode.ZEXT, wide, self._cast(self._lane(whole, first + n), narrow))
            shifted = to.binary(Opcode.SHL, lane, Constant(wide, n * lane_width))
            joined = to.binary(Opcode.OR, joined, shifted)
        return self._cast(joined, kind)

    def _part_of_scalar(self, whole: Value, start: int, kind: Type) -> Value:
        if _width(whole.type) > _width(kind):
            bits = self._cast(whole, IntType(_width(whole.type)))
            shifted = self.to.binary(Opcode.LSHR, bits, Constant(bits.type, start))
            whole = self.to.add(Opcode.TRUNC, IntType(_width(kind)), shifted)
        return self._cast(whole, kind)

    def _cast(self, value: Value, kind: Type) -> Value:
        return value if value.type == kind else self.to.add(Opcode.BITCAST, kind, value)
