"""Reading and writing one `.snap` file. See docs/dev/snapshot-format.md."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from a3d.support.errors import A3dError

SEGMENT = np.dtype([("region", "<i8"), ("pointer", "<i8"), ("lead", "<i8"), ("count", "<i8")])
"""`count` elements of a region, from `lead` bytes before the pointer that led to them."""
MAGIC, MAGIC_WITH_FATES = b"A3DSNAP1", b"A3DSNAP2"
OFFSET_BITS = 40
"""An address has its offset in these low bits, and above them its object's number, from 1."""
_OFFSET_MASK = (1 << OFFSET_BITS) - 1
_HEADER_BYTES = 32


@dataclass(frozen=True)
class MemoryImage:
    """The objects that one call could reach, before and after it."""

    sizes: NDArray[np.int64]
    before: NDArray[np.uint8]
    after: NDArray[np.uint8]
    pointers_before: NDArray[np.int64]
    """The addresses at which a pointer lies."""
    pointers_after: NDArray[np.int64]
    fates: NDArray[np.int64] | None = None
    """What the call does with each object, unless it keeps them all."""

    def inside(self, addresses: NDArray[np.int64], size: int) -> NDArray[np.int64]:
        """Those addresses at which an object has `size` bytes."""
        object_sizes = np.append(0, self.sizes)[addresses >> OFFSET_BITS]
        room = object_sizes - (addresses & _OFFSET_MASK)
        return np.asarray(addresses[room >= size])

    def values(
        self, addresses: NDArray[np.int64], element: str, after: bool = False
    ) -> NDArray[Any]:
        """The values at some addresses."""
        starts = np.cumsum(self.sizes) - self.sizes
        positions = starts[(addresses >> OFFSET_BITS) - 1] + (addresses & _OFFSET_MASK)
        kind = np.dtype(element)
        data = self.after if after else self.before
        # A view with an element at every byte, since a value need not be aligned.
        everywhere = np.ndarray((max(data.size - kind.itemsize + 1, 0),), kind, data, strides=(1,))
        return np.asarray(everywhere[positions])


def read_memory(path: Path) -> MemoryImage:
    """Load a file, or say what is wrong with it."""
    data = path.read_bytes()
    has_fates = data.startswith(MAGIC_WITH_FATES)
    if not has_fates and not MAGIC.startswith(data[:8]):
        raise A3dError(f"{path} is not a snapshot of format 1 or 2")
    objects, before, after = (int.from_bytes(data[at : at + 8], "little") for at in (8, 16, 24))
    table_size = objects + before + after + (objects if has_fates else 0)
    start = _HEADER_BYTES + 8 * table_size
    table = np.zeros(0, np.int64)
    if len(data) >= start:
        table = np.frombuffer(data, "<i8", table_size, _HEADER_BYTES)
    sizes, pointers = table[:objects], table[objects:]
    total = int(sizes.sum())
    needed = start + 2 * total
    if len(data) != needed:
        problem = "truncated" if len(data) < needed else "damaged"
        raise A3dError(
            f"{path} is {problem}: it has {len(data)} bytes, and its header needs {needed}"
        )
    return MemoryImage(
        sizes=sizes,
        before=np.frombuffer(data, np.uint8, total, start),
        after=np.frombuffer(data, np.uint8, total, start + total),
        pointers_before=pointers[:before],
        pointers_after=pointers[before : before + after],
        fates=pointers[before + after :] if has_fates else None,
    )


def write_memory(path: Path, memory: MemoryImage) -> None:
    """Save a file."""
    lists = [memory.sizes, memory.pointers_before, memory.pointers_after]
    magic, counts = MAGIC, [each.size for each in lists]
    if memory.fates is not None:
        magic = MAGIC_WITH_FATES
        lists.append(memory.fates)
    numbers = np.concatenate([counts, *lists]).astype("<i8")
    path.write_bytes(magic + numbers.tobytes() + memory.before.tobytes() + memory.after.tobytes())
