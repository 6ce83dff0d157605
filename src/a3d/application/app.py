"""The built application, as later stages see it."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace as with_fields
from pathlib import Path

from a3d.application import extent, files, relink
from a3d.application.cuda import frontend, toolkit
from a3d.application.model import COMMANDS, Build, Commands, TranslationUnit
from a3d.application.overlay import overlay_options
from a3d.application.settings import ApplicationSettings
from a3d.application.symbols import SymbolTable
from a3d.application.variant import BuildVariant, copy_tree
from a3d.application.workload import Located
from a3d.application.wrapper import PLAIN_IR
from a3d.support import process
from a3d.support.cache import digest
from a3d.support.errors import A3dError


class Application:
    """A workload with its finished build, whose tree is only ever read."""

    def __init__(
        self,
        located: Located,
        build_folder: Path,
        settings: ApplicationSettings,
        has_target: bool = False,
    ) -> None:
        if (build_folder / COMMANDS).exists():
            derived = Commands.load(build_folder / COMMANDS)
            commands = {"build": derived.build, "run": located.workload.run or derived.run}
            located = with_fields(located, workload=located.workload.model_copy(update=commands))
        self.located = located
        self.workload = located.workload
        self.settings = settings
        self.has_target = has_target
        self.production = self.workload.production if has_target else None
        """The run that the accelerator is for, where that counts."""
        self.folder = build_folder.resolve()
        self.root = self.folder / "tree"
        self.build = Build.load(self.folder / "build.json")
        self.units = [self._at_present_place(unit) for unit in self.build.units]
        self.symbols = SymbolTable(self.folder / "symbols.db")
        self.has_cuda = (self.folder / toolkit.FOLDER).is_dir()
        self._units = {unit.id: unit for unit in self.units}

    def in_production(self) -> "Application":
        """The same, with the run that the accelerator is for as its `run`."""
        if not self.production:
            return self
        workload = self.workload.model_copy(update={"run": self.production})
        return Application(with_fields(self.located, workload=workload), self.folder, self.settings)

    def unit(self, unit: TranslationUnit | str) -> TranslationUnit:
        """The unit with this id."""
        if isinstance(unit, str) and unit not in self._units:
            raise A3dError(f"the build in {self.folder} has no unit {unit}; run the profile again")
        return self._units[unit] if isinstance(unit, str) else unit

    def definitions(
        self, symbol: str, near: TranslationUnit | str | None = None
    ) -> list[TranslationUnit]:
        """Every unit that defines a mangled function, variable or alias; strong definitions first.

        A build may make several programs that each define the name. With `near`, only the units
        that can be in one process with that unit are listed, and those linked with it come first.
        """
        found = [definition.unit for definition in self.symbols.definitions(symbol)]
        if near is not None:
            links = [link for link in self.build.links if self.unit(near).id in link.units]
            in_library = any(link.shared for link in links)
            others = [link for link in self.build.links if link.shared or in_library]
            linked = {unit for link in links for unit in link.units}
            loadable = {unit for link in others for unit in link.units} - linked
            first = [unit for unit in found if unit in linked]
            found = first + [unit for unit in found if unit in loadable]
        return [self._units[unit] for unit in found]

    def is_local(self, symbol: str, unit: TranslationUnit | str) -> bool:
        """Whether the unit's definition of this symbol is private to it, like a static function."""
        return any(
            found.local and found.unit == self.unit(unit).id
            for found in self.symbols.definitions(symbol)
        )

    def emit_ir(self, unit: TranslationUnit | str) -> str:
        """The unit as clang's front end emits it: unoptimised IR with names and debug information.

        CUDA kernels are translated to sequential functions.
        """
        unit = self.unit(unit)
        command = [*_without_precompiled_header(unit.arguments), *PLAIN_IR, "-w", unit.source]
        translator = [toolkit.identity()] if frontend.is_cuda(command) else []
        path = self.folder / "ir" / f"{unit.id}-{digest([*command, *translator])[:6]}.ll"
        if not path.exists():
            if not Path(unit.source).exists() or not Path(unit.directory).exists():
                raise A3dError(
                    f"the build removed {unit.source} or the folder it was compiled in; make it keep them"
                )
            path.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                partial = Path(scratch, path.name)
                partial.write_text(_emit(unit, command), encoding="utf-8")
                partial.replace(path)
        return path.read_text(encoding="utf-8")

    def emit_ir_with(self, unit: TranslationUnit | str, texts: Mapping[str, str]) -> str:
        """The same as if some files, given by their paths in the source, held other texts."""
        unit = self.unit(unit)
        command = [*_without_precompiled_header(unit.arguments), *PLAIN_IR, "-w", unit.source]
        return _emit(unit, command, {self.root / name: text for name, text in texts.items()})

    def preprocessed(self, unit: TranslationUnit) -> str:
        """The unit as far as the preprocessor gets, with line markers and macro definitions."""
        command = [*_without_precompiled_header(unit.arguments), "-E", "-dD", "-w", unit.source]
        if frontend.is_cuda(command):
            command += frontend.HOST
        return process.run(command, cwd=Path(unit.directory), check=False).stdout

    def variant(
        self,
        out: Path,
        replace: Mapping[str, Path] | None = None,
        libraries: Sequence[Path] = (),
        tuned: bool = False,
    ) -> BuildVariant:
        """Make `out` a private copy of the built tree, with other IR or objects for units (by id).

        Every program that contains one of them is linked again, with the shared `libraries`. If
        `tuned`, those units are compiled for speed, whatever the build's options were.
        """
        out = out.resolve()
        shutil.rmtree(out / "objects", ignore_errors=True)
        (out / BuildVariant.FILE).unlink(missing_ok=True)
        out.mkdir(parents=True, exist_ok=True)
        copy_tree(self.root, out / "tree", Path(self.build.folder, "tree"))
        for_build = files.build_files(self.located)
        run_inputs = [entry for entry in self.workload.files if entry not in for_build]
        files.place(self.located, run_inputs, out / "tree")
        extent.install_runtime(self.folder)
        if replace:
            units = [(self.unit(unit), path.resolve()) for unit, path in replace.items()]
            linked = [library.resolve() for library in libraries]
            relink.replace_units(self.build, self.folder, out, units, linked, tuned)
        return BuildVariant.create(
            out, self.located, self.settings.run_timeout, self.build, self.has_cuda
        )

    def _at_present_place(self, unit: TranslationUnit) -> TranslationUnit:
        """A results folder may have been moved since the build."""
        source, directory, *arguments = (
            text.replace(self.build.folder, str(self.folder))
            for text in (unit.source, unit.directory, *unit.arguments)
        )
        return TranslationUnit(id=unit.id, source=source, directory=directory, arguments=arguments)


def _emit(unit: TranslationUnit, command: Sequence[str], texts: Mapping[Path, str] = {}) -> str:
    if frontend.is_cuda(command):
        return frontend.translate(command, Path(unit.directory), texts=texts)
    with tempfile.TemporaryDirectory() as scratch:
        words = [*command, *overlay_options(texts, Path(scratch)), "-o", "-"]
        return process.run(words, what=f"compiling {unit.source}", cwd=Path(unit.directory)).stdout


def _without_precompiled_header(arguments: Sequence[str]) -> list[str]:
    """CMake also includes the header as text, which gives full debug information for its types."""
    words = list(arguments)
    while "-include-pch" in words and words[words.index("-include-pch") - 1] == "-Xclang":
        start = words.index("-include-pch") - 1
        del words[start : start + 4]
    return words
