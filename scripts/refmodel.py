"""The refmodel rule."""

import tempfile
from pathlib import Path

from a3d.abi.interface import Interface
from a3d.dse.verify import build_simulator
from a3d.flow.frame import running
from a3d.hls.design import Design
from a3d.verification import systemc
from a3d.verification.refmodel.lockstep import cosimulate
from a3d.verification.refmodel.model import ModelledKernel, write_model
from a3d.verification.refmodel.record import MODELS, Models

with running() as job, tempfile.TemporaryDirectory(dir=job.out) as scratch:
    numerics, models = job.folder("numerics"), Models(systemc=systemc.require().version, cycles={})
    subject = ModelledKernel(
        job.kernel().name, numerics, job.hls_kernel.analysed, job.backend.technology
    )
    interface = Interface.load(numerics / "interface.json")
    for design in job.results.front(job.slug).designs:
        folder, out = job.folder("dse_point", design.id), job.out / design.id
        name = write_model(subject, folder, design.figures.clock_ns, out)
        simulator = job.folder("cosimulation", design.id) / "simulator.so"
        simulator = (
            simulator if simulator.exists() else build_simulator(folder, numerics, Path(scratch))
        )
        is_timed = not Design.load(folder / "design.json").parallelism
        calls = numerics / "calls"
        models.cycles[design.id] = cosimulate(out, name, simulator, interface, calls, is_timed)
    models.save(job.out / MODELS)
