"""The six phases: what the tools write for each, and the checks that any text of one must pass."""

import difflib
import re
import shutil
from functools import cached_property
from pathlib import Path

from a3d.abi import library
from a3d.arithmetic.headers import copy_headers
from a3d.extraction.closure.guards import refusal
from a3d.extraction.deps.model import load_kernel
from a3d.extraction.harness.source import HEADER, replay_standalone, standalone
from a3d.extraction.host.hostcode import compile_host, host_source
from a3d.extraction.host.layout import Layout
from a3d.extraction.host.replay import SANITISED, replay
from a3d.extraction.ir.opcodes import Opcode
from a3d.extraction.passes.names import SourceNames
from a3d.extraction.passes.order import analyse
from a3d.extraction.prepare.ac_types import check_with_ac_types
from a3d.extraction.prepare.agreement import GENERATED, compare_on_altered_calls
from a3d.extraction.prepare.constructs import check_constructs
from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.extraction.prepare.overruns import forget_overrun
from a3d.extraction.prepare.prune import prune
from a3d.extraction.prepare.recorded import Recorded
from a3d.extraction.prepare.source import Phase, prepared
from a3d.extraction.prepare.static_memory import StaticKernel, static_memory
from a3d.snapshot.model import Ending
from a3d.support.errors import A3dError

HOST = "host.cpp"


