"""The bottleneck analyst, the snapshot engineer and the harness developer."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from pydantic import Field

from a3d.agents.rounds import Assignment
from a3d.agents.settings import Role
from a3d.agents.tools import Tool
from a3d.extraction.harness import stage as harness
from a3d.extraction.harness.model import Replays
from a3d.extraction.snapshot import stage as snapshot
from a3d.flow.context import Context
from a3d.flow.roles.rewrite import Trial
from a3d.flow.roles.setting import LastRun, Setting, tools_first
from a3d.snapshot.model import FILE, Snapshots

_ROLES: dict[str, Role] = {"deps": "bottleneck_analyst", "snapshot": "snapshot_engineer"}


def analyse_kernel(job: Context) -> None:
    """The deps job. It tries the next stages too, since their failures are repaired in the source that it reads."""
    setting = Setting.of(job)
    with tempfile.TemporaryDirectory(dir=job.out) as scratch:
        trial = Trial(setting, setting.workspace("rewrite"), Path(scratch, "trial"))
        tools_first(
            setting, trial.check, lambda failure: rewrite_task(setting, trial, failure), always=True
        )
        shutil.copytree(trial.folder / "deps", job.out, dirs_exist_ok=True)
        if diff := trial.diff():
            (job.out / "rewrite.diff").write_text(diff, encoding="utf-8")


def rewrite_task(setting: Setting, trial: Trial, failure: str) -> Assignment:
    """Getting a kernel through the tools. It goes to the specialist of the stage that failed."""
    last = LastRun("dependency_analysis")

    def dependency_analysis() -> str:
        """List the kernel's callees, what they read and write, and the paths left to the original code."""
        return last(trial.analyse)

    def check() -> str:
        if not failure and not trial.rewritten():
            last.check()
        return trial.check()

    def repair_test(problem: str) -> None:
        setting.solve(recording_task(setting, trial.folder, trial.record, problem))

    role = _ROLES.get(trial.stage if failure else "deps", "harness_developer")
    brief = setting.brief(setting.team.prompt("rewriting") if failure else "", failure)
    return Assignment(
        role,
        brief,
        trial.workspace,
        [dependency_analysis],
        check,
        lambda: trial.diff() or "No source file was changed.",
        repair_test,
    )


def recording_task(
    setting: Setting, kernel_folder: Path, record: Callable[[list[int]], None], problem: str
) -> Assignment:
    """Recording calls. The agent can add calls, and can neither drop one nor touch its data."""
    last = LastRun("record_calls")

    def attempt(extra_calls: list[int]) -> str:
        record(extra_calls)
        found = Snapshots.load(kernel_folder / "snapshot" / FILE)
        lines = [
            f"The kernel is called {found.total_calls} times; the busiest call is {found.busiest}."
        ]
        for call in found.calls:
            sizes = sorted(
                ((count, path) for path, count in call.extents.items() if path in call.ranges),
                reverse=True,
            )
            arrays = ", ".join(f"{path} {count}" for count, path in sizes[:6] if count > 1)
            lines.append(
                f"Call {call.number} reaches these counts of values: {arrays or 'single ones only'}."
            )
            lines += [
                f"  These point into one object: {', '.join(paths)}." for paths in call.aliases[:3]
            ]
            lines += [f"  Its function pointers name {', '.join(call.targets)}."] * bool(
                call.targets
            )
        varying = [
            path
            for path in found.calls[0].ranges
            if len({call.ranges.get(path) for call in found.calls}) > 1
        ]
        lines.append(
            f"The ranges of these differ between the calls: {', '.join(varying[:30]) or 'none'}."
        )
        return "\n".join([*lines, f"{found.output_lines_compared} lines of output are unchanged."])

    def record_calls(
        extra_calls: Annotated[list[Annotated[int, Field(ge=0)]], Field(max_length=20)] = [],  # noqa: B006
    ) -> str:
        """Run the application, recording the usual calls and those with these numbers, which count from 0."""
        return last(lambda: attempt(extra_calls))

    return Assignment(
        "snapshot_engineer",
        setting.brief(problem),
        setting.workspace("snapshot_engineer"),
        [record_calls],
        last.check,
    )


def record_kernel(job: Context) -> None:
    """The snapshot job."""
    setting = Setting.of(job)

    def record(extra_calls: list[int]) -> None:
        for old in [*job.out.glob("*.snap"), *job.out.glob("*.segments")]:
            old.unlink()
        snapshot.run(setting.app, job.kernel(), job.extract, job.kernel_folder, extra_calls)

    tools_first(
        setting,
        lambda: record([]),
        lambda failure: recording_task(setting, job.kernel_folder, record, failure),
    )


def make_harness(job: Context) -> None:
    """The harness job. Its failures were repaired by the deps job, so an agent has a part only if it leads."""
    setting, last = Setting.of(job), LastRun("replay")

    def attempt() -> str:
        harness.run(setting.app, job.kernel(), job.extract, job.kernel_folder)
        workspace.put("kernel.cpp", (job.out / "kernel.cpp").read_text(encoding="utf-8"))
        found = Replays.load(job.out / "harness.json")
        lines = [
            f"Call {name} is set aside at {g.file}:{g.line}: {g.reason}"
            for name, g in found.set_aside.items()
        ]
        return "\n".join(
            [
                f"{len(found.traces)} calls replay bit for bit. A copy is in /work/kernel.cpp.",
                *lines,
            ]
        )

    def replay() -> str:
        """Generate the stand-alone kernel, and replay every recorded call on it under AddressSanitizer."""
        return last(attempt)

    if setting.leads:
        workspace = setting.workspace("harness_developer")
        setting.solve(
            Assignment("harness_developer", setting.brief(), workspace, [replay], last.check)
        )
    else:
        harness.run(setting.app, job.kernel(), job.extract, job.kernel_folder)


def values_tool(kernel_folder: Path) -> Tool:
    """A look at one recorded call. The others are kept from agents, so that outputs cannot be learnt by heart."""

    def recorded_values(path: str, after: bool = False, first: int = 0) -> str:
        """Up to 50 values of an access path, such as `job->data[]`, before or after the first recorded call."""
        found = Snapshots.load(kernel_folder / "snapshot" / FILE)
        values = found.values(kernel_folder / "snapshot", found.calls[0], path, after)
        return f"{values.size} values; from {first}: {values[first:][:50].tolist()}"

    return recorded_values
