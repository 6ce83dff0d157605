"""Phase 2, staticMem: every region becomes static arrays, and every pointer an index.

`region_layouts` sizes the application's regions and `allocations` the kernel's own. `aliasing`
joins those that overlapped, `arrays` names an array for each field, and `pointer_lowering` rewrites
the body to use them.
"""

from dataclasses import dataclass

from a3d.abi.interface import Port
from a3d.extraction.host.layout import Layout
from a3d.extraction.ir.body import Body, Unsupported
from a3d.extraction.ir.opcodes import Opcode
from a3d.extraction.ir.regions import Field
from a3d.extraction.passes.names import SourceNames
from a3d.extraction.passes.order import analyse
from a3d.extraction.passes.pointsto import Alias
from a3d.extraction.prepare.aliasing import find_alias
from a3d.extraction.prepare.allocations import reserve
from a3d.extraction.prepare.arrays import Arrays, StaticArray
from a3d.extraction.prepare.pointer_lowering import lower_pointers
from a3d.extraction.prepare.recorded import Recorded
from a3d.extraction.prepare.region_layouts import lay_out_regions


@dataclass(frozen=True)
class StaticKernel:
    """A kernel without pointers, and the layout by which the host fills its ports."""

    body: Body
    arrays: Arrays
    used: list[StaticArray]

    @property
    def layout(self) -> Layout:
        """That of the body with pointers."""
        return self.arrays.layout


def static_memory(layout: Layout, recorded: Recorded, headroom: float) -> StaticKernel:
    """Each overlap that it finds, and each path that it must give up, makes it start again."""
    aliases: list[Alias] = []
    body = layout.points.body
    while True:
        sightings = recorded.sightings(layout)
        lay_out_regions(layout, sightings, recorded, headroom)
        try:
            if alias := find_alias(layout, sightings):
                aliases.append(alias)
            else:
                slots = reserve(layout, recorded, headroom)
                arrays = Arrays(layout)
                return _with_ports(lower_pointers(arrays, slots), arrays)
        except Unsupported as problem:
            body.cut(problem.op, problem.reason)
        points = analyse(body, aliases)
        layout = Layout(points, SourceNames(points))


def _with_ports(body: Body, arrays: Arrays) -> StaticKernel:
    """Add the arrays that a body uses to the layout's ports."""
    layout = arrays.layout
    accessed = {op.symbol for op in body.ops_of(Opcode.READ, Opcode.WRITE)}
    used = [array for array in arrays.by_name.values() if array.name in accessed]
    for array in used:
        if array.is_port and array.field:
            layout.ports.append(_data_port(layout, array, array.field))
            layout.port_of[array.field] = array.name
        elif array.is_port and array.lists:
            layout.ports.append(_block_port(array))
            layout.placement(array.lists).block_port = array.name
        elif array.counts:
            placement = layout.placement(array.counts)
            layout.ports.append(_count_port(array, placement.capacity))
            placement.count_port = array.name
    return StaticKernel(body, arrays, used)


def _data_port(layout: Layout, array: StaticArray, field: Field) -> Port:
    return Port(
        name=array.name,
        direction=field.direction,
        element=layout.element(field),
        bits=8 * array.type.size,
        depth=array.depth,
        largest=None,
    )


def _block_port(array: StaticArray) -> Port:
    return Port(
        name=array.name,
        direction="inout",
        element="int32",
        bits=32,
        depth=array.depth,
        largest=None,
    )


def _count_port(array: StaticArray, capacity: int) -> Port:
    return Port(
        name=array.name,
        direction="in",
        element="int32",
        bits=capacity.bit_length() + 1,
        depth=None,
        largest=capacity,
    )
