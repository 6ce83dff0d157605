"""Resources and critical path of a netlist of a device's primitives, by static timing analysis.

Nothing is placed, so a wire's delay comes from a wire-load model: it grows with the logarithm of
the number of pins that the wire drives. A core's RAM ports carry the delays of the RAMs behind them.
"""

import graphlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from a3d.support.errors import A3dError
from a3d.technology.devices import Device, Primitive
from a3d.technology.resources import Resources

_RAM_ANSWER = re.compile(r"(.*)_b\d+_p\d_rdata")
_RAM_REQUEST = re.compile(r".*_b\d+_p\d_(en|addr|we|wdata|add)")


@dataclass(frozen=True)
class Mapped:
    """One module on a device."""

    resources: Resources
    delay_ns: float
    """The longest path between registers, without their own time."""
    path: tuple[tuple[str, float], ...] = ()
    """The signals on it that still have a name from the Verilog, each with its arrival time."""


def analyse_netlist(
    device: Device, module: dict[str, Any], registered: Container[str] = ()
) -> Mapped:
    """`module` is from Yosys's JSON netlist. The arrays `registered` answer from a register."""
    cells = [cell for cell in module["cells"].values() if cell["type"] != "$scopeinfo"]
    loads = Counter(net for cell in cells for _, net in _pins(cell, "input"))

    def wire_ns(net: int) -> float:
        return device.wire_ns + device.fanout_ns * math.log2(loads[net])

    used: Counter[str] = Counter()
    arcs: defaultdict[int, dict[int, float]] = defaultdict(dict)  # by output net and input net
    ends = []  # nets at which a path stops, each with the time that is still needed there
    for cell in cells:
        primitive = _primitive(device, cell["type"])
        used.update(primitive.uses)
        inputs = _pins(cell, "input")
        if primitive.delay_ns is None:
            # A register takes its data from the LUT beside it, and its controls from afar.
            ends += [(net, wire_ns(net)) for pin, net in inputs if pin in ("CE", "LSR", "R", "S")]
            continue
        for output_pin, output in _pins(cell, "output"):
            for pin, net in inputs:
                delay = primitive.fast_arcs.get((pin, output_pin), primitive.delay_ns)
                if pin not in primitive.direct_pins:
                    delay += wire_ns(net)
                arcs[output][net] = max(delay, arcs[output].get(net, 0))

    arrival: dict[int, float] = {}
    for name, port in module["ports"].items():
        if (answer := _RAM_ANSWER.fullmatch(name)) and answer[1] not in registered:
            arrival |= dict.fromkeys(port["bits"], device.ram_read_ns)
        elif _RAM_REQUEST.fullmatch(name):
            ends += [(net, device.ram_request_ns) for net in port["bits"]]
    try:
        for net in graphlib.TopologicalSorter(arcs).static_order():
            if net in arcs:
                arrival[net] = max(arrival.get(source, 0) + ns for source, ns in arcs[net].items())
    except graphlib.CycleError:
        raise A3dError("the design has a loop of logic without a register") from None
    finishes = [(ns, net) for net, ns in arrival.items()]
    finishes += [(arrival[net] + ns, net) for net, ns in ends if net in arrival]
    if not finishes:
        return Mapped(Resources(**used), 0)
    delay_ns, last = max(finishes)
    names = _names(module)
    nets = _latest_path(last, arcs, arrival)
    path = tuple((names[net], arrival.get(net, 0)) for net in nets if net in names)
    return Mapped(Resources(**used), delay_ns, path)


def _latest_path(
    last: int, arcs: Mapping[int, Mapping[int, float]], arrival: Mapping[int, float]
) -> list[int]:
    """The nets that decide when one is ready, from the first to that one."""
    nets = [last]
    while sources := arcs.get(nets[-1]):
        nets.append(max((arrival.get(net, 0) + ns, net) for net, ns in sources.items())[1])
    return nets[::-1]


def _names(module: dict[str, Any]) -> dict[int, str]:
    """A net that has several gets the shortest, which is the one nearest to the top."""
    named = [name for name, signal in module["netnames"].items() if not signal["hide_name"]]
    longest_first = sorted(named, key=len, reverse=True)
    return {net: name for name in longest_first for net in module["netnames"][name]["bits"]}


def _primitive(device: Device, cell: str) -> Primitive:
    for primitive in device.primitives:
        if re.fullmatch(primitive.pattern, cell):
            return primitive
    raise A3dError(f"the design maps to a {cell} cell, which the delay model does not cover")


def _pins(cell: dict[str, Any], direction: str) -> list[tuple[str, int]]:
    """Each pin's name, with each of its nets that is not a constant."""
    return [
        (pin, net)
        for pin, nets in cell["connections"].items()
        if cell["port_directions"][pin] == direction
        for net in nets
        if isinstance(net, int)
    ]
