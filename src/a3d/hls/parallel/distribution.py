"""Loop distribution (fission) with strip mining: a recurrence moves into a loop of its own.

    for (i...)                        for (each strip of iterations) {
      total += f(i);          ->        for (i in the strip) terms[i] = f(i);      runs in parallel
                                        for (i in the strip) total += terms[i];    runs in order
                                      }

No operation is regrouped, so an IEEE sum or a search for the first best value keeps every bit.
"""

import math
from collections import defaultdict

from a3d.hls.ir.builder import Builder
from a3d.hls.ir.edit import carry, preheader, substitute
from a3d.hls.ir.model import TRUE, Array, Block, Exit, Kernel, Node, const
from a3d.hls.parallel.loop_shape import COUNT_BITS, CountedLoop
from a3d.hls.parallel.team import tail_label

_SHORTEST_STRIP, _LONGEST_STRIP = 256, 1 << 15


def distribute(kernel: Kernel, shape: CountedLoop) -> None:
    """Afterwards the loop carries only inductions and reductions. The CFG has changed."""
    loop, tail = shape.loop, shape.tail
    header, before = loop.header, preheader(loop)
    label, entries, iterations = header.label, shape.leave.count, header.count
    length = min(max(2 * max(header.trips, default=0), _SHORTEST_STRIP), _LONGEST_STRIP)
    strips = sum(math.ceil(trips / length) * count for trips, count in header.trips.items())
    (_, entry), back, leave = loop.entries[0], shape.back, shape.leave
    count = shape.trip_count(Builder(before))

    # The loop over strips carries all that the old loop did.
    left = Node("param", COUNT_BITS, name="iterations_left")
    carried = [Node("param", param.width, name=param.name) for param in header.params]
    strip = Block("strip", [left, *carried], label=f"{label}_strips")
    before.exits = [Exit(TRUE, strip, [count, *entry.args], entries)]
    build = Builder(strip)
    is_last = build.compare("ult", left, length + 1)
    size = build.select(is_last, left, const(length, COUNT_BITS))
    rest = build.binary("sub", left, length)
    end = Block("end_of_strip")
    end.exits = [
        Exit(build.invert(is_last), strip, [rest, *back.args], strips - entries),
        Exit(is_last, leave.target, leave.args, entries),
    ]

    rows = list(zip(header.params, carried, back.args, strict=True))
    stays = [row for row in rows if row[0] not in tail.params]
    moves = [row for row in rows if row[0] in tail.params]
    in_order = Block("tail", [param for param, _, _ in moves], label=tail_label(label))
    header.params = [param for param, _, _ in stays]
    entry.args = [first for _, first, _ in stays]
    back.args = [following for _, _, following in stays]
    entry.count, strip.exits = strips, [entry]
    leave.target, leave.args = in_order, [*(first for _, first, _ in moves), const(0, COUNT_BITS)]
    for block in loop.blocks:
        block.ops = [node for node in block.ops if node not in tail.operations]

    place, tail_place = (Node("param", COUNT_BITS, name="place_in_strip") for _ in range(2))
    in_order.params.append(tail_place)
    writer, reader = Builder(shape.latch), Builder(in_order)
    read = {}
    for number, value in enumerate(tail.inputs):
        terms = Array(f"a3d_{label}_{len(kernel.arrays)}_{number}", "shared", length, value.width)
        kernel.arrays.append(terms)
        writer.emit("store", 0, writer.resize(place, terms.index_bits), TRUE, value, array=terms)
        index = reader.resize(tail_place, terms.index_bits)
        read[value] = reader.emit("load", value.width, index, TRUE, array=terms)
    in_order.ops += tail.operations

    next_place = writer.binary("add", place, 1)
    carry(loop, place, const(0, COUNT_BITS), next_place)
    back.condition = writer.compare("ult", next_place, size)
    leave.condition = writer.invert(back.condition)
    back.count, leave.count = iterations - strips, strips
    next_place = reader.binary("add", tail_place, 1)
    goes_on = reader.compare("ult", next_place, size)
    again = [*(following for _, _, following in moves), next_place]
    in_order.exits = [
        Exit(goes_on, in_order, again, back.count),
        Exit(reader.invert(goes_on), end, [], strips),
    ]
    substitute(in_order, read)
    header.trips = in_order.trips = _in_strips(header.trips, length)
    kernel.blocks += [strip, in_order, end]


def _in_strips(trips: dict[int, float], length: int) -> dict[int, float]:
    found: defaultdict[int, float] = defaultdict(float)
    for whole, entries in trips.items():
        full, rest = divmod(whole - 1, length)
        found[length] += full * entries
        found[rest + 1] += entries
    return dict(found)
