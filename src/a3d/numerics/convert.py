"""Libraries that run a kernel on the application's own types, whatever does the arithmetic."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from a3d.abi import library
from a3d.abi.interface import Interface, Port
from a3d.extraction.prepare.kernel import SOURCE
from a3d.numerics.formats import RECORD, Contrast, Formats, PortGuard
from a3d.support import process
from a3d.support.templates import literal

CONVERSIONS = Path(__file__).parent / "native" / "convert.cpp"
FORMATTED = "formatted.so"
"""The C++ kernel on hardware ports. `native_library` builds it when it is given no hardware."""


class Packing(NamedTuple):
    """How a code is sent: in this many bytes, with zeros above this many bits."""

    size: int = 8
    bits: int = 64


def prepared_library(prepared: Path, out: Path) -> Path:
    """Build the prepared kernel, with native types, in the folder `out`."""
    out.mkdir(parents=True, exist_ok=True)
    top = Interface.load(prepared / "interface.json").top
    return library.compile_kernel(prepared / SOURCE, top, out / "prepared.so")


def native_library(numerics: Path, hardware: Path | None, out: Path) -> Path:
    """Build the conversions and host guards around a library on hardware ports, in `out`.

    Without such a library, the C++ kernel in its chosen formats takes its place.
    """
    out.mkdir(parents=True, exist_ok=True)
    interface = Interface.load(numerics / "interface.json")
    hardware = hardware or library.compile_kernel(numerics / SOURCE, interface.top, out / FORMATTED)
    table = port_table(numerics)
    if not table:
        return hardware
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "ports.h").write_text(table, encoding="utf-8")
        command = [*library.COMPILER, *library.SHARED, f"-I{scratch}", f"-I{library.NATIVE}"]
        names = ['-DA3D_PORTS="ports.h"', f"-DA3D_LIBRARY={literal(str(hardware.absolute()))}"]
        process.run(
            [*command, *names, CONVERSIONS, "-ldl", "-o", out / "native.so"],
            what="compiling the conversions",
        )
    return out / "native.so"


def coded_ports(numerics: Path) -> list[str]:
    """The names of the ports that are converted."""
    formats = Formats.load(numerics / RECORD)
    ports = Interface.load(numerics / "interface.json").ports
    return [port.name for port in ports if formats.coded(port)]


def port_table(numerics: Path, packings: Mapping[str, Packing] = {}) -> str:
    """The header that convert.cpp needs, or nothing if it would have nothing to do.

    The codes of a port that `packings` does not name are as the kernel's C++ takes them.
    """
    interface = Interface.load(numerics / "interface.json")
    formats = Formats.load(numerics / RECORD)
    rows = [
        _row(number, port, formats, packings.get(port.name, Packing()))
        for number, port in enumerate(interface.ports)
        if formats.coded(port)
    ]
    if not rows and not formats.library_functions:
        return ""
    return (
        f"constexpr uint64_t MOST_CALLS = {formats.most_calls or '~0ull'};\n"
        f"constexpr int PORT_COUNT = {len(interface.ports)};\n"
        f"constexpr Port PORTS[] = {{{''.join(rows)}{{-1}}}};\n"
        f"constexpr Contrast CONTRASTS[] = {{{''.join(_contrast_rows(interface, formats))}{{-1}}}};\n"
        f"const Sample SAMPLES[] = {{{''.join(_sample_rows(formats))}{{}}}};\n"
    )


def _sample_rows(formats: Formats) -> Iterator[str]:
    """Each `Sample` of convert.cpp."""
    for function in formats.library_functions:
        kind = function.native_cpp
        adapter = "binary" if function.is_binary else "unary"
        for sample in function.samples:
            yield f'{{"{function.symbol}", {adapter}<{kind}, {function.symbol}>, {sample}}},\n'


def _row(number: int, port: Port, formats: Formats, packing: Packing) -> str:
    """A `Port` of convert.cpp."""
    group, guard = formats.groups[port.group or ""], formats.ports.get(port.name, PortGuard())
    flags = (group.native == "float32", port.direction != "out", port.direction != "in")
    logarithms = (group.log_step, group.integer - 1)
    kind = (group.kind == "float", group.width)
    wholes = (number, port.depth or 1, *flags, *kind, *packing, *logarithms)
    reals = (group.step, group.limit, guard.least_input, guard.least_output)
    cells = [
        *(str(int(x)) for x in wholes),
        *(float(x).hex() for x in reals),
        str(int(guard.may_be_zero)),
    ]
    return f"{{{', '.join(cells)}}},\n"


def _contrast_rows(interface: Interface, formats: Formats) -> Iterator[str]:
    """Each `Contrast` of convert.cpp."""
    numbers = {port.name: str(number) for number, port in enumerate(interface.ports)}
    references = numbers | {Contrast.ONE: "ONE", Contrast.EACH_OTHER: "EACH_OTHER"}
    singles = {port.name for port in interface.ports if port.element == "float32"}
    for name, guard in formats.ports.items():
        for each in guard.contrasts:
            reals = (x.hex() for x in (each.least, each.absolute, each.relative))
            cells = [numbers[name], references[each.against], str(int(each.against in singles))]
            yield f"{{{', '.join([*cells, *reals])}}},\n"
