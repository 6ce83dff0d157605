"""Co-simulates a model with its Verilog."""

import re
import tempfile
from pathlib import Path

from a3d.abi.image import list_calls, read_image
from a3d.abi.interface import Interface
from a3d.abi.judge import difference
from a3d.rtl.simulate import PATIENCE
from a3d.support import process
from a3d.support.errors import CheckFailed
from a3d.verification import systemc
from a3d.verification.refmodel.model import NATIVE


def cosimulate(
    model: Path,
    name: str,
    simulator: Path,
    interface: Interface,
    calls: Path,
    is_timed: bool = True,
) -> dict[str, int]:
    """Require equal ports and status on every recorded call, and equal cycles if the model `is_timed`.

    `model` is the folder of the class `name`.
    """
    installed, recorded = systemc.require(), list_calls(calls)
    with tempfile.TemporaryDirectory() as folder:
        scratch, library = Path(folder), model.absolute() / f"lib{name}.so"
        flags = [f"-I{model}", f"-DA3D_MODEL={name}"]
        _require(installed.compile(NATIVE / "lockstep.cpp", scratch / "lockstep.o", flags))
        _require(installed.link([scratch / "lockstep.o", library, "-ldl"], scratch / "lockstep"))
        files = [
            (call.before, scratch / f"{call.name}.model", scratch / f"{call.name}.rtl")
            for call in recorded
        ]
        command = [
            scratch / "lockstep",
            simulator.absolute(),
            *(file for each in files for file in each),
        ]
        variables = systemc.QUIET | {"A3D_PATIENCE": str(PATIENCE)}
        printed = process.run(
            command, what=f"co-simulating {name}", env=variables, timeout=7200
        ).stdout
        endings, cycles = re.findall(r"^call (\d+) (\d+) (\d+) (\d+)$", printed, re.MULTILINE), {}
        for call, (_, modelled, simulated), ending in zip(recorded, files, endings, strict=True):
            wrong = difference(
                read_image(simulated, interface), read_image(modelled, interface), interface
            )
            if ending[0] != ending[2] or (is_timed and ending[1] != ending[3]):
                wrong = "it ends with status {} after {} cycles, and the Verilog with {} after {}".format(
                    *ending
                )
            if wrong:
                raise CheckFailed(
                    f"the model {name} differs from its Verilog on call {call.name}: {wrong}"
                )
            cycles[call.name] = int(ending[3])
    return cycles


def _require(done: process.Finished) -> None:
    if done.status:
        raise process.ToolFailed(f"the SystemC model does not build\n{done.tail()}")
