"""The host's conversions give the codes that the formats define, also when they are packed."""

import ctypes

import numpy as np
import pytest

from a3d.abi import library
from a3d.abi.interface import Interface, Port
from a3d.numerics import convert
from a3d.numerics.formats import RECORD, Format, Formats
from a3d.support import process

COUNT = 4001
FORMATS = [
    Format(native=native, kind=kind, width=width, integer=integer, reason="")
    for native, kind, width, integer in [
        ("float32", "fixed", 7, 3),
        ("float32", "fixed", 30, -4),
        ("float32", "float", 24, 20),
        ("float64", "fixed", 33, 12),
        ("float64", "fixed", 63, 2),
        ("float64", "float", 39, 9),
        ("float64", "float", 55, -760),
        ("float64", "zero", 2, 2),
    ]
]
# The first half of each port's codes is kept, and then gets those of the second half.
HARDWARE = """
#include "a3d_exchange.h"
extern "C" char kept[PORTS][8 * COUNT];
char kept[PORTS][8 * COUNT], moved[PORTS][8 * COUNT];
extern "C" uint32_t hardware(const void *const *given, const uint64_t *, const void **results) {
  const int sizes[] = {SIZES};
  for (int n = 0; n < PORTS; n++) {
    memcpy(kept[n], given[n], COUNT * sizes[n]);
    results[n] = memcpy(moved[n], given[n], COUNT * sizes[n]);
    memcpy(moved[n], kept[n] + COUNT / 2 * sizes[n], COUNT / 2 * sizes[n]);
  }
  return 0;
}
"""


def size_of(form):
    return next(size for size in (1, 2, 4, 8) if form.width <= 8 * size)


def values_for(form):
    """The first half has values that fit no format; the second has only those that fit."""
    random = np.random.default_rng(form.width)
    values = form.limit * random.uniform(-0.99, 0.99, COUNT) * 2.0 ** -random.integers(0, 70, COUNT)
    values[::7] = form.limit * 2.0 ** -random.integers(1, 290, values[::7].size)
    values[::14] *= -1
    values[:8] = [0, -0.0, np.nan, np.inf, form.limit, -form.limit, 5e-324, -5e-324]
    values = values.astype(form.native)
    values[8:] += 0  # A tiny value may have become a negative zero.
    return values


@pytest.fixture(scope="module")
def conversions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conversions")
    groups = {f"p{number}": form for number, form in enumerate(FORMATS)}
    ports = [
        Port(
            name=name, direction="inout", element="int64", bits=form.width, depth=COUNT, group=name
        )
        for name, form in groups.items()
    ]
    Interface(top="kernel", ports=ports).save(folder / "interface.json")
    Formats(groups=groups).save(folder / RECORD)
    packings = {name: convert.Packing(size_of(form), form.width) for name, form in groups.items()}
    (folder / "ports.h").write_text(convert.port_table(folder, packings))
    sizes = ",".join(str(size_of(form)) for form in FORMATS)
    hardware = HARDWARE.replace("PORTS", str(len(ports))).replace("SIZES", sizes)
    (folder / "hardware.cpp").write_text(hardware.replace("COUNT", str(COUNT)))
    flags = ["-O3", "-march=native", "-shared", "-fPIC", f"-I{folder}", f"-I{library.NATIVE}"]
    names = ['-DA3D_PORTS="ports.h"', "-DA3D_LINKED=hardware"]
    sources = [convert.CONVERSIONS, folder / "hardware.cpp"]
    process.run([*library.COMPILER, *flags, *names, *sources, "-o", folder / "convert.so"])
    return ctypes.CDLL(str(folder / "convert.so"))


def test_codes_and_results(conversions):
    inputs = [values_for(form) for form in FORMATS]
    pointers = ctypes.c_void_p * len(inputs)
    given, results = pointers(*(values.ctypes.data for values in inputs)), pointers()
    counts = (ctypes.c_uint64 * len(inputs))(*[COUNT] * len(inputs))
    assert conversions.a3d_convert(given, counts, results) == 0

    kept = bytes((ctypes.c_char * (8 * COUNT * len(inputs))).in_dll(conversions, "kept"))
    for number, (form, values) in enumerate(zip(FORMATS, inputs, strict=True)):
        wide, half = values.astype(np.float64), COUNT // 2
        fits = np.where(wide == 0, ~np.signbit(wide), np.abs(wide) < form.limit)
        codes = np.where(fits, form.encode(np.where(fits, wide, 0)), -(1 << form.width - 1))
        sent = np.frombuffer(kept, f"u{size_of(form)}", COUNT, 8 * COUNT * number)
        assert (sent == codes.view(np.uint64) & np.uint64((1 << form.width) - 1)).all(), form

        moved = codes[half : 2 * half]
        decoded = moved * form.step
        if form.kind == "float":
            decoded = np.ldexp((moved >> 8) * form.step, moved & 255)
        expected = values.copy()
        expected[:half] = np.where(moved == codes[:half], values[:half], decoded)
        assert ctypes.string_at(results[number], values.nbytes) == expected.tobytes(), form
