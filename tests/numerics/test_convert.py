"""The host's conversions give the codes that the formats define, also when they are packed."""

import ctypes
from itertools import pairwise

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
extern "C" uint32_t hardware(const void *const *, const a3d::Pieces *pieces, const uint64_t *, const void **results) {
  const int sizes[] = {SIZES};
  for (int n = 0; n < PORTS; n++) {
    char *end = kept[n];
    for (a3d::Piece piece : pieces[n]) end = (char *)mempcpy(end, piece.elements, piece.count * piece.step);
    results[n] = memcpy(moved[n], kept[n], COUNT * sizes[n]);
    memcpy(moved[n], kept[n] + COUNT / 2 * sizes[n], COUNT / 2 * sizes[n]);
  }
  return 0;
}

extern "C" const a3d::Converter a3d_convert;
extern "C" uint32_t exchange(const void *const *given, const a3d::Pieces *pieces, const uint64_t *counts,
                             const void **results) {
  uint32_t status = a3d_convert.exchange(given, pieces, counts, results);
  a3d_convert.write_back();
  return status;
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
    values[400:1100] = values[2500:3100] = 0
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


def in_pieces(values):
    """The values as one member of some rows, and the pieces that they lie in."""
    rows = np.full((COUNT, 3), 7, values.dtype)
    rows[:, 1] = values
    ends = [0, 5, 700, 3000, COUNT]
    pieces = [(rows[a:, 1].ctypes.data, b - a, rows.strides[0]) for a, b in pairwise(ends)]
    return rows, np.array(pieces, np.uint64)


@pytest.mark.parametrize("is_in_pieces", [False, True])
def test_codes_and_results(conversions, is_in_pieces):
    inputs = [values_for(form) for form in FORMATS]
    pointers = ctypes.c_void_p * len(inputs)
    given, results = pointers(*(values.ctypes.data for values in inputs)), pointers()
    counts = (ctypes.c_uint64 * len(inputs))(*[COUNT] * len(inputs))
    scattered = [in_pieces(values) for values in inputs]
    table = np.array([(pieces.ctypes.data, len(pieces)) for _, pieces in scattered], np.uint64)
    pieces = ctypes.c_void_p(table.ctypes.data if is_in_pieces else None)
    assert conversions.exchange(given, pieces, counts, results) == 0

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
        if is_in_pieces:
            rows, _ = scattered[number]
            assert rows[:, 1].tobytes() == expected.tobytes(), form
            assert (rows[:, ::2] == 7).all()
        else:
            assert ctypes.string_at(results[number], values.nbytes) == expected.tobytes(), form
