"""A package's `vitis/`: the accelerator as an RTL kernel, and the scripts that link it."""

from dataclasses import dataclass
from pathlib import Path

from a3d.support.templates import fill
from a3d.system.model import TOP, System
from a3d.system.shell.geometry import Bus

PROJECT = "vitis"
_TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class KernelArgument:
    """A register of a3d_control.v that XRT writes before a start."""

    name: str
    offset: int
    bytes: int
    is_buffer: bool = False


ARGUMENTS = (
    KernelArgument("call_buffer", 0x10, 8, is_buffer=True),
    KernelArgument("kernel_number", 0x18, 4),
    KernelArgument("serial", 0x1C, 4),
    KernelArgument("patience", 0x20, 8),
    KernelArgument("expected_build", 0x28, 8),
)
"""In the order of `Argument` in xrt_transport.cpp."""


def compute_unit(build: str) -> str:
    """The kernel's instance is named after its build, by which its layout is known later."""
    return f"a3d_{build}"


def write_project(system: System, package: Path) -> None:
    """Add the project to a package that has its `rtl/`."""
    values = {
        "top": TOP,
        "unit": compute_unit(system.build),
        "board": system.board,
        "bus": Bus(system.board),
        "clock_mhz": system.clock_mhz,
        "arguments": ARGUMENTS,
    }
    folder = package / PROJECT
    folder.mkdir()
    for template in _TEMPLATES.glob("*.j2"):
        (folder / template.stem).write_text(fill(template, values), encoding="utf-8")
    (folder / "build.sh").chmod(0o755)
