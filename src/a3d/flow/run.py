"""A whole run as the Snakefile sees it: its workloads, and what it does on starting and failing."""

import os
import re
import sys
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from a3d.agents.store import ExchangeStore
from a3d.application.build import build_key, run_key
from a3d.application.workload import Located, locate
from a3d.flow.config.layers import configure, own_settings_digest
from a3d.flow.config.model import Config
from a3d.flow.fingerprints import fingerprint
from a3d.flow.job import Job
from a3d.flow.locks import TOKEN, Claim, announce_job, is_superseded
from a3d.flow.plan import BUILDS, PLAN, Plan, Step
from a3d.flow.report.summary import Summary
from a3d.flow.results import SUMMARY, Results
from a3d.flow.stages import CARD_STAGES, OPTIONAL, Stage, stage_named
from a3d.support.cache import digest
from a3d.support.errors import A3dError
from a3d.technology.model import of_board
from a3d.verification import systemc

REQUEST = "A3D_REQUEST"
"""The variable in which `a3d run` passes its arguments, as JSON. `--config` is left to the user."""
LOG = "snakemake.log"
_SNAKEMAKE = ".snakemake"


def make_output_folder(out: Path) -> None:
    """Make the folder, marked so that it is never copied as part of a source."""
    try:
        (out / BUILDS).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise A3dError(f"cannot make the output folder {out}: {error.strerror}") from None


def new_plan(located: Located, config: Config, until: Stage) -> Plan:
    """The plan for a workload as it is now, before any rule has been declared."""
    key = build_key(located, config.application)
    return Plan(
        name=located.name,
        workload_file=located.file,
        until=until,
        # Validation turns a default of 5 into 5.0, so that the hashes are those of a loaded plan.
        config=Config.model_validate(config.model_dump()),
        fingerprints={"build": key},
        has_systemc=systemc.find() is not None,
        application=digest([key, run_key(located)]),
        production=located.workload.production if config.target.board else None,
        own_settings=own_settings_digest(located),
    )


def declare(plan: Plan, located: Located, name: str, step: Step) -> None:
    """Enter a rule in a plan."""
    plan.steps[name] = step
    if name != "build":  # Its key leaves out a3d's own source, so that a build outlasts upgrades.
        plan.fingerprints[name] = fingerprint(name, step, plan, located.workload)


