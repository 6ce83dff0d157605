"""The units in which the profile found the application's time."""

from pathlib import Path

from a3d.application.app import Application
from a3d.application.cuda import frontend
from a3d.application.profiling.model import Profile
from a3d.support import process

_LEAST_SHARE = 0.002
"""Once the kernels are fast, even this much of the original's time shows."""


def hot_units(app: Application, profile: Profile, folder: Path) -> dict[str, Path]:
    """By id, their unoptimised IR as files in `folder`.

    Unlike that of `Application.emit_ir`, it keeps all that the optimiser can use.
    """
    hot = [function for function in profile.functions if function.own_share >= _LEAST_SHARE]
    # A header's function may be in hundreds of units, of which the linker takes one.
    units = {unit.id: unit for function in hot for unit in app.definitions(function.symbol)[:1]}
    folder.mkdir(parents=True, exist_ok=True)
    emitted = {}
    for unit in units.values():
        if frontend.is_cuda(unit.arguments) or not Path(unit.directory).exists():
            continue
        path = folder.absolute() / f"{unit.id}.hot.ll"
        front_end = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-w"]
        command = [*unit.arguments, *front_end, unit.source, "-o", str(path)]
        # A unit whose source the build has removed stays as it was built.
        if not process.run(command, cwd=Path(unit.directory), check=False).status:
            emitted[unit.id] = path
    return emitted
