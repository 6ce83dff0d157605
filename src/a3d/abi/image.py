"""Port images: the contents of every port before or after one call.

A file is the 8 bytes `A3DPORT1`, then for each port in order a little-endian 64-bit count and that
many elements. An array's elements past its count are not in use.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from a3d.abi.interface import Interface
from a3d.support.errors import A3dError

MAGIC = b"A3DPORT1"
PRODUCTION_CALLS = "production"
"""The folder beside a kernel's `calls` with some calls of the `production` run, if it has any."""
Image = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class CallFiles:
    """One recorded call in a `calls` folder: `NAME.in` and `NAME.out`."""

    name: str
    before: Path
    after: Path


def list_calls(folder: Path) -> list[CallFiles]:
    """The calls in a folder, in the order in which the application made them."""
    return [
        CallFiles(path.stem, path, path.with_suffix(".out")) for path in sorted(folder.glob("*.in"))
    ]


def write_image(path: Path, interface: Interface, image: Image) -> None:
    """Store one array per port."""
    with path.open("wb") as file:
        file.write(MAGIC)
        for port in interface.ports:
            values = np.asarray(image[port.name], port.dtype)
            file.write(values.size.to_bytes(8, "little") + values.tobytes())


def read_image(path: Path, interface: Interface) -> Image:
    """Load one array per port."""
    data = path.read_bytes()
    if not data.startswith(MAGIC):
        raise A3dError(f"{path} is not a port image of format 1")
    image, at = {}, len(MAGIC)
    for port in interface.ports:
        count = int.from_bytes(data[at : at + 8], "little")
        start = at + 8
        at = start + count * port.dtype.itemsize
        if at > len(data):
            raise A3dError(f"{path} is truncated: it ends inside port {port.name}")
        image[port.name] = np.frombuffer(data, port.dtype, count, start).copy()
    if at != len(data):
        raise A3dError(f"{path} holds more than the ports of {interface.top}")
    return image
