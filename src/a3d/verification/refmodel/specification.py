"""The parts of an accelerator's specification that are not in its records as they stand."""

import re

from a3d.abi.interface import Interface, Port
from a3d.numerics.formats import EXPONENT_BITS, Formats

_PAGE = 4096


def windows(interface: Interface) -> list[tuple[Port, int]]:
    """Each port's address in the model.

    They start on pages of their own, after that of the registers.
    """
    found, address = [], _PAGE
    for port in interface.ports:
        found.append((port, address))
        address += -(-(port.depth or 1) * port.dtype.itemsize // _PAGE) * _PAGE
    return found


def origins(source: str) -> dict[str, str]:
    """What the kernel's source says of each parameter."""
    notes = re.findall(
        r"^ +[\w :]+ &?(\w+)(?:\[.*?\])?,? +// (.*)$", source.partition("\n) {")[0], re.MULTILINE
    )
    return {name: note.strip() for name, note in notes}


def meaning(port: Port, formats: Formats) -> str:
    """How a port's bits are read."""
    if not (coded := formats.coded(port)):
        kind = {"f": "IEEE 754", "i": "two's complement", "u": "unsigned"}[port.dtype.kind]
        return kind if port.largest is None else f"a count, from 0 to {port.largest}"
    if coded.kind == "fixed":
        return f"two's complement, times 2^{coded.integer - coded.width}"
    if coded.kind == "float":
        exponent = coded.integer - coded.mantissa - 255
        return f"m times 2^(e {exponent:+}): a two's-complement m above {EXPONENT_BITS} bits of unsigned e"
    return "always zero" if coded.kind == "zero" else "unused by the hardware"


def host_guards(interface: Interface, formats: Formats) -> list[str]:
    """What the hardware leaves to its host."""
    found = []
    if any(port.depth for port in interface.ports):
        found.append(
            "The data fits the ports' elements, and no array that is written overlaps another in the host."
        )
    for name, guard in formats.ports.items():
        if guard.least_input:
            found.append(
                f"Each element that is read from `{name}` is +0, or at least {guard.least_input:.4g} in size."
            )
        if guard.least_output:
            zero = "zero, or " if guard.may_be_zero else ""
            found.append(
                f"Each result in `{name}` is {zero}at least {guard.least_output:.4g} in size."
            )
        elif not guard.may_be_zero:
            found.append(f"No result in `{name}` is zero.")
        for contrast in guard.contrasts:
            found.append(
                f"The results in `{name}` are not all nearer to `{contrast.against}` than both"
                f" {contrast.least:.4g} and {contrast.absolute:.4g} + {contrast.relative:.4g} of their size."
            )
    if formats.most_calls:
        found.append(f"The run has offloaded fewer than {formats.most_calls:,} calls.")
    return found
