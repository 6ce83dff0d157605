"""A kernel on disk with its native results, to which each form of it is compared."""

import numpy as np

from a3d.abi.image import write_image
from a3d.abi.interface import Interface, Port, Status
from a3d.abi.library import compile_kernel, run_library
from a3d.arithmetic.headers import copy_headers
from a3d.hls import engine
from a3d.hls.counting.count import run_counted
from a3d.hls.directives import Directives
from a3d.hls.frontend.compile import read_kernel
from a3d.hls.ir.interpreter import interpret
from a3d.hls.ir.storage import StoredKernel
from a3d.hls.ir.verify import problems
from a3d.hls.passes.order import DIRECTED, GENERAL, run_passes
from a3d.rtl.simulate import simulator


def interface_of(image, **bits):
    """Ports for `kernel`: an array of one element is a scalar."""
    ports = [
        Port(
            name=name,
            direction="inout",
            element=values.dtype.name,
            bits=bits.get(name, 8 * values.itemsize),
            depth=values.size if values.size > 1 else None,
        )
        for name, values in image.items()
    ]
    return Interface(top="kernel", ports=ports)


def write_kernel(folder, source):
    copy_headers(folder)
    (folder / "kernel.cpp").write_text(source)
    return folder / "kernel.cpp"


class Bench:
    def __init__(self, folder, source, interface, images):
        self.folder, self.interface, self.images = folder, interface, images
        self.source = write_kernel(folder, source)
        self.inputs = [folder / f"{number}.in" for number in range(len(images))]
        for path, image in zip(self.inputs, images, strict=True):
            write_image(path, interface, image)
        library = compile_kernel(
            self.source,
            interface.top,
            folder / "native.so",
            ["-O0", "-w", "-DA3D_FORMATS=<stdint.h>"],
        )
        self.expected = run_library(library, interface, self.inputs)
        (folder / "calls").mkdir()
        for number, (image, outcome) in enumerate(zip(images, self.expected, strict=True)):
            if not outcome.status:
                write_image(folder / f"calls/{number:06}.in", interface, image)
                write_image(folder / f"calls/{number:06}.out", interface, outcome.image)

    def analyse(self, for_card=False):
        return engine.analyse(
            self.source, self.interface, self.folder / "calls", self.folder / "analysis", for_card
        )

    def lower(self, **directives):
        return engine.lower(self.folder / "analysis", Directives(**directives))

    def check_general_passes(self):
        kernel = read_kernel(self.source, self.interface)
        self.check_interpreted(kernel, "before any pass", checks_in_order=True)
        self._check_passes(kernel, GENERAL, Directives(), checks_in_order=True)
        return kernel

    def check_directed_passes(self, directives):
        kernel = StoredKernel.load(self.folder / "analysis" / engine.KERNEL).kernel()
        self._check_passes(kernel, DIRECTED, directives, checks_in_order=False)
        return kernel

    def check_interpreted(self, kernel, where="in the interpreter", checks_in_order=False):
        assert not problems(kernel), (where, problems(kernel))
        self._compare([interpret(kernel, image) for image in self.images], where, checks_in_order)

    def check_counted(self, kernel):
        runs = run_counted(kernel, self.interface, self.inputs)
        self._compare([(run.outcome.status, run.outcome.image) for run in runs], "as native code")

    def check_verilog(self, directives, technology):
        """The design, and the cycles of each call."""
        out = self.folder / f"design{len(list(self.folder.glob('design*')))}"
        out.mkdir()
        design = engine.schedule(self.folder / "analysis", directives, technology, out)
        library = simulator(design, out, self.interface, out)
        outcomes = run_library(library, self.interface, self.inputs)
        results = [(outcome.status, outcome.image) for outcome in outcomes]
        self._compare(results, f"in Verilog, with {directives}", checks_in_order=False)
        return design, [outcome.cycles for outcome in outcomes]

    def _check_passes(self, kernel, names, directives, checks_in_order):
        for number, name in enumerate(names):
            run_passes([name], kernel, directives)
            self.check_interpreted(kernel, f"after pass {number}, {name}", checks_in_order)

    def _compare(self, results, where, checks_in_order=True):
        """Fused loops and hardware reorder checks, so of several that fail they need not report the first."""
        for number, (expected, (status, image)) in enumerate(
            zip(self.expected, results, strict=True)
        ):
            message = f"call {number} {where}"
            if checks_in_order or not expected.status:
                assert status == expected.status, f"{message}: status {status}"
            else:
                assert status and not status & Status.TIMEOUT, f"{message}: status {status}"
            for name in () if status else image:
                want, got = expected.image[name], image[name]
                np.testing.assert_array_equal(got, want, f"{message}: {name}")
                assert (np.signbit(got) == np.signbit(want))[want == want].all(), (
                    f"{message}: signs of {name}"
                )
