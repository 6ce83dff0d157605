"""The workload analyst and the profiler."""

import shutil
from dataclasses import replace
from pathlib import Path

from a3d.agents.rounds import Assignment
from a3d.application import files, source
from a3d.application.app import Application
from a3d.application.build import build
from a3d.application.model import COMMANDS, Commands
from a3d.application.profiling.stage import profile
from a3d.flow.context import Context
from a3d.flow.roles.setting import LastRun, Setting, tools_first
from a3d.support.errors import A3dError

REPORT = "/work/report.md"


def derive_commands(job: Context, jobs: int) -> None:
    """Build a workload that lacks `build` or `run`. The analyst derives it from `instructions`."""
    located, settings = job.located(), job.config.application
    setting, last = Setting(job, job.out, job.out / "source"), LastRun("try_commands")
    source.fetch(located, settings, setting.source)
    files.place(located, located.workload.files, setting.source)

    def attempt(commands: Commands) -> str:
        workload = located.workload.model_copy(
            update={"source": str(setting.source), **commands.model_dump(exclude={"format"})}
        )
        (job.out / COMMANDS).unlink(missing_ok=True)
        with setting.confined(job.out):
            made = build(replace(located, workload=workload), settings, job.out, jobs)
            commands.save(job.out / COMMANDS)
            variant = Application(located, job.out, settings).variant(job.out / "trial")
            printed = variant.run().tail(30)
        programs = [name for link in made.links for name in link.files]
        built = f"Built {', '.join(programs[:10])}."
        return (
            f"build: {commands.build}\nrun: {commands.run}\n{built} The run ended with:\n{printed}"
        )

    def try_commands(build: str, run: str) -> str:
        """Build a fresh copy of the source with one bash command, then run it with another. The last pair is kept."""
        return last(
            lambda: attempt(
                Commands(build=located.workload.build or build, run=located.workload.run or run)
            )
        )

    workspace = setting.workspace("workload_analyst")
    task = f"# Task\nFind the missing commands.\n\n# /source\n{workspace.read_file('/source', lines=60)}"
    setting.solve(
        Assignment("workload_analyst", setting.brief(task), workspace, [try_commands], last.check)
    )
    for folder in (setting.source, job.out / "trial"):
        shutil.rmtree(folder)


def profile_application(job: Context) -> None:
    """Profile the workload and choose its kernels."""
    setting, last = Setting.of(job), LastRun("profile_workload")
    if setting.leads:
        workspace, task = (
            setting.workspace("workload_analyst"),
            f"# Task\nThe application is built. Write {REPORT}.",
        )
        task += f"\n\n# /source\n{workspace.read_file('/source', lines=60)}"
        setting.solve(
            Assignment(
                "workload_analyst",
                setting.brief(task),
                workspace,
                [],
                lambda: _report(workspace.text(REPORT)),
            )
        )

    def measure(kernels: list[str]) -> str:
        located = job.located()
        workload = located.workload.model_copy(
            update={"kernels": located.workload.kernels or kernels}
        )
        app = Application(
            replace(located, workload=workload),
            job.folder("build"),
            job.config.application,
            has_target=job.config.target.board is not None,
        )
        found = profile(app.in_production(), job.config.profile, job.out, job.results.plan.card())
        rows = [
            f"{f.own_share:.0%} {f.share:.0%} {f.name} {Path(f.file)}:{f.line}"
            for f in found.functions[:12]
        ]
        chosen = ", ".join(f"{kernel.name} ({kernel.share:.0%})" for kernel in found.kernels)
        return "\n".join(
            ["own share, share with callees, function", *rows, f"Chosen: {chosen}", *found.notes]
        )

    def profile_workload(kernels: list[str] = []) -> str:  # noqa: B006
        """Sample the workload and choose kernels: those in workload.yaml, or else `kernels`, or else the hottest."""
        return last(lambda: measure(kernels))

    def task_for(failure: str) -> Assignment:
        return Assignment(
            "profiler",
            setting.brief(failure),
            setting.workspace("profiler"),
            [profile_workload],
            last.check,
        )

    tools_first(setting, lambda: measure([]), task_for)


def _report(text: str) -> str:
    if not text.strip():
        raise A3dError(f"{REPORT} is empty")
    return text
