"""The units in which the profile found the application's time."""

from pathlib import Path

from a3d.application.app import Application
from a3d.application.commandline import source_meaning
from a3d.application.cuda import frontend
from a3d.application.model import TranslationUnit
from a3d.application.profiling.model import Profile
from a3d.application.speed.plain_build import FLAGS, Compiler
from a3d.support import process

_LEAST_SHARE = 0.002
"""Once the kernels are fast, even this much of the original's time shows."""


def hot_units(app: Application, profile: Profile, folder: Path) -> dict[str, Path]:
    """By id, their unoptimised IR as files in `folder`.

    Unlike that of `Application.emit_ir`, it keeps all that the optimiser can use.
    """
    folder.mkdir(parents=True, exist_ok=True)
    emitted = {}
    for unit in _sampled_units(app, profile):
        path = folder.absolute() / f"{unit.id}.hot.ll"
        front_end = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-w"]
        command = [*unit.arguments, *front_end, unit.source, "-o", str(path)]
        # A unit whose source the build has removed stays as it was built.
        if not process.run(command, cwd=Path(unit.directory), check=False).status:
            emitted[unit.id] = path
    return emitted


def hot_objects(
    app: Application, profile: Profile, compiler: Compiler, folder: Path
) -> dict[str, Path]:
    """By id, their object files as a plain build with this compiler would make them.

    A unit that it cannot compile stays as it was built.
    """
    folder.mkdir(parents=True, exist_ok=True)
    objects = {}
    for unit in _sampled_units(app, profile):
        path = folder.absolute() / f"{unit.id}.o"
        driver = compiler.cpp if "++" in unit.arguments[0] else compiler.c
        options = [*source_meaning(unit.arguments[1:]), *FLAGS.split(), "-w", "-c"]
        command = [*driver, *options, unit.source, "-o", str(path)]
        if not process.run(command, cwd=Path(unit.directory), check=False).status:
            objects[unit.id] = path
    return objects


def _sampled_units(app: Application, profile: Profile) -> list[TranslationUnit]:
    hot = [function for function in profile.functions if function.own_share >= _LEAST_SHARE]
    # A header's function may be in hundreds of units, of which the linker takes one.
    units = {unit.id: unit for function in hot for unit in app.definitions(function.symbol)[:1]}
    return [
        unit
        for unit in units.values()
        if not frontend.is_cuda(unit.arguments) and Path(unit.directory).exists()
    ]
