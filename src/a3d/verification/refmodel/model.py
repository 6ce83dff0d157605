"""Writes one design's specification and model."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from a3d.abi import library
from a3d.abi.interface import Interface
from a3d.extraction.prepare.kernel import SOURCE
from a3d.hls import engine
from a3d.hls.counting import count
from a3d.hls.counting.program import write_run
from a3d.hls.design import Design
from a3d.hls.directives import Directives
from a3d.hls.operators.catalogue import Catalogue
from a3d.hls.scheduling.schedule import schedule
from a3d.numerics.formats import RECORD, Formats
from a3d.support import process
from a3d.support.templates import fill
from a3d.technology.model import Technology
from a3d.verification.refmodel import specification

NATIVE, _TEMPLATES = Path(__file__).parent / "native", Path(__file__).parent / "templates"


@dataclass(frozen=True)
class ModelledKernel:
    """A kernel, and the folders of its numerics stage and of the engine's analysis."""

    name: str
    numerics: Path
    analysis: Path
    technology: Technology


def write_model(subject: ModelledKernel, folder: Path, clock_ns: float, out: Path) -> str:
    """Fill `out` for the design in `folder`, build its library, and name its class."""
    design, interface = (
        Design.load(folder / "design.json"),
        Interface.load(subject.numerics / "interface.json"),
    )
    formats, name = Formats.load(subject.numerics / RECORD), f"{interface.top}_{folder.name}"
    # The model runs parallel loops in order, which gives their results but not their cycles.
    directives = design.directives
    if design.parallelism:
        directives = Directives(goal=directives.goal, clock_ns=directives.clock_ns)
    kernel = engine.lower(subject.analysis, directives)
    placed = schedule(kernel, directives, Catalogue(subject.technology, directives.clock_ns)).blocks
    costs = [
        placed[block].depth if way in placed[block].graph.exits else placed[block].ii
        for block in kernel.blocks
        for way in block.exits
    ]
    values = {
        **{
            "id": folder.name,
            "name": name,
            "kernel": subject.name,
            "technology": subject.technology.name,
        },
        **{"design": design, "interface": interface, "clock_ns": clock_ns, "costs": costs},
        "counting": write_run(kernel, interface),
        "compiler": [*library.COMPILER, *library.SHARED],
        "windows": specification.windows(interface),
        "origins": specification.origins(
            (subject.numerics / SOURCE).read_text(encoding="utf-8-sig")
        ),
        "meanings": {port.name: specification.meaning(port, formats) for port in interface.ports},
        "guards": specification.host_guards(interface, formats),
    }
    out.mkdir(parents=True)
    shipped = [NATIVE / "a3d_tlm.h", library.NATIVE / "entry.cpp", count.NATIVE / "a3d_counting.h"]
    for file in (subject.numerics / SOURCE, *subject.numerics.glob("*.h"), *shipped):
        shutil.copyfile(file, out / file.name)
    for template in _TEMPLATES.iterdir():
        (out / template.stem).write_text(fill(template, values), "utf-8")
    process.run(["sh", "build.sh"], cwd=out, what=f"compiling the model of design {folder.name}")
    return name