class Run:
    """Made from Snakemake's `config`, whose keys are `workloads`, `out`, `until` and the settings."""

    def __init__(self, config: Mapping[str, Any], folder: Path, submitted: bool = False) -> None:
        """Relative paths in `config` start from `folder`, which must be the working directory.

        A job that was `submitted` to a cluster takes the plans as its run wrote them.
        """
        settings = dict(config)
        self.out = folder / Path(str(settings.pop("out"))).expanduser()
        self.workloads: dict[str, Results] = {}
        """By name. Their paths start from `out`, where Snakemake works."""
        until = stage_named(str(settings.pop("until")))
        self._located = _locate_all(settings.pop("workloads"))
        self._submitted = submitted
        self._builds: dict[Path, Claim] = {}
        self._began = time.time()
        if submitted:
            self._join()
            return

        configs = {name: configure(each, settings, folder) for name, each in self._located.items()}
        make_output_folder(self.out)
        for name, each in configs.items():
            each.llm = each.llm.settled(ExchangeStore(self.out / name).folder.exists())
            self.workloads[name] = Results(Path(), new_plan(self._located[name], each, until))

    def __getitem__(self, name: str) -> Results:
        return self.workloads[name]

    @property
    def plans(self) -> list[Plan]:
        """Those of all workloads."""
        return [results.plan for results in self.workloads.values()]

    def _join(self) -> None:
        for name in self._located:
            results = Results(self.out, Plan.load(self.out / name / PLAN))
            prefix = results.lock_prefix(results.job("profile"))
            announce_job(prefix)
            if is_superseded(prefix):
                raise A3dError(
                    f"a later run has taken over {results.folder}, so this job does nothing"
                )
            self.workloads[name] = Results(Path(), results.plan)

    def declare(self, name: str, step: Step) -> None:
        """Enter a rule in every plan."""
        for plan in () if self._submitted else self.plans:
            declare(plan, self._located[plan.name], name, step)

    def derives_commands(self, name: str) -> bool:
        """Whether an agent must find a workload's `build` or `run` line."""
        workload = self._located[name].workload
        return not (workload.build and workload.run)

    def claim(self) -> None:
        """Keep other runs out of the workloads' folders, and of any build that is to be made."""
        os.environ[TOKEN] = uuid.uuid4().hex
        for plan in self.plans:
            results = Results(self.out, plan)
            results.folder.mkdir(exist_ok=True)
            if not Claim(results.folder, results.lock_prefix(results.job("profile"))).try_take():
                raise A3dError(
                    f"another run is using {results.folder}: wait for it, or change --out"
                )
            build = results.job("build")
            if build.folder not in self._builds:
                claim = self._builds[build.folder] = Claim(build.folder, results.lock_prefix(build))
                claim.share()
                while not results.up_to_date(build) and not claim.try_take():
                    claim.share()

    def share_build(self, name: str) -> None:
        """Let other runs use a workload's build, which has passed."""
        if claim := self._builds.get(self.out / self[name].job("build").folder):
            claim.share()

    def fresh_file(self, name: str) -> str:
        """A file that is newer than all of a workload's results, and unlike any earlier one."""
        file = Path(_SNAKEMAKE, "a3d", name)
        if not self._submitted and (not file.exists() or file.stat().st_mtime < self._began):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(uuid.uuid4().hex, encoding="ascii")
        return str(file)

    def has_unseen_change(self, name: str, job: Job) -> bool:
        """Whether a job that has run before must run again, perhaps unknown to Snakemake.

        Snakemake does not know the files that a rule makes in varying number, such as recorded
        calls. It forgets parameters with its `.snakemake` folder. And it takes a failed trial for
        a job that ended well.
        """
        results = self[name]
        if self._submitted:
            return False
        if job.step == "report":
            return self._is_report_outdated(results)
        if not job.folder.exists():
            return False
        record = results.matching_record(job)
        if record is None or (job.step == "application_check" and not results.whole_check().record):
            return True
        if job.step in CARD_STAGES and not results.card_state(job.step).record:
            return True
        if record.status in ("running", "failed"):
            return not record.failed_in_this_run
        return job.step == "numerics" and results.must_choose_formats_anew(job.kernel)

    def _is_report_outdated(self, results: Results) -> bool:
        if not (results.folder / SUMMARY).exists():
            return False
        summary = Summary.load(results.folder / SUMMARY)
        if summary.status == "failed" or self._plan_has_changed(results):
            return True
        # A report also shows the stages past `until` that passed earlier, and no rule watches those.
        for kernel in summary.kernels:
            if any(not results.plan.wants(stage) for stage in kernel.stages):
                states = results.states(Path(kernel.folder).name)
                outdated = {results.stage_of(state.job) for state in states if not state.passed}
                if outdated & kernel.stages.keys():
                    return True
        return False

    def _plan_has_changed(self, results: Results) -> bool:
        file = results.folder / PLAN
        if not file.exists():
            return True
        stored = Plan.load(file)
        return not stored.steps or stored.report_fingerprint() != results.plan.report_fingerprint()

    def start(self, logs: list[Path]) -> None:
        """Check the tools, write the plans, which the jobs read, and link to Snakemake's log."""
        for plan in self.plans:
            _require_tools(plan)
        for results in self.workloads.values():
            if self._plan_has_changed(results):
                results.remove_report()
            results.plan.save(results.folder / PLAN)
            results.plan.save(results.job("build").folder.with_suffix(".json"))
            for log in logs[-1:]:
                link = results.folder / LOG
                link.unlink(missing_ok=True)
                link.symlink_to(os.path.relpath(log.resolve(), results.folder.resolve()))

    def fail(self) -> bool:
        """Write the reports that failed jobs have left unwritten. Return whether one names a cause."""
        from a3d.flow.report import stage, text  # They are slow to import.

        explained = False
        for results in self.workloads.values():
            file = results.folder / SUMMARY
            if file.exists() and file.stat().st_mtime >= self._began:
                summary = Summary.load(file)
            else:
                summary = stage.run(results)
                if summary.has_cause:
                    print(text.overview(summary, results.folder.absolute()), file=sys.stderr)
            explained = explained or summary.has_cause
        return explained


def _locate_all(given: object) -> dict[str, Located]:
    """The workloads by name, from a list or from text with commas."""
    words = given if isinstance(given, list) else [w.strip() for w in str(given or "").split(",")]
    found: dict[str, Located] = {}
    for located in (locate(str(word)) for word in words if word):
        name = located.name
        if re.search(r"[\x00-\x1f]|^\s|^$", name) or name in (BUILDS, _SNAKEMAKE):
            raise A3dError(f"{name!r} cannot be a workload's name: rename its folder")
        first = found.setdefault(name, located)
        if first.file != located.file:
            raise A3dError(
                f"{first.file} and {located.file} are both called {name}: rename a folder"
            )
    if not found:
        raise A3dError("`workloads` names no workload")
    return found


def _require_tools(plan: Plan) -> None:
    """Fail now if a stage that the run will reach lacks its tool or licence."""
    backend = plan.backend()
    if plan.until in CARD_STAGES and not backend.board:
        raise A3dError(f"the {plan.until} stage needs a target, such as --set target=u250")
    if plan.until == "route" and backend.board and not backend.board.device.is_routed_by_open_tools:
        raise A3dError(
            f"no open tool can place and route {backend.board.name}."
            " `a3d package` writes the project for its vendor's tools."
        )
    if backend.board and not backend.has_native_ports:
        raise A3dError(
            f"a target needs designs of the built-in engine, not of {plan.config.hls.backend}"
        )
    if backend.board:
        of_board(backend.board, plan.config.technology)
    if plan.wants("synthesis"):
        backend.require()
    optional = [stage for stage in OPTIONAL if plan.wants(stage)]
    if optional and not backend.has_native_ports:
        raise A3dError(
            f"the {optional[-1]} stage needs designs of the built-in engine,"
            f" not of {plan.config.hls.backend}"
        )
    if plan.wants("refmodel"):
        systemc.require()
