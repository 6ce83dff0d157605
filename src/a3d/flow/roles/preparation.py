"""The six preparation specialists, who pass one file from phase to phase."""

import difflib
import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Literal, cast

from a3d.agents.rounds import Assignment
from a3d.agents.settings import Role
from a3d.agents.tools import Tool
from a3d.extraction.harness import stage as harness
from a3d.extraction.prepare.literals import literal_typecast as cast_literals
from a3d.extraction.prepare.phases import Preparation
from a3d.extraction.prepare.source import Phase
from a3d.extraction.snapshot import stage as snapshot
from a3d.flow.context import Context
from a3d.flow.roles.extraction import recording_task, values_tool
from a3d.flow.roles.setting import Setting, tools_first
from a3d.snapshot.model import FILE, Snapshots
from a3d.support import process
from a3d.support.errors import A3dError

SOURCE = "/work/kernel.cpp"
_SHOWN = 5000
Aids = Literal["none", "paper", "all"]
"""The tools that specialists have: `paper` is staticMem and literalTypecast."""


def prepare_kernel(job: Context) -> None:
    """The prepare job."""
    setting = Setting.of(job)
    with tempfile.TemporaryDirectory(dir=job.out) as scratch:
        bench = Workbench(setting, Path(scratch))
        for phase in Phase:
            bench.begin(phase)
            tools_first(setting, bench.by_tools, bench.task)
            bench.end()


