"""One recorded call as a launch on the GPU."""

import struct
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from a3d.extraction.closure.model import CallClosure, is_library
from a3d.snapshot.image import OFFSET_BITS, MemoryImage
from a3d.support.errors import A3dError
from a3d.verification.gpu.cubin import Cubin
from a3d.verification.gpu.driver import Gpu
from a3d.verification.gpu.signature import Signature

_SIZES, _POINTER = struct.Struct("<7I"), struct.Struct("<Q")
_FRAME = 1


def launch(
    gpu: Gpu, cubin: Cubin, closure: CallClosure, signature: Signature, memory: MemoryImage
) -> MemoryImage:
    """The same call, with the memory that the GPU left in place of what the translation did."""
    objects = _objects(memory.before.tobytes(), memory)
    bases = _variables(gpu, cubin, closure, objects)
    allocated = {
        number: gpu.allocate(len(data)) for number, data in objects.items() if number not in bases
    }
    bases |= allocated
    for number, offset in map(_parts, memory.pointers_before.tolist()):
        target, within = _pointer(objects[number], offset)
        _POINTER.pack_into(objects[number], offset, bases.get(target, 0) + within)
    for number, data in objects.items():
        gpu.write(bases[number], bytes(data))

    recorded = _objects(memory.before.tobytes(), memory)[_FRAME]
    sizes, parameters = _arguments(signature, sorted(closure.slots), objects, recorded)
    gpu.launch(cubin.symbol(closure.functions[0].symbol), sizes, parameters)

    left = {
        number: bytearray(gpu.read(bases[number], len(data))) for number, data in objects.items()
    }
    expected = _objects(memory.after.tobytes(), memory)
    # A pointer comes back as the recorded one exactly if it leads to the same place.
    for number, offset in map(_parts, memory.pointers_after.tolist()):
        target = _pointer(expected[number], offset)[0]
        within = _POINTER.unpack_from(left[number], offset)[0] - bases.get(target, 0)
        _POINTER.pack_into(left[number], offset, ((target << OFFSET_BITS) + within) % 2**64)
    for address in allocated.values():
        gpu.free(address)
    # The arguments are the launch's own copy, so no kernel changes them.
    left[_FRAME] = expected[_FRAME]
    return replace(memory, after=np.frombuffer(b"".join(left.values()), np.uint8))


def _objects(data: bytes, memory: MemoryImage) -> dict[int, bytearray]:
    bounds = zip(memory.sizes.tolist(), np.cumsum(memory.sizes).tolist(), strict=True)
    return {
        number: bytearray(data[end - size : end]) for number, (size, end) in enumerate(bounds, 1)
    }


def _parts(address: int) -> tuple[int, int]:
    return divmod(address, 1 << OFFSET_BITS)


def _pointer(data: bytearray, offset: int) -> tuple[int, int]:
    return _parts(_POINTER.unpack_from(data, offset)[0])


def _variables(
    gpu: Gpu, cubin: Cubin, closure: CallClosure, objects: dict[int, bytearray]
) -> dict[int, int]:
    """The addresses of the objects that the module already has.

    It lacks the constants that nvcc builds into the code, such as a local array's first values.
    """
    bases = {}
    for position, variable in enumerate(closure.variables):
        number = _pointer(objects[_FRAME], closure.variables_offset + _POINTER.size * position)[0]
        if number not in objects or is_library(variable.unit):
            continue
        if symbol := cubin.find(variable.symbol):
            bases[number], size = gpu.variable(symbol)
            if size != len(objects[number]):
                raise A3dError(
                    f"{variable.title} has {size} bytes on the GPU, and had {len(objects[number])} here"
                )
    return bases


def _arguments(
    signature: Signature, slots: Sequence[int], objects: dict[int, bytearray], recorded: bytearray
) -> tuple[Sequence[int], list[bytes]]:
    """The launch's sizes and parameters.

    `recorded` is the frame as it was before its pointers led to the GPU.
    """
    sizes, parameters = bytearray(_SIZES.pack(1, 1, 1, 1, 1, 1, 0)), [b""] * signature.parameters
    for argument, slot in zip(signature.arguments, slots[:-1], strict=True):
        value = bytes(objects[_FRAME][slot : slot + argument.size])
        if argument.parameter is None:
            sizes[argument.offset : argument.offset + argument.size] = value
        elif argument.by_address:
            number, offset = _pointer(recorded, slot)
            parameters[argument.parameter] = bytes(objects.get(number, b"")[offset:])
        else:
            parameters[argument.parameter] = (
                parameters[argument.parameter].ljust(argument.offset, b"\0") + value
            )
    return _SIZES.unpack(sizes), parameters