class Preparation:
    """Fills `out` with kernel.cpp, its headers, interface.json, host.cpp, `calls/` and diffs."""

    def __init__(
        self, kernel_folder: Path, out: Path, scratch: Path, top: str, headroom: float
    ) -> None:
        self.out, self.scratch, self.top, self.headroom = out, scratch, top, headroom
        self.recorded = Recorded(kernel_folder, scratch)
        layout = load_kernel(kernel_folder)
        self._drafts: dict[Phase | None, str] = {None: standalone(layout)}
        harness = kernel_folder / "harness" / "kernel.cpp"
        if self._drafts[None] != harness.read_text(encoding="utf-8-sig"):
            raise A3dError(
                f"{harness} was edited, but only edits to the prepared kernel are carried on"
            )
        self._replayed = {self._drafts[None]}
        self._pruned = prune(layout, self.recorded)
        self._drafts[Phase.PRUNE] = standalone(self._pruned)
        (out / "phases").mkdir(parents=True, exist_ok=True)
        shutil.copyfile(HEADER, scratch / HEADER.name)

    def run(self, until: Phase = Phase.FINAL_CHECK) -> None:
        """Do the phases by the tools alone."""
        before = self.draft(None)
        for phase in (phase for phase in Phase if phase <= until):
            text = self.draft(phase)
            self.check(phase, text)
            self.keep(phase, before, text)
            before = text

    def draft(self, phase: Phase | None) -> str:
        """The tools' text after a phase, or before the first."""
        if phase and phase not in self._drafts:
            self._drafts[phase] = prepared(self._kernel, self.top, phase)[0]
        return self._drafts[phase]

    def interface_text(self, phase: Phase) -> str:
        """A draft up to the end of its parameters, with only the typedefs that those need."""
        head, keyword, rest = self.draft(phase).partition('extern "C"')
        parameters = rest.partition("\n) {")[0]

        def is_needed(line: str) -> bool:
            if not line.startswith("typedef"):
                return True
            name = line.split()[-1].removesuffix(";")
            return f" {name} " in parameters

        kept = filter(is_needed, head.splitlines())
        return "\n".join([*kept, keyword + parameters, ")"])

    def check(self, phase: Phase, text: str) -> None:
        """Check a text's constructs, and replay the calls. An edit must agree with the draft."""
        final, static = phase == Phase.FINAL_CHECK, phase >= Phase.STATIC_MEMORY
        source = (self.out if static else self.scratch) / "kernel.cpp"
        files = self.recorded.files
        edited = text != self.draft(phase)
        source.write_text(text, encoding="utf-8")
        check_constructs(source, self.top if static else "a3d_frame", phase)
        if not static:
            if text not in self._replayed:
                self._expect(phase, replay_standalone(source, self.scratch, files, sanitise=edited))
            return
        interface = prepared(self._kernel, self.top, phase)[1]
        interface.save(self.out / "interface.json")
        if edited:
            self._require_signature(phase, source)
        if final or text not in self._replayed:
            self.replay(phase, source)
            if edited:
                compare_on_altered_calls(
                    source, self.scratch / "draft.cpp", interface, self.out / "calls"
                )
        self._replayed.add(text)
        if edited and phase >= Phase.TYPES:
            PreparedKernel.load(self.out)
        if final:
            check_with_ac_types(source)

    def replay(self, phase: Phase, source: Path) -> None:
        """Run the calls through the host code on a kernel with static memory.

        The last phase uses AddressSanitizer.
        """
        final = phase == Phase.FINAL_CHECK
        flags = ["-O1", *SANITISED] if final else ["-O1"]
        built = library.compile_kernel(source, self.top, self.scratch / "kernel.so", flags)
        calls = self.out / "calls"
        endings = replay("ports", [self._host, built], calls, self.recorded.files, sanitise=final)
        self._expect(phase, endings)

    def keep(self, phase: Phase, before: str, after: str) -> None:
        """Write a phase's diff, and the text with which a user's edit will be compared."""
        (self.out / GENERATED).write_text(after, encoding="utf-8")
        diff = difflib.unified_diff(
            before.splitlines(True), after.splitlines(True), "before/kernel.cpp", "after/kernel.cpp"
        )
        (self.out / "phases" / f"{phase}-{phase.name.lower()}.diff").write_text(
            "".join(diff), encoding="utf-8"
        )

    @cached_property
    def _kernel(self) -> StaticKernel:
        """The kernel with static memory. Making it also writes and compiles the host code."""
        guards = len(self._pruned.points.body.guards)
        layout = self._pruned
        copy_headers(self.out)
        copy_headers(self.scratch)
        while True:
            kernel = static_memory(layout, self.recorded, self.headroom)
            required = kernel.layout.points.body.ops_of(Opcode.REQUIRE)
            if any(op.number >= guards for op in required):
                self._refuse_if_guarded(kernel.layout)
            (self.out / HOST).write_text(host_source(self.top, kernel.layout), encoding="utf-8")
            compile_host(self.out / HOST, self._host)
            if not forget_overrun(kernel, self.top, self._host, self.recorded.files, self.scratch):
                return kernel
            points = analyse(kernel.layout.points.body)
            layout = Layout(points, SourceNames(points))

    @property
    def _host(self) -> Path:
        return self.scratch / "host.so"

    def _require_signature(self, phase: Phase, source: Path) -> None:
        """The host's tables fix the ports. A text with others would be fed the wrong data."""
        (self.scratch / "draft.cpp").write_text(self.draft(phase), encoding="utf-8")
        bounds, parameters = _signature(self.draft(phase))
        found_bounds, found_parameters = _signature(source.read_text(encoding="utf-8"))
        missing = [bound for bound in bounds if bound not in found_bounds]
        if not missing and parameters != found_parameters:
            missing = [parameters]
        if missing:
            raise A3dError(
                f"the parameters and their bounds are fixed by the host, and must be: {' '.join(missing)}"
            )

    def _refuse_if_guarded(self, layout: Layout) -> None:
        """Name the construct, if a recorded call needs one for which there is no static form."""
        source = self.scratch / "guarded.cpp"
        source.write_text(standalone(layout), encoding="utf-8")
        for ending in replay_standalone(source, self.scratch, self.recorded.files):
            if ending.kind == "status":
                raise refusal(layout.points.body.guards[int(ending.detail)])

    def _expect(self, phase: Phase, endings: list[Ending]) -> None:
        for path, ending in zip(self.recorded.files, endings, strict=True):
            self.recorded.snapshots.expect_same(
                path, ending, f"the kernel after the phase {phase.name.lower()}"
            )


def _signature(text: str) -> tuple[list[str], str]:
    """The bounds and the parameter list, each with plain spacing."""
    without_comments = re.sub(r"//.*", "", text)
    code = " ".join(re.findall(r"\w+|\S", without_comments))
    bounds = re.findall(r"constexpr int \w+_MAX = \d+ ;", code)
    _, _, function = code.partition('extern " C "')
    parameters, _, _ = function.partition(")")
    return bounds, parameters