class Workbench:
    """The text as the phases so far have left it, and the tools and checks of the current phase."""

    def __init__(self, setting: Setting, scratch: Path) -> None:
        self.setting, self.scratch, self.workspace = (
            setting,
            scratch,
            setting.workspace("preparation"),
        )
        self.kernel_folder = setting.job.kernel_folder
        self.preparation = self._preparation()
        self.phase, self.before, self.acted = Phase.PRUNE, self.preparation.draft(None), False
        self._passed: tuple[Phase, str] | None = None

    def _preparation(self) -> Preparation:
        job = self.setting.job
        return Preparation(
            self.kernel_folder,
            self.setting.out,
            self.scratch,
            job.slug,
            job.extract.headroom,
        )

    def begin(self, phase: Phase) -> None:
        """Start a phase."""
        self.phase, self.acted = phase, False
        self.workspace.put(SOURCE, self.before)

    def end(self) -> None:
        """Keep the phase's result."""
        self.preparation.keep(self.phase, self.before, text := self.workspace.text(SOURCE))
        self.before = text

    def diff(self) -> str:
        """What the phase has changed so far."""
        lines = difflib.unified_diff(
            self.before.splitlines(), self.workspace.text(SOURCE).splitlines(), lineterm="", n=1
        )
        return "\n".join(lines) or "The file is unchanged."

    def by_tools(self) -> None:
        """Do the phase without an agent."""
        self.apply_phase()
        self.check()

    def apply_phase(self) -> str:
        """Have the flow's own tool do this phase on /work/kernel.cpp. Earlier edits stay where they do not conflict."""
        earlier = Phase(self.phase - 1) if self.phase > Phase.PRUNE else None
        texts = {
            "yours": self.workspace.text(SOURCE),
            "base": self.preparation.draft(earlier),
            "new": self.preparation.draft(self.phase),
        }
        for name, text in texts.items():
            (self.scratch / name).write_text(text, encoding="utf-8")
        merged = process.run(["git", "merge-file", "-p", "--theirs", *texts], cwd=self.scratch)
        self.workspace.put(
            SOURCE, texts["new"] if self.phase == Phase.STATIC_MEMORY else merged.stdout
        )
        self.acted = True
        return self.evidence(_SHOWN)

    def evidence(self, limit: int = 4 * _SHOWN) -> str:
        """The diff, or the file if that is shorter, and where to find what is cut."""
        text = min(self.diff(), self.workspace.text(SOURCE), key=len)
        return (
            text
            if len(text) <= limit
            else text[:limit].rpartition("\n")[0] + f"\n[cut: the whole result is {SOURCE}]"
        )

    def static_mem(self) -> str:
        """staticMem: replace /work/kernel.cpp by the kernel with static arrays and indices in place of pointers."""
        self.workspace.put(SOURCE, self.preparation.draft(Phase.STATIC_MEMORY))
        self.acted = True
        return self.evidence(_SHOWN)

    def literal_typecast(self, type_name: str | None = None) -> str:
        """literalTypecast: after edits of your own, cast each bare real literal to a type or to a typedef per value."""
        text, typedefs = cast_literals(self.workspace.text(SOURCE).encode(), type_name)
        self.workspace.put(SOURCE, text.decode())
        lines = [
            f"typedef a3d::float{32 if narrow else 64} {name};" for name, narrow in typedefs.items()
        ]
        return (
            "\n".join(["Done. Declare these with the other typedefs:", *lines])
            if lines
            else "Done."
        )

    def check(self) -> str:
        """The phase's checks. Text that is not the tools' own must also agree with theirs on altered calls."""
        text = self.workspace.text(SOURCE)
        if not self.acted and text == self.before and text != self.preparation.draft(self.phase):
            raise A3dError(f"{SOURCE} is as it was before this phase")
        own = text != self.preparation.draft(self.phase)
        if self._passed != (self.phase, text):
            self._passed = None
            with self.setting.confined(self.setting.out) if own else nullcontext():
                self.preparation.check(self.phase, text)
            self._passed = self.phase, text
        calls = len(self.preparation.recorded.files)
        origin = (
            "The text is not what the tool writes."
            if own
            else "The text is exactly what the tool writes."
        )
        origin += " AddressSanitizer and the ac_types build pass." * (
            self.phase == Phase.FINAL_CHECK
        )
        return f"No forbidden construct is left, and {calls} calls replay bit for bit. {origin}"

    def task(self, failure: str, aids: Aids = "all", role: Role | None = None) -> Assignment:
        """The current phase as a specialist's task."""
        papers: dict[Phase, list[Tool]] = {
            Phase.STATIC_MEMORY: [self.static_mem],
            Phase.TYPES: [self.literal_typecast],
        }
        tools = papers.get(self.phase, []) if aids != "none" else []
        if aids == "all" and self.phase not in (Phase.STATIC_MEMORY, Phase.FINAL_CHECK):
            tools.insert(0, self.apply_phase)
        parts = [self.setting.team.prompt("preparing"), failure]
        if aids != "all" and self.phase > Phase.PRUNE:
            parts.append(
                f"# The interface that the host expects\n{self.preparation.interface_text(self.phase)}"
            )
        role = role or cast(Role, self.phase.name.lower())
        tools.append(values_tool(self.kernel_folder))
        return Assignment(
            role,
            self.setting.brief(*parts),
            self.workspace,
            tools,
            self.check,
            self.evidence,
            self._repair_test,
        )

    def _repair_test(self, problem: str) -> None:
        """Record the same calls again, in a folder of this job's own, and test against those."""
        job, fresh = self.setting.job, self.scratch / "recorded"
        numbers = [
            call.number for call in Snapshots.load(self.kernel_folder / "snapshot" / FILE).calls
        ]

        def record(extra_calls: list[int]) -> None:
            shutil.rmtree(fresh, ignore_errors=True)
            shutil.copytree(
                job.folder("deps"), fresh / "deps", ignore=shutil.ignore_patterns("agents")
            )
            with process.wrapped_in([]), job.sandbox(application=True):
                snapshot.run(
                    self.setting.app, job.kernel(), job.extract, fresh, numbers + extra_calls
                )
            harness.run(self.setting.app, job.kernel(), job.extract, fresh)

        self.setting.solve(recording_task(self.setting, fresh, record, problem))
        self.kernel_folder, self._passed = fresh, None
        self.preparation = self._preparation()
