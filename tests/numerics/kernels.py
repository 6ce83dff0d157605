"""Small kernels in the prepared style, with calls recorded from their native form."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from a3d.abi.image import write_image
from a3d.abi.interface import Interface, Port
from a3d.abi.judge import judge
from a3d.abi.library import run_library
from a3d.abi.tolerance import Tolerance
from a3d.arithmetic.headers import copy_headers
from a3d.numerics import convert, stage
from a3d.numerics.settings import NumericsSettings

TOLERANCE = 1e-4
LENGTH, DEPTH = 100, 1000
EACH = "for (int i = 0; i < n; i++)"


def port(declaration, native):
    """`[in|out|inout] [int] NAME`, with `[]` for an array."""
    direction, *whole, name = declaration.split()
    name, element = name.removesuffix("[]"), "int32" if whole else native
    return Port(
        name=name,
        direction=direction,
        element=element,
        bits=8 * np.dtype(element).itemsize,
        depth=DEPTH if declaration.endswith("[]") else None,
        group=None if whole else f"{name}_t",
    )


@dataclass
class Prepared:
    folder: Path
    interface: Interface
    tolerance: Tolerance | None = None

    def image(self, values):
        """Ports that are not given are zero, and n is the length of the arrays."""
        length = max(np.size(value) for value in [*values.values(), np.zeros(LENGTH)])
        values = {"n": length} | values
        return {
            p.name: np.broadcast_to(values.get(p.name, 0), length if p.depth else 1).astype(p.dtype)
            for p in self.interface.ports
        }

    def run(self, library, values):
        write_image(self.folder / "trial.in", self.interface, self.image(values))
        return run_library(self.folder / library, self.interface, [self.folder / "trial.in"])[0]

    def choose(
        self, tolerance=TOLERANCE, price=None, has_target=False, same_library=True, **settings
    ):
        out = self.folder / "numerics"
        self.tolerance = (
            tolerance if isinstance(tolerance, Tolerance) else Tolerance(relative=tolerance)
        )
        formats = stage.run(
            self.folder / "prepare",
            self.tolerance,
            NumericsSettings(**settings),
            out,
            price,
            has_target,
            same_library,
        )
        (self.folder / "native.so").unlink(missing_ok=True)
        convert.native_library(out, None, self.folder)
        return formats

    def offload(self, **values):
        """The status of a call in the chosen formats. With a clean one, each value must be right by its own size."""
        outcome = self.run(
            "native.so" if (self.folder / "native.so").exists() else convert.FORMATTED, values
        )
        if not outcome.status:
            expected = self.run("prepared.so", values).image
            verdict = judge(self.interface, expected, outcome.image, self.tolerance)
            assert verdict, str(verdict)
        return outcome.status


def prepare(folder, ports, body, calls, native="float64"):
    """Every name in the body that ends in _t is a group. `calls` maps a call's number to its inputs."""
    interface = Interface(
        top="kernel", ports=[port(each, native) for each in ["in int n", *ports.split(", ")]]
    )
    parameters = ", ".join(
        f"{'const ' * (p.direction == 'in')}{p.group or 'int'} "
        + (f"{p.name}[{DEPTH}]" if p.depth else f"&{p.name}")
        for p in interface.ports
    )
    groups = dict.fromkeys(re.findall(r"\b\w+_t\b", f"{parameters} {body}"))
    typedefs = "".join(f"typedef a3d::{native} {group};\n" for group in groups)
    source = folder / "prepare"
    (source / "calls").mkdir(parents=True)
    (source / "kernel.cpp").write_text(
        f'#include "a3d_kernel.h"\n#ifdef A3D_FORMATS\n#include A3D_FORMATS\n#else\n{typedefs}#endif\n'
        f'extern "C" void kernel({parameters}) {{\n{body}\n}}\n'
    )
    copy_headers(source)
    interface.save(source / "interface.json")
    convert.prepared_library(source, folder)
    prepared = Prepared(folder, interface)
    for number, values in calls.items() if isinstance(calls, dict) else enumerate(calls):
        write_image(source / "calls" / f"{number:06}.in", interface, prepared.image(values))
        write_image(
            source / "calls" / f"{number:06}.out",
            interface,
            prepared.run("prepared.so", values).image,
        )
    return prepared


def kinds(formats):
    return {name.removesuffix("_t"): group.kind for name, group in formats.groups.items()}


def uniform(seed, low=-1.0, high=1.0, length=LENGTH):
    return np.random.default_rng(seed).uniform(low, high, length)
