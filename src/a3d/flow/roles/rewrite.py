"""Rescuing a kernel by rewriting its source into a form that the tools accept.

The rewrite supplies only the design. Calls are always recorded from the original code, so they test the rewrite.
"""

import difflib
import shutil
from contextlib import nullcontext
from pathlib import Path

from a3d.agents.workspace import Workspace
from a3d.application.comparison.reference import Original
from a3d.extraction.closure.linking import frame_type
from a3d.extraction.closure.model import is_library
from a3d.extraction.deps import stage as deps
from a3d.extraction.deps.model import Dependencies, load_closure
from a3d.extraction.deps.program import LinkedUnits
from a3d.extraction.harness import stage as harness
from a3d.extraction.prepare.phases import Preparation
from a3d.extraction.prepare.source import Phase
from a3d.extraction.snapshot import stage as snapshot
from a3d.extraction.snapshot.output import compare_output, printed_by
from a3d.flow.roles.setting import Setting
from a3d.support.errors import A3dError, CheckFailed, Mismatch

_MAX_FILES = 50


class Trial:
    """The stages from deps to static memory, run in `folder` on the source with the files of /work/source in place."""

    def __init__(self, setting: Setting, workspace: Workspace, folder: Path) -> None:
        self.setting, self.workspace, self.folder = setting, workspace, folder
        self.kernel, self.settings = setting.job.kernel(), setting.job.extract
        self.stage = "deps"
        """The stage that ran last."""
        self.extra_calls: list[int] = []
        self._found = ""
        self._passed: dict[str, str] | None = None

    def rewritten(self) -> dict[str, str]:
        """The text of each changed file, by its path in the source."""
        copies = self.workspace.work / "source"
        names = sorted(
            str(path.relative_to(copies)) for path in copies.rglob("*") if path.is_file()
        )
        if len(names) > _MAX_FILES:
            raise A3dError(
                f"/work/source has {len(names)} files; keep only those that you changed, up to {_MAX_FILES}"
            )
        texts = {name: self.workspace.text(f"source/{name}") for name in names}
        return {
            name: text
            for name, text in texts.items()
            if text != self.workspace.text(f"/source/{name}")
        }

    def diff(self) -> str:
        """The rewrite as a patch."""
        pairs = (
            (name, self.workspace.text(f"/source/{name}"), text)
            for name, text in self.rewritten().items()
        )
        patches = (
            difflib.unified_diff(a.splitlines(True), b.splitlines(True), f"a/{n}", f"b/{n}")
            for n, a, b in pairs
        )
        return "".join(line for patch in patches for line in patch)

    def analyse(self) -> str:
        """Run deps, and describe what it found."""
        if self.rewritten() == self._passed:
            return self._found
        self.stage, self._passed = "deps", None
        shutil.rmtree(self.folder, ignore_errors=True)
        (self.folder / "deps").mkdir(parents=True)
        self._units = LinkedUnits(
            self.setting.app, self.kernel.unit, self.rewritten(), self.setting.confined
        )
        deps.extract(self.setting.app, self.kernel, self._units, self.folder)
        found = Dependencies.load(self.folder / "deps" / "deps.json")
        lines = [
            "Functions: "
            + ", ".join(
                dict.fromkeys(f.title for f in found.functions if not Path(f.file).is_absolute())
            )
        ]
        for direction in ("in", "out", "inout"):
            paths = [
                f"{access.type} {access.path}"
                for access in found.accesses
                if access.direction == direction
            ]
            lines.append(
                f"{direction}: {'; '.join(path for path in paths if not path.startswith('pointer '))}"
            )
        return "\n".join(
            [
                *lines,
                *(f"Guard at {guard.file}:{guard.line}: {guard.reason}" for guard in found.guards),
            ]
        )

    def check(self) -> str:
        """Run it all."""
        files = self.rewritten()
        if files != self._passed:
            self._found = self.analyse()
            if files:
                self._compare_with_original()
            self.record()
            self.stage = "harness"
            with self.setting.confined(self.folder) if files else nullcontext():
                harness.run(self.setting.app, self.kernel, self.settings, self.folder)
                self.stage = "prepare"
                (scratch := self.folder / "scratch").mkdir()
                preparation = Preparation(
                    self.folder,
                    self.folder / "prepare",
                    scratch,
                    self.kernel.slug,
                    self.settings.headroom,
                )
                preparation.run(Phase.STATIC_MEMORY)
            self._passed, self._calls = files, len(preparation.recorded.files)
        return f"{self._found}\n{self._calls} calls recorded from the original code replay bit for bit."

    def record(self, extra_calls: list[int] = []) -> None:  # noqa: B006
        """Record the usual calls and any others from the original application."""
        self.stage, self.extra_calls = "snapshot", sorted({*self.extra_calls, *extra_calls})
        shutil.rmtree(self.folder / "snapshot", ignore_errors=True)
        snapshot.run(self.setting.app, self.kernel, self.settings, self.folder, self.extra_calls)

    def _compare_with_original(self) -> None:
        """The rewrite must fit the original's interface, and the application must print the same with it."""
        app, closure, original = (
            self.setting.app,
            load_closure(self.folder),
            LinkedUnits(self.setting.app, self.kernel.unit),
        )
        old, new = (
            units.module(self.kernel.unit).function(self.kernel.symbol)
            for units in (original, self._units)
        )
        if frame_type(old) != frame_type(new):
            raise CheckFailed("the kernel's parameters and result must keep their types")
        for symbol in closure.variables + closure.targets:
            module = original.module(symbol.unit)
            if (
                symbol.symbol not in module.variable_rows
                and symbol.symbol not in module.function_rows
            ):
                advice = "Add no globals, static locals, strings, array initialisers or function pointers."
                raise CheckFailed(
                    f"the rewrite uses {symbol.symbol}, which the original program does not have. {advice}"
                )
        (copy := self.folder / "application").mkdir()
        replaced = {
            unit: copy / f"{unit}.ll"
            for unit in {function.unit for function in closure.functions}
            if not is_library(unit)
        }
        for unit, path in replaced.items():
            path.write_text("\n".join(self._units.module(unit).lines), encoding="utf-8")
        with self.setting.confined(copy):
            printed = printed_by(app.variant(copy, replaced))
        try:
            compare_output(printed, Original(app, self.folder / "original"), "the rewrite")
        except Mismatch:
            # The lines themselves would show the agent outputs that it must not know.
            raise Mismatch(
                "with the rewrite, the application prints something else than it did"
            ) from None
