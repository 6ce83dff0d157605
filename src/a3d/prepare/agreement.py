"""Comparing two texts of one kernel on calls that were never recorded."""

import tempfile
from pathlib import Path

import numpy as np

from a3d.errors import Mismatch
from a3d.numerics.judge import differs
from a3d.ports import library
from a3d.ports.image import Image, list_calls, read_image, write_image
from a3d.ports.interface import Interface
from a3d.process import ToolFailed

_CALLS, _SECONDS = 2, 20


def compare_on_altered_calls(source: Path, reference: Path, interface: Interface, calls: Path) -> None:
    """Fail if `source` stops or gives other results on an altered call that `reference` completes."""
    with tempfile.TemporaryDirectory() as name:
        scratch, chance = Path(name), np.random.default_rng(1)
        ours, theirs = (
            library.compile_kernel(path, interface.top, scratch / f"{n}.so")
            for n, path in enumerate((source, reference))
        )
        for call in list_calls(calls)[-_CALLS:]:
            for wholes in (False, True):
                write_image(
                    scratch / "in", interface, _altered(interface, read_image(call.before, interface), wholes, chance)
                )
                try:
                    (expected,) = library.run_library(theirs, interface, [scratch / "in"], timeout=_SECONDS)
                except ToolFailed:
                    continue  # The alteration broke an assumption, such as that a divisor is not zero.
                if expected.status:
                    continue
                (actual,) = library.run_library(ours, interface, [scratch / "in"], timeout=10 * _SECONDS)
                wrong = [port for port, values in expected.image.items() if differs(values, actual.image[port]).any()]
                if actual.status or wrong:
                    what = "a guard fails" if actual.status else f"{wrong[0]} differs"
                    raise Mismatch(f"on a call with altered inputs, {what}; the tools' own kernel completes that call")


def _altered(interface: Interface, image: Image, wholes: bool, chance: np.random.Generator) -> Image:
    """Reals change a little. With `wholes`, neighbouring elements of integer arrays change places too."""
    altered = dict(image)
    for port in interface.ports:
        values = image[port.name]
        if port.group:
            with np.errstate(all="ignore"):
                altered[port.name] = (values * chance.uniform(0.99, 1, values.size)).astype(port.dtype)
        elif wholes and port.depth and not port.name.endswith("_index"):
            even = values.size // 2 * 2
            altered[port.name] = np.concatenate([values[:even].reshape(-1, 2)[:, ::-1].ravel(), values[even:]])
    return altered
