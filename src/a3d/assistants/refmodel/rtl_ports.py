"""The ports of an elaborated module, from Verilator's syntax tree and C++ header."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from a3d.assistants.refmodel.interface import Pin
from a3d.support.errors import A3dError

_Node = Mapping[str, Any]
_PACKED = re.compile(
    r"VL_(?:IN|OUT)(?:8|16|64|W)?\(&(?:__SYM__)?(?P<name>\w+),(?P<high>\d+),(?P<low>\d+)"
)
_UNPACKED = re.compile(
    r"VlUnpacked<.*/\*(?P<high>\d+):(?P<low>\d+)\*/.*> &(?:__SYM__)?(?P<name>\w+);"
)


@dataclass(frozen=True)
class UnpackedArray:
    """The shape of such a port. A model sees it as one vector, with the lowest index in the lowest bits."""

    ranges: Sequence[tuple[int, int]]
    """The left and right bound of each dimension, outermost first."""
    element_width: int

    def elements(self) -> Iterator[tuple[tuple[int, ...], int]]:
        """The indices of each element, and its first bit in the vector."""
        indices = (range(min(bounds), max(bounds) + 1) for bounds in self.ranges)
        return zip(itertools.product(*indices), itertools.count(step=self.element_width))


def read_ports(
    tree: _Node, module: _Node, header: str
) -> tuple[list[Pin], dict[str, UnpackedArray]]:
    """Every port of the top module, and the shapes of those that are unpacked arrays."""
    types = {each["addr"]: each for table in tree["miscsp"] for each in table.get("typesp", [])}
    # The header has the packed widths worked out, whatever structures and parameters make them up.
    widths = {
        found["name"]: int(found["high"]) - int(found["low"]) + 1
        for pattern in (_PACKED, _UNPACKED)
        for found in pattern.finditer(header)
    }
    ports, arrays = [], {}
    for variable in module.get("stmtsp", []):
        if not variable.get("isPrimaryIO"):
            continue
        name, width = variable["verilogName"], widths.get(variable["name"], 0)
        if ranges := list(_unpacked_ranges(types, variable["dtypep"])):
            arrays[name] = UnpackedArray(ranges, width)
            width *= math.prod(abs(left - right) + 1 for left, right in ranges)
        ports.append(_port(name, variable["direction"], width))
    return ports, arrays


def _unpacked_ranges(types: Mapping[str, _Node], address: str) -> Iterator[tuple[int, int]]:
    node = types.get(address)
    while node and node["type"] in ("UNPACKARRAYDTYPE", "REFDTYPE"):
        if node["type"] == "UNPACKARRAYDTYPE":
            left, right = node["declRange"].strip("[]").split(":")
            yield int(left), int(right)
        node = types.get(node["refDTypep"])


def _port(name: str, direction: str, width: int) -> Pin:
    try:
        return Pin.model_validate({"name": name, "direction": direction.lower(), "width": width})
    except ValidationError:
        raise A3dError(
            f"the RTL's port `{name}` cannot be compared: ports must be plainly named inputs and outputs of "
            "up to 4,096 bits, or arrays of that size. Wrap the module in one that has only those."
        ) from None
