"""The layout of a call's buffer, which the shell, the driver and the self-test share.

    0     the receipt: the build (8 bytes), the status (4) and the call's serial number (4)
    64    the header: a slot of 8 bytes for each scalar, written ones first, and then for each array
    ...   the arrays, wherever their slots say

An array's slot holds its offset in blocks of 64 bytes, and then its length in bytes.
"""

from a3d.hls.design import Scalar
from a3d.system.model import ArrayPlan, Core, System
from a3d.system.shell.geometry import BLOCK_BYTES

RECEIPT_BYTES = 16
HEADER_OFFSET = BLOCK_BYTES
SLOT_BYTES = 8


def slots(core: Core) -> list[Scalar | ArrayPlan]:
    """What the header holds for a kernel, in order."""
    scalars = sorted(core.design.scalars, key=lambda scalar: not scalar.written)
    return [*scalars, *(array for array in core.arrays if array.is_in_buffer)]


def results(core: Core) -> list[Scalar]:
    """The scalars that come back in the header's first slots."""
    return [scalar for scalar in core.design.scalars if scalar.written]


def header_bytes(system: System) -> int:
    """The room for the header. It is the same for all kernels."""
    return whole_blocks(SLOT_BYTES * max(1, *(len(slots(core)) for core in system.cores)))


def whole_blocks(size: int) -> int:
    """Some bytes, rounded up to where the next thing may start."""
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES
