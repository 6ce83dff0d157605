"""One workload's results on disk: where each job works, and which products still hold.

The rules alone state the graph. Each job records which jobs made its inputs, and the report and the
commands that use finished results follow those records.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from a3d.application.comparison import model as comparison
from a3d.application.comparison.model import ApplicationCheck
from a3d.application.profiling.findings import Findings, Selection
from a3d.application.profiling.model import KernelSite, Profile
from a3d.application.profiling.selection import everything, select
from a3d.dse.measurement import FRONT, ROUND, SYNTHESIS, Front, Measurement, Round
from a3d.dse.point import RESULT, PointResult
from a3d.dse.search import BATCH, Batch
from a3d.flow.edits import Edit
from a3d.flow.job import Job, JobRecord
from a3d.flow.plan import BUILDS, Plan
from a3d.flow.stages import CARD_STAGES, TRIAL, Stage
from a3d.support.cache import digest
from a3d.verification.coverage.model import REPRODUCER

SUMMARY, PARETO, POINTS, PLOT, PAGE = REPORT_FILES = (
    "summary.json",
    "pareto.csv",
    "points.csv",
    "pareto.png",
    "report.html",
)


@dataclass(frozen=True)
class State:
    """A job, with its record only if it last ran on what it would start from now."""

    job: Job
    record: JobRecord | None

    @property
    def passed(self) -> bool:
        """Whether its products can be relied on."""
        return self.record is not None and self.record.status == "passed"

    @property
    def refused(self) -> bool:
        """Whether it has ruled its candidate out."""
        return self.record is not None and self.record.status == "refused"

    @property
    def failed(self) -> bool:
        """Whether it has failed. Unlike a refused job, it runs again in the next run."""
        return self.record is not None and self.record.status == "failed"


@dataclass(frozen=True)
class Results:
    """The folders of `plan`'s workload under the output folder `root`."""

    root: Path
    plan: Plan

    # Where things are.

    @property
    def folder(self) -> Path:
        """Where `summary.json` is."""
        return self.root / self.plan.name

    def kernel_folder(self, kernel: str) -> Path:
        """The folder that holds one folder per step."""
        return self.folder / "kernels" / kernel

    def job(self, step: str, kernel: str = "", item: str = "") -> Job:
        """A job of this workload."""
        if step == "build":
            return Job(step, "", "", self.root / BUILDS / self.plan.fingerprints[step])
        if step == "profile" or not kernel:
            return Job(step, "", "", self.folder / step)
        return Job(
            step, kernel, item, self.root.joinpath(self.plan.name, "kernels", kernel, step, item)
        )

    def job_in(self, folder: str) -> Job | None:
        """The job that works in a folder, or in the one above. The path starts from `root`."""
        match folder.split("/"):
            case [top, *_] if top == BUILDS:
                return self.job("build")
            case [_, "kernels", kernel, step] | [_, "kernels", kernel, step, "analysis"]:
                return self.job(step, kernel)
            case [_, "kernels", kernel, step, item]:
                return self.job(step, kernel, item)
            case [name, step] if name == self.plan.name:
                return self.job(step)
        return None

    def sources(self, record: JobRecord) -> list[Job]:
        """The jobs whose products a job read."""
        return [job for job in map(self.job_in, record.sources) if job]

    def stage_of(self, job: Job) -> Stage:
        """The stage that a job is reported under."""
        return self.plan.steps[job.step].stage

    def edit(self, kernel: str) -> Edit:
        """Where the user's copy of a prepared kernel is, if there is one."""
        return Edit.of(self.plan.workload_file, kernel)

    def lock_prefix(self, job: Job) -> str:
        """How the lock files that cover a job are named. Workloads share builds, and their locks."""
        return str(job.folder) if job.step == "build" else f"{self.folder}/"

    def remove_report(self) -> None:
        """Remove a report that no longer describes the results."""
        for name in REPORT_FILES:
            (self.folder / name).unlink(missing_ok=True)

    # Which products still hold.

    def fingerprint(self, job: Job) -> str:
        """The rule's parameter: a hash of all that a job depends on apart from its input files."""
        terms = [self.plan.fingerprints.get(job.step, "")]
        if job.step == "numerics":
            terms += self.edit(job.kernel).digests()
        return digest(terms)

    def matching_record(self, job: Job) -> JobRecord | None:
        """A job's record, if its products are there and its fingerprint and sources are as then."""
        record = job.record()
        if record is None or record.basis != self.fingerprint(job):
            return None
        if record.limits not in (None, self.plan.limits) or not job.has_products(record):
            return None
        return record if self._has_same_sources(record) else None

    def _has_same_sources(self, record: JobRecord) -> bool:
        present = [source.digest() for source in self.sources(record)]
        return present == list(record.sources.values())

    def state(self, job: Job, known: dict[Job, State] | None = None) -> State:
        """A job's state. `known` gathers those of its sources, for a caller that asks of many."""
        known = {} if known is None else known
        if job not in known:
            record = self.matching_record(job)
            sources = self.sources(record) if record else []
            holds = all(self.state(source, known).passed for source in sources)
            known[job] = State(job, record if holds else None)
        return known[job]

    def up_to_date(self, job: Job) -> bool:
        """Whether a job has passed, and so has all that it builds on."""
        return self.state(job).passed

    def states(self, only: str | None = None) -> list[State]:
        """Every job that is known to belong to the run. `only` is one candidate's slug."""
        state = functools.partial(self.state, known={})
        states = [state(self.job("build")), state(self.job("profile"))]
        if not states[-1].passed:
            return states
        slugs = [only] if only is not None else [kernel.slug for kernel in self.kernels()]
        for slug in slugs:
            states += map(state, self._kernel_jobs(slug, state))
        has_formats = all(state(self.job("numerics", slug)).passed for slug in slugs)
        if only is None and has_formats and self.needs_application_check():
            states.append(self.whole_check())
        has_front = any(state(self.job("pareto", slug)).passed for slug in slugs)
        if only is None and has_front and self.plan.config.target.board:
            states += [self.card_state(step) for step in CARD_STAGES if step in self.plan.steps]
        return states

    def _kernel_jobs(self, kernel: str, state: Callable[[Job], State]) -> Iterator[Job]:
        """One job of each step, or as many as the search and the verification have chosen."""
        items: dict[str, list[str]] = {"search": [], "candidates": []}

        def series[T: (Batch, Round)](step: str, read: Callable[[str, int], T]) -> Iterator[T]:
            """Enter a step's numbered jobs in `items`, and yield what those that passed chose."""
            for number in itertools.count(1):
                items[step].append(str(number))
                if not state(self.job(step, kernel, str(number))).passed:
                    return
                choice = read(kernel, number)
                yield choice
                if choice.last:
                    return

        batches, rounds = series("search", self.batch), series("candidates", self.round)
        items["dse_point"] = [name for batch in batches for name in batch.launched]
        items["cosimulation"] = [name for each in rounds for name in each.designs]
        items["full_synthesis"] = items["cosimulation"]
        for name, step in self.plan.steps.items():
            if step.per_kernel:
                yield from (self.job(name, kernel, item) for item in items.get(name, [""]))

    # The choice of kernels.

    def profile(self) -> Profile:
        """The ranked functions and the choice among them."""
        return Profile.load(self.job("profile").folder / "profile.json")

    def candidates(self) -> dict[str, KernelSite]:
        """All that can become a kernel, by slug."""
        return {kernel.slug: kernel for kernel in everything(self.profile())}

    def selection(self) -> Selection:
        """The choice as it stands. It can change until every kernel has passed prepare."""
        findings = functools.cache(self._findings)
        return select(self.profile(), self.plan.config.profile, findings, self.plan.card())

    def kernels(self) -> list[KernelSite]:
        """The profile's best candidates among those that have not been refused."""
        return self.selection().kernels

    def trial(self, kernel: str) -> list[State]:
        """A candidate's jobs from deps to prepare, up to the first that has not passed."""
        states: list[State] = []
        known: dict[Job, State] = {}
        for step in TRIAL:
            states.append(self.state(self.job(step, kernel), known))
            if not states[-1].passed:
                break
        return states

    def _findings(self, kernel: str) -> Findings:
        # These are slow to import, and most jobs never ask.
        from a3d.extraction.deps.model import load_dependencies
        from a3d.extraction.harness import model as harness
        from a3d.snapshot import model as snapshot

        states, folder = self.trial(kernel), self.kernel_folder(kernel)
        passed = {state.job.step: state.job for state in states if state.passed}
        findings = Findings(refused=states[-1].refused)
        # An edited record may be unreadable. The job that follows will say so.
        if "deps" in passed and "deps.json" not in passed["deps"].edits():
            found = load_dependencies(folder)
            symbols = frozenset(function.symbol for function in found.functions)
            findings = replace(findings, size=found.size, functions=symbols)
        if "snapshot" in passed and snapshot.FILE not in passed["snapshot"].edits():
            calls = snapshot.Snapshots.load(folder / "snapshot" / snapshot.FILE)
            findings = replace(findings, operations=calls.operations, reach=calls.reach)
        if "harness" in passed and self.plan.config.target.board:
            surveyed = harness.Replays.load(folder / "harness" / harness.FILE).production
            findings = replace(findings, production_reach=surveyed.reach if surveyed else None)
        return findings

    # The application check.

    def application_check(self, job: Job) -> ApplicationCheck:
        """What a numerics job, or the check of all kernels, found."""
        return ApplicationCheck.load(job.folder / comparison.FILE)

    def checked_on_another_application(self, kernel: str) -> bool:
        """Whether the application has changed, outside the kernel, since its formats were chosen."""
        numerics = self.job("numerics", kernel)
        if not self.up_to_date(numerics):
            return False
        return self.application_check(numerics).application != self.plan.application

    def needs_application_check(self) -> bool:
        """Whether the numerics jobs, each with its own kernel alone, leave the whole unchecked."""
        slugs = [kernel.slug for kernel in self.kernels()]
        return len(slugs) > 1 or any(map(self.checked_on_another_application, slugs))

    def must_choose_formats_anew(self, kernel: str) -> bool:
        """Whether, in an earlier run, a changed application failed its check with these formats."""
        if not self.checked_on_another_application(kernel):
            return False
        record = self.whole_check().record
        return record is not None and record.status == "failed" and not record.failed_in_this_run

    def whole_check(self) -> State:
        """The state of the check of all kernels. One that had other kernels counts as not run."""
        state = self.state(self.job("application_check"))
        checked = {job.kernel for job in self.sources(state.record)} if state.record else set()
        chosen = {kernel.slug for kernel in self.kernels()}
        return state if checked - {""} == chosen else State(state.job, None)

    # The exploration.

    def batch(self, kernel: str, number: int) -> Batch:
        """A round of the search, counted from 1."""
        return Batch.load(self.job("search", kernel, str(number)).folder / BATCH)

    def batches(self, kernel: str, count: int | None = None) -> list[Batch]:
        """The first rounds of the search, or all of them once they have run."""
        found: list[Batch] = []
        while len(found) != count and not (found and found[-1].last):
            found.append(self.batch(kernel, len(found) + 1))
        return found

    def point_results(
        self, kernel: str, batches: list[Batch] | None = None
    ) -> dict[str, PointResult]:
        """Those of some batches or of all, by id."""
        batches = self.batches(kernel) if batches is None else batches
        return {
            name: PointResult.load(self.job("dse_point", kernel, name).folder / RESULT)
            for batch in batches
            for name in batch.launched
        }

    def round(self, kernel: str, number: int) -> Round:
        """The candidates of a round of verification, counted from 1."""
        return Round.load(self.job("candidates", kernel, str(number)).folder / ROUND)

    def last_round(self, kernel: str) -> int:
        """The number of rounds, once they have all run."""
        return next(number for number in itertools.count(1) if self.round(kernel, number).last)

    def measurements(self, kernel: str, rounds: int) -> dict[str, Measurement]:
        """Those of the first rounds, by id."""
        return {
            name: Measurement.load(self.job("full_synthesis", kernel, name).folder / SYNTHESIS)
            for number in range(1, rounds + 1)
            for name in self.round(kernel, number).designs
        }

    def front(self, kernel: str) -> Front:
        """The verified front."""
        return Front.load(self.job("pareto", kernel).folder / FRONT)

    def kernels_with_fronts(self) -> list[str]:
        """The slugs of the kernels whose fronts hold."""
        known: dict[Job, State] = {}
        fronts = (self.job("pareto", kernel.slug) for kernel in self.kernels())
        return [job.kernel for job in fronts if self.state(job, known).passed]

    def card_state(self, step: str) -> State:
        """The state of a job for the whole card. A card with other kernels counts as not made."""
        system = self.state(self.job("system"))
        sources = self.sources(system.record) if system.record else []
        held = {job.kernel for job in sources if job.step == "pareto"}
        if held != set(self.kernels_with_fronts()):
            return State(self.job(step), None)
        return self.state(self.job(step))

    def refuted(self, kernel: str) -> str | None:
        """The design that the coverage stage has shown to be wrong, unless it has changed since."""
        job = self.job("coverage", kernel)
        record = job.record() if (job.folder / REPRODUCER).exists() else None
        if not record or not record.sources or not self.up_to_date(self.job("pareto", kernel)):
            return None
        # Other settings for the coverage stage do not make the design right.
        return self.front(kernel).designs[0].id if self._has_same_sources(record) else None
