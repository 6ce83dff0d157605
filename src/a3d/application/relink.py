"""Compiling units from other IR, and repeating every link that they went into."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from a3d.application import binaries, extent
from a3d.application.commandline import code_generation, for_linker
from a3d.application.model import Build, Link, TranslationUnit
from a3d.application.speed.tuning import tune
from a3d.application.wrapper import EXACT, instrumentation, link_flags
from a3d.support import process
from a3d.support.errors import A3dError


def replace_units(
    build: Build,
    build_folder: Path,
    out: Path,
    units: Sequence[tuple[TranslationUnit, Path]],
    libraries: Sequence[Path],
    tuned: bool = False,
) -> None:
    """Update the programs in the copy out/tree, with each unit compiled from its IR file.

    An object file takes a unit's place as it is.
    """
    scratch = out / "objects"
    scratch.mkdir()
    objects = {unit.id: _compile(unit, ir, scratch / f"{unit.id}.o", tuned) for unit, ir in units}

    def in_copy(text: str) -> str:
        return text.replace(f"{build.folder}/tree", f"{out}/tree")

    for link in build.links:
        if objects.keys().isdisjoint(link.units):
            continue
        directory = Path(in_copy(link.directory))
        if not directory.is_relative_to(out):
            directory = scratch
        directory.mkdir(parents=True, exist_ok=True)
        arguments = [in_copy(word) for word in link.arguments]
        # The build may have removed a link's inputs since, so they come from the store.
        for position, name in link.inputs.items():
            stored = build_folder / name
            if ".so" not in stored.suffixes:
                arguments[position] = str(_with_replacements(stored, objects, scratch))
            elif arguments[position].startswith("-l"):
                arguments.append(f"-L{stored.parent}")
            elif not (directory / arguments[position]).exists():
                arguments[position] = str(stored)
        for name in link.files:
            _link(link, arguments, directory, libraries, build_folder, out / "tree" / name)
            _require_replaced([unit for unit, _ in units], out / "tree", name)
    shutil.rmtree(scratch)


def _require_replaced(units: Sequence[TranslationUnit], tree: Path, program: str) -> None:
    """A replacement has no mark, so a unit whose mark is still there has not been replaced."""
    marked = binaries.units_in(tree / program)
    for unit in units:
        if unit.id in marked:
            raise A3dError(
                f"cannot replace {unit.source} in {program}: the build merges its object file with "
                "others before the link (as `ld -r` does), or hands it to the linker in a script"
            )


def _compile(unit: TranslationUnit, ir: Path, output: Path, tuned: bool) -> Path:
    if ir.suffix == ".o":
        return ir
    flags = [*code_generation(unit.arguments), *EXACT, *instrumentation(extent.plugin())]
    if tuned:
        text, for_speed = tune(ir.read_text(encoding="utf-8"))
        ir = output.with_suffix(".ll")
        ir.write_text(text, encoding="utf-8")
        flags += for_speed
    command = ["clang", "-Qunused-arguments", *flags, "-c", "-x", "ir"]
    process.run([*command, ir, "-o", output], what=f"compiling {ir}")
    return output


def _with_replacements(stored: Path, objects: Mapping[str, Path], scratch: Path) -> Path:
    changed = scratch / stored.parent.name / stored.name
    if changed.exists():
        return changed
    if not objects.keys() & binaries.units_in(stored):
        return stored
    data = binaries.substitute(
        stored, lambda unit: objects[unit].read_bytes() if unit in objects else None
    )
    changed.parent.mkdir(exist_ok=True)
    changed.write_bytes(data)
    if data.startswith(b"!<"):
        process.run(["llvm-ranlib", changed])
    return changed


def _link(
    link: Link,
    arguments: Sequence[str],
    directory: Path,
    libraries: Sequence[Path],
    build_folder: Path,
    target: Path,
) -> None:
    # Installing a program may have changed its run path since it was linked.
    paths = [*binaries.run_paths(target), *(str(library.parent) for library in libraries)]
    first = [word for path in paths for word in ("-rpath", path)]
    last = ["--push-state", "--no-as-needed", "-Bdynamic", *map(str, libraries), "--pop-state"]
    runtime = build_folder / "runtime" / extent.runtime_library().name
    mode = target.stat().st_mode
    target.unlink()
    process.run(
        [
            arguments[0],
            *link_flags(runtime, link.id),
            *for_linker(first),
            *arguments[1:],
            *for_linker(last),
            *("-o", target),
        ],
        what=f"linking {target.name} again",
        cwd=directory,
    )
    target.chmod(mode)
