"""The six phases, each checked by its constructs and by a replay of the recorded calls."""

import difflib
import shutil
from pathlib import Path

from a3d import process
from a3d.deps.model import load_kernel
from a3d.errors import A3dError
from a3d.extract.closure import refusal
from a3d.harness.source import HEADER, replay_standalone, standalone
from a3d.host.hostcode import compile_host, host_source
from a3d.host.layout import Layout
from a3d.host.replay import SANITISED, Ending, replay
from a3d.numerics.headers import ac_include_flags, copy_headers
from a3d.ports import library
from a3d.prepare.constructs import check_constructs
from a3d.prepare.prune import prune
from a3d.prepare.recorded import Recorded
from a3d.prepare.source import Phase, prepared
from a3d.prepare.static_memory import static_memory

HOST = "host.cpp"


class Preparation:
    """Fills `out` with kernel.cpp, its headers, interface.json, host.cpp, `calls/` and a diff per phase."""

    def __init__(self, kernel_folder: Path, out: Path, scratch: Path) -> None:
        self.out, self.scratch = out, scratch
        self.recorded = Recorded(kernel_folder, scratch)
        self.layout = load_kernel(kernel_folder)
        self.text = standalone(self.layout)
        if self.text != (harness := kernel_folder / "harness" / "kernel.cpp").read_text(encoding="utf-8-sig"):
            raise A3dError(
                f"{harness} was edited, but only edits to the prepared kernel are carried on; delete it to go on"
            )
        (out / "phases").mkdir(parents=True, exist_ok=True)

    def run(self, top: str, headroom: float, until: Phase = Phase.FINAL_CHECK) -> None:
        """Run the phases up to one that has static memory."""
        shutil.copyfile(HEADER, self.scratch / HEADER.name)
        self.layout = prune(self.layout, self.recorded)
        if self._record(Phase.PRUNE, standalone(self.layout), self.scratch, "a3d_frame"):
            self._expect(Phase.PRUNE, replay_standalone(self.scratch / "kernel.cpp", self.scratch, self.recorded.files))
        guards = len(self.layout.points.body.guards)
        kernel = static_memory(self.layout, self.recorded, headroom)
        if any(op.kind == "require" and op.number >= guards for op in kernel.layout.points.body.ops()):
            self._refuse_if_guarded(kernel.layout)
        copy_headers(self.out)
        (self.out / HOST).write_text(host_source(top, kernel.layout), encoding="utf-8")
        host, source = compile_host(self.out / HOST, self.scratch / "host.so"), self.out / "kernel.cpp"
        for phase in (phase for phase in Phase if Phase.PRUNE < phase <= until):
            text, interface = prepared(kernel, top, phase)
            final = phase == Phase.FINAL_CHECK
            if self._record(phase, text, self.out, top) or final:
                built = library.compile_kernel(source, top, self.scratch / "kernel.so", ["-O1", *SANITISED * final])
                self._expect(phase, replay("ports", [host, built], self.out / "calls", self.recorded.files, final))
        if until == Phase.FINAL_CHECK:
            command = [*library.COMPILER, "-fsyntax-only", "-DA3D_AC_TYPES", *ac_include_flags(), str(source)]
            process.run(command, what=f"compiling {source} with ac_types")
        interface.save(self.out / "interface.json")

    def _record(self, phase: Phase, text: str, folder: Path, function: str) -> bool:
        """Write a phase's text and diff, check its constructs, and say whether it changed anything."""
        before, self.text = self.text, text
        diff = difflib.unified_diff(
            before.splitlines(True), text.splitlines(True), "before/kernel.cpp", "after/kernel.cpp"
        )
        (self.out / "phases" / f"{phase}-{phase.name.lower()}.diff").write_text("".join(diff), encoding="utf-8")
        (folder / "kernel.cpp").write_text(text, encoding="utf-8")
        check_constructs(folder / "kernel.cpp", function, phase)
        return text != before

    def _refuse_if_guarded(self, layout: Layout) -> None:
        """Name the construct, if a recorded call needs one for which there is no static form."""
        source = self.scratch / "guarded.cpp"
        source.write_text(standalone(layout), encoding="utf-8")
        for ending in replay_standalone(source, self.scratch, self.recorded.files):
            if ending.kind == "status":
                raise refusal(layout.points.body.guards[int(ending.detail)])

    def _expect(self, phase: Phase, endings: list[Ending]) -> None:
        for path, ending in zip(self.recorded.files, endings, strict=True):
            self.recorded.snapshots.expect_same(path, ending, f"the kernel after the phase {phase.name.lower()}")
