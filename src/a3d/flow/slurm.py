"""Snakemake's SLURM executor, made to notice every job that ends.

SLURM forgets a job `MinJobAge` seconds after its end. The plugin asks as seldom as every 180 s, and
waits for ever for a job that it no longer finds. It also loses all jobs when a query fails. So here
each job leaves a receipt when it succeeds, and one that has left the queue is judged by that.
"""

import os
import shlex
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from snakemake_executor_plugin_slurm import Executor
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from a3d.support import process
from a3d.support.errors import A3dError

_OTHER_CLUSTER = ("cluster", "clusters", "slurm_cluster")
"""The resources that send a job to where our queue does not show it."""


class WatchfulExecutor(Executor):  # type: ignore[misc]
    """In Snakemake's terms, a `submission` is the record of a job or a group that was submitted."""

    def get_job_exec_suffix(self, job: Any) -> str:
        """What a submission runs once its command has succeeded."""
        return f"touch {shlex.quote(str(self._receipt(job)))}"

    def report_job_success(self, submission: Any) -> None:
        submission.aux["reported"] = True
        super().report_job_success(submission)

    def report_job_error(self, submission: Any, *more: Any, **details: Any) -> None:
        submission.aux["reported"] = True
        super().report_job_error(submission, *more, **details)

    async def check_active_jobs(self, submissions: list[Any]) -> AsyncIterator[Any]:
        """Report those that have ended, and yield the others."""
        async for _ in super().check_active_jobs(submissions):
            pass
        waiting = [each for each in submissions if not each.aux.get("reported")]
        # With accounting, which `sacct` needs, no job is forgotten.
        known = self._queue() if waiting and self.get_status_command() == "squeue" else None
        for submission in waiting:
            is_elsewhere = any(map(submission.job.resources.get, _OTHER_CLUSTER))
            # A task of an array is listed under the array's number.
            if known is None or is_elsewhere or submission.external_jobid.split("_")[0] in known:
                yield submission
            else:
                self._report_forgotten(submission)

    def _receipt(self, job: Any) -> Path:
        return Path(self.tmpdir, f"{job.jobid}.{job.attempt}.succeeded")

    def _queue(self) -> set[str] | None:
        """The numbers of this run's jobs that SLURM still knows, or nothing if it does not answer."""
        # These variables of the user's would hide some jobs.
        unset = [f"--unset={name}" for name in os.environ if name.startswith("SQUEUE_")]
        query = ["squeue", "--all", "--states=all", "--noheader", "--format=%F"]
        try:
            listed = process.run(["env", *unset, *query, f"--name={self.run_uuid}"], timeout=60)
        except A3dError:
            return None
        return set(listed.stdout.split())

    def _report_forgotten(self, submission: Any) -> None:
        if self._receipt(submission.job).exists():
            self.report_job_success(submission)
        else:
            message = f"SLURM job {submission.external_jobid} left the queue without succeeding. "
            log = str(submission.aux.get("slurm_logfile"))
            self.report_job_error(submission, msg=message, aux_logs=[log])
        self.next_seconds_between_status_checks = (
            self.workflow.executor_settings.init_seconds_before_status_checks
        )


def install() -> None:
    """Make `executor: slurm` mean this one, so that a user's copy of the profile gets it too."""
    ExecutorPluginRegistry().get_plugin("slurm").executor = WatchfulExecutor
