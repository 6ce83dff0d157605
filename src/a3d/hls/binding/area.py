"""The estimated area of a netlist.

As in synthesis, logic and register bits that nothing reads cost nothing.
"""

from collections import Counter
from collections.abc import Iterator

from a3d.hls.binding.netlist import (
    AnyOf,
    Element,
    Instance,
    Logic,
    MuxInputs,
    Net,
    Netlist,
    Register,
    Select,
)
from a3d.hls.operators.catalogue import Catalogue
from a3d.hls.scheduling.bits import Bit, varying
from a3d.hls.scheduling.timing import logic_cost

_RELAXED = 0.91
"""Operators are measured at their fastest.

In a design most have time to spare, and are mapped to smaller cells.
"""
_STATUS_REGISTERS = 6
"""`busy`, `done`, and the bits of `status` that a kernel typically raises."""


def live_bits(netlist: Netlist) -> Counter[Net]:
    """For each net, how many of its bits can reach an output: dead logic elimination, by bit."""
    drivers = {element.net: element for element in netlist.elements()}
    roots = [
        netlist.returns,
        netlist.raised,
        *(net for net in netlist.ports if net.direction == "output"),
    ]
    worklist = [bit for net in roots for bit in net.bits]
    seen: set[tuple[Net, int]] = set()
    live: Counter[Net] = Counter()
    while worklist:
        net, place, _ = worklist.pop()
        if net is None or (net, place) in seen:
            continue
        seen.add((net, place))
        live[net] += 1
        if element := drivers.get(net):
            if live[net] == 1:
                worklist += _common_inputs(element)
            if isinstance(element, Register | Select):
                worklist += [signal[place] for signal in element.choice]
    return live


def _common_inputs(element: Element) -> Iterator[Bit[Net]]:
    """What every bit of an element's result is taken to depend on."""
    match element:
        case Instance():
            groups = [*element.operands, (element.go,)]
        case Logic():
            groups = element.operands
        case AnyOf():
            groups = element.conditions
        case Select() | Register():
            groups = element.choice.conditions()
    return (bit for group in groups for bit in group)


def estimate_area(netlist: Netlist, live: Counter[Net], catalogue: Catalogue) -> float:
    """In the technology's unit."""
    gate = catalogue.inline("reduce", 8).area / 7  # of two inputs

    def gates(conditions: list[tuple[Bit[Net], ...]]) -> float:
        return gate * max(sum(map(len, conditions)) - 1, 0)

    def chooser(choice: MuxInputs, bits: int) -> float:
        if len(choice) < 2:
            return 0
        width = len(next(iter(choice)))
        filled = sum(map(varying, choice)) / (width * len(choice))
        return catalogue.mux(bits, len(choice)).area * filled + gates(choice.conditions())

    area = catalogue.register(_STATUS_REGISTERS)
    for element in netlist.elements():
        bits = live[element.net]
        if not bits:
            continue
        match element:
            case Logic():
                area += logic_cost(catalogue, element.op, element.operands, element.table).area
            case Instance():
                area += element.variant.area
                if element.variant.registered:  # those registers are elements of their own
                    area -= catalogue.register(sum(map(len, element.operands)), enable=False)
            case AnyOf():
                area += gates(element.conditions)
            case Select(quiet=True):
                area += gates(element.choice.conditions())
            case Select():
                area += chooser(element.choice, bits)
            case Register() if element.lut_share:
                area += bits * element.lut_share
            case Register():
                always_written = () in element.choice.conditions()
                reset_area = gate * bits if element.control else 0
                area += catalogue.register(bits, enable=not always_written)
                area += chooser(element.choice, bits) + reset_area
    return area * (_RELAXED if catalogue.technology.liberty else 1)
