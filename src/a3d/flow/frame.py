"""The frame around every script: it finds the job, empties its folder, and records how it ends.

A script's arguments are its rule's files: `LOG OUTPUT... -- INPUT...`, as paths from the output
folder, which is the working directory. The job works in the folder that the log is named after.
"""

import contextlib
import gc
import os
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from a3d.agents.api import Stopped
from a3d.application.profiling.selection import is_optional
from a3d.flow.context import Context
from a3d.flow.job import EDITABLE, RECORD, Job, JobRecord
from a3d.flow.locks import TOKEN, announce_job
from a3d.flow.plan import BUILDS, PLAN, Plan
from a3d.flow.results import Results
from a3d.flow.stages import TRIAL
from a3d.support import process
from a3d.support.disk import require_room
from a3d.support.errors import A3dError, Disrupted, Refusal

_RUN_THE_APPLICATION = ("profile", "deps", "snapshot", "harness", "numerics", "application_check")
_RUN_THEIR_KERNEL = ("harness", "prepare", "numerics", "baseline", "refmodel", "coverage")


@contextlib.contextmanager
def running() -> Iterator[Context]:
    """Run the job that the script's arguments name. A failure ends the process with its message."""
    # Jobs build large graphs and end soon, so frequent collections only cost time.
    gc.freeze()
    gc.set_threshold(50_000)
    log, *files = sys.argv[1:]
    outputs, inputs = files[: files.index("--")], files[files.index("--") + 1 :]
    try:
        with _recorded(_context(Path(log), inputs), outputs) as context:
            yield context
    except (A3dError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("interrupted")


def results_for_log(log: Path) -> Results:
    """Those of the workload that a job's log belongs to."""
    top = log.parts[0]
    plan = log.with_suffix(".json") if top == BUILDS else Path(top, PLAN)
    return Results(Path.cwd(), Plan.load(plan))


def _context(log: Path, inputs: list[str]) -> Context:
    results = results_for_log(log)
    job = results.job_in(str(log.with_suffix("")))
    assert job, "a rule's log is named after its job's folder"
    folders = dict.fromkeys(str(Path(file).parent) for file in inputs)
    sources = dict.fromkeys(source for source in map(results.job_in, folders) if source)
    return Context(results, job, list(sources))


@contextlib.contextmanager
def _recorded(context: Context, outputs: list[str]) -> Iterator[Context]:
    job, results = context.job, context.results
    announce_job(results.lock_prefix(job))
    process.limit_memory(context.config.jobs.memory_gb)
    _require_chance(context)

    start, record = time.monotonic(), _new_record(context)
    failure: Exception | None = None
    try:
        _begin(context, record, outputs)
        with context.sandbox(job.step in _RUN_THE_APPLICATION, _kernels_run(context)):
            yield context
        record.status, record.products = "passed", job.products()
    except Exception as error:
        failure = error
        _record_failure(context, record, error)
    try:
        require_room(job.folder, Path(tempfile.gettempdir()))
    except Disrupted as error:
        record.status, record.message = "failed", str(error)
        record.products, record.failed_in = _edited_products(job), None
    record.seconds = round(time.monotonic() - start, 2)
    record.save(job.folder / RECORD)

    _end(job, record, outputs)
    if failure:
        sys.exit(0)  # It may have come before the script's own part, which must not run now.


def _end(job: Job, record: JobRecord, outputs: list[str]) -> None:
    """Exit with a failure's message, or leave all that Snakemake expects of a job that ends well."""
    # The other kernels wait for this one's trial to end, and Snakemake looks again only after a
    # checkpoint that ends well. So a failure there does end well, and it is the report that fails.
    ends_trial = job.step in TRIAL and record.failed_in_this_run
    if record.status == "failed" and not ends_trial:
        sys.exit(record.message)
    # A rule has no optional outputs. Those of a refused kernel or an infeasible design are empty.
    for output in outputs:
        Path(output).touch()
    print(record.message or f"{job.step} passed in {record.seconds} s", file=sys.stderr)


def _require_chance(context: Context) -> None:
    """End at once if this is a retry of a job that failed by itself, or if its inputs are empty."""
    earlier = context.job.record()
    if earlier and earlier.failed_in_this_run:
        sys.exit(earlier.message)
    for source in context.sources:
        record = source.record()
        if record and record.status in ("failed", "refused"):
            sys.exit(record.message)


def _new_record(context: Context) -> JobRecord:
    root = context.results.root
    return JobRecord(
        status="running",
        basis=context.results.fingerprint(context.job),
        sources={str(job.folder.relative_to(root)): job.digest() for job in context.sources},
        products=_edited_products(context.job),
    )


def _edited_products(job: Job) -> dict[str, str]:
    """The digests, as they were made, of files that a user has edited. A failure must keep them."""
    record = job.record()
    made = record.products if record else {}
    return {name: made[name] for name in job.edits() if name.endswith(EDITABLE)}


def _begin(context: Context, record: JobRecord, outputs: list[str]) -> None:
    """Leave only `record` in the job's folder."""
    job = context.job
    context.results.remove_report()
    if record.products:
        edited = job.folder / next(iter(record.products))
        raise A3dError(
            f"{edited} has been edited, and {job.step} must run again, which would overwrite it\n"
            "  Move the file away or delete it, then run again."
        )
    # After a failure Snakemake would put back its copies of `update` outputs. No record would cover
    # those, so an edit to one would go unnoticed.
    for output in outputs:
        Path(".snakemake/backups", output).unlink(missing_ok=True)
    job.folder.mkdir(parents=True, exist_ok=True)
    record.save(job.folder / RECORD)
    for entry in job.folder.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry.name != RECORD:
            entry.unlink()


def _kernels_run(context: Context) -> list[str]:
    """The slugs of the extracted kernels whose code the job executes."""
    if context.job.step == "application_check":
        return [kernel.slug for kernel in context.results.kernels()]
    return [context.slug] if context.job.step in _RUN_THEIR_KERNEL else []


def _record_failure(context: Context, record: JobRecord, error: Exception) -> None:
    if isinstance(error, A3dError | OSError):
        record.message = str(error)
        for source, name in context.edited_inputs():
            record.message += (
                f"\n  {source.folder / name} has changed since {source.step} made it."
                " Correct it, or delete it to have it made again."
            )
    else:
        trace = context.out / "traceback.log"
        trace.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
        record.message = f"a fault in a3d: {error!r}\n  The details are in {trace}"

    record.status = "refused" if _passes_over(context, error) else "failed"
    if record.status == "refused":
        record.limits = context.results.plan.limits
    by_itself = not any(isinstance(each, OSError) for each in _causes(error))
    if record.status == "failed" and by_itself:
        record.failed_in = os.environ.get(TOKEN)


def _causes(error: BaseException | None) -> list[BaseException]:
    return [error, *_causes(error.__context__)] if error else []


def _passes_over(context: Context, error: BaseException) -> bool:
    """Whether a failure only rules out one candidate, so that others are tried in its place.

    One that the user must mend or can retry does not. Nor does a failed check or compiler: that is
    a fault in what a3d generated, which another choice would only hide.
    """
    job = context.job
    if job.step not in TRIAL:
        return False
    profile = context.results.profile()
    if not is_optional(profile, job.kernel):
        return False

    # If an agent took over, its failure has the tools' as its cause.
    tools_failure = error.__cause__ or error
    if not isinstance(tools_failure, Refusal | process.ToolTimedOut | process.ToolTooLarge):
        return False
    is_temporary = any(isinstance(each, OSError | Stopped) for each in _causes(error))
    if is_temporary or job.edits() or context.edited_inputs():
        return False
    # If agents have failed on a kernel that the user named, no more is spent on it.
    return not context.uses_agents or not profile.named or isinstance(error, Refusal)
