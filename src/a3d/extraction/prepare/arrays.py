"""The static arrays and scalars that take the place of a kernel's memory: one for each field.

This is the change from an array of structs to a struct of arrays. A pointer field holds indices.

    struct { double x; Node *next; } *nodes;    ->      double x[N]; int next_index[N], nodes_count;
"""

from dataclasses import dataclass

from a3d.extraction.emit.identifiers import Identifiers, identifier, shortest_names
from a3d.extraction.emit.syntax import type_name
from a3d.extraction.host.layout import Layout
from a3d.extraction.ir.builder import BodyBuilder
from a3d.extraction.ir.opcodes import Opcode
from a3d.extraction.ir.regions import Field, Region
from a3d.llvm.model import Constant, Value
from a3d.llvm.types import I32, VOID, FloatType, Type


@dataclass(frozen=True)
class StaticArray:
    """A port or a local variable of the prepared kernel."""

    name: str
    type: Type
    unsigned: bool = False
    depth: int | None = None
    """None for a scalar."""
    field: Field | None = None
    counts: Region | None = None
    """The region whose elements in use it counts."""
    is_port: bool = False
    lists: Region | None = None
    """The region whose table of heap blocks it is."""

    def read(self, to: BodyBuilder, *subscript: Value) -> Value:
        """Append a read of it."""
        return to.add(Opcode.READ, self.type, *subscript, symbol=self.name)

    def write(self, to: BodyBuilder, value: Value, *subscript: Value) -> None:
        """Append a write to it."""
        to.add(Opcode.WRITE, VOID, value, *subscript, symbol=self.name)

    @property
    def is_real(self) -> bool:
        """Whether it holds real numbers."""
        return isinstance(self.type, FloatType)

    @property
    def is_constant(self) -> bool:
        """Whether the kernel only reads it."""
        return self.is_port and not self.lists and not (self.field and self.field.written)

    @property
    def native_type(self) -> str:
        """Its element in plain C++."""
        return type_name(self.type, self.unsigned)


class Arrays:
    """All of them by name, in the order of the parameters."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.names = layout, Identifiers()
        self.by_name: dict[str, StaticArray] = {}
        self.of_field: dict[Field, StaticArray] = {}
        self.count_of: dict[Region, StaticArray] = {}
        self.blocks_of: dict[Region, StaticArray] = {}
        self.stems: dict[Region, str] = {}
        """What a region's count, bound and flags are named after."""
        labels = layout.names.fields
        fields = [field for field in layout.points.fields_of_all() if not self.is_implied(field)]
        stems = shortest_names({one: labels[one].words for one in fields if not one.target})
        pointers = shortest_names({one: labels[one].words for one in fields if one.target})
        stems |= {field: f"{stem}_index" for field, stem in pointers.items()}
        for region in layout.points.regions:
            own = [field for field in fields if field.region is region]
            for field in sorted(own, key=lambda field: field.offset):
                self.of_field[field] = self._add(self._array(field, stems[field]))
            if len(own) == 1:
                self.stems[region] = self.of_field[own[0]].name
            else:
                self.stems[region] = identifier(layout.names.regions[region].words[-1:])
            placement, is_port = layout.placement(region), region in layout.points.host
            if placement.lists_blocks:
                name = self.names.take(f"{self.stems[region]}_blocks")
                table = StaticArray(
                    name, I32, depth=placement.capacity, is_port=is_port, lists=region
                )
                self.blocks_of[region] = self._add(table)
            if (own or placement.lists_blocks) and is_port and not self.is_single(region):
                name = self.names.take(f"{self.stems[region]}_count")
                count = StaticArray(name, I32, counts=region, is_port=True)
                self.count_of[region] = self._add(count)

    def _array(self, field: Field, stem: str) -> StaticArray:
        is_scalar = self.is_single(field.region) and field.repeats == 1
        capacity = self.layout.placement(field.region).capacity
        return StaticArray(
            name=self.names.take(stem),
            type=I32 if field.target else field.type,
            unsigned=self.layout.element(field).startswith("u"),
            depth=None if is_scalar else capacity * field.repeats,
            field=field,
            is_port=field.region in self.layout.points.host,
        )

    def is_single(self, region: Region) -> bool:
        """Whether a region is always one element."""
        placement = self.layout.placement(region)
        outside = region in self.layout.points.host
        return not region.stride and (placement.window if outside else placement.capacity == 1)

    def is_implied(self, field: Field) -> bool:
        """Whether a field is the pointer to a window, and so always has index 0."""
        return field.target is not None and self.layout.placement(field.target.region).window

    def checked(self, to: BodyBuilder, region: Region, index: Value) -> Value:
        """An index, with a check that it is among a region's elements in use."""
        count: Value = Constant(I32, self.layout.placement(region).capacity)
        if region in self.count_of:
            count = self.count_of[region].read(to)
        return to.add(Opcode.AT, I32, index, count)

    def local(self, region: Region, word: str, depth: int | None = None) -> StaticArray:
        """A new integer, or an array of them, for keeping track of an allocation in a region."""
        name = self.names.take(f"{self.stems[region]}_{word}")
        return self._add(StaticArray(name, I32, depth=depth))

    def _add(self, array: StaticArray) -> StaticArray:
        self.by_name[array.name] = array
        return array
