"""Plans the run and moves to the output folder, so that no path in a rule depends on where that is."""

import json
import os
import shlex
import sys
from pathlib import Path

from a3d.errors import A3dError
from a3d.paths import ROOT
from a3d.workflow.run import REPORTED, REQUEST, Run
from a3d.workflow.steps import prompt_files
from snakemake.utils import update_config


configfile: ROOT / "config" / "config.yaml"


update_config(config, json.loads(os.environ.get(REQUEST, "{}")))
WRITES = workflow.is_main_process and not workflow.output_settings.dryrun
try:
    RUN = Run(config, Path.cwd())
    if WRITES:
        RUN.claim()
except (A3dError, OSError) as error:
    sys.exit(f"a3d: {error}")

workflow.overwrite_workdir = None  # Otherwise Snakemake ignores `workdir` after --directory.


workdir: RUN.out


if WRITES:
    RUN.forget_incomplete()

PYTHON = shlex.join([sys.executable, "-P"])
SCRIPTS = ROOT / "scripts"
JOB = "{PYTHON} {SCRIPTS:q}/{rule}.py ./{output[0]:q} >{log:q} 2>&1"
KERNEL = "{workload}/kernels/{kernel}/"


wildcard_constraints:
    workload=r"[^/]+",
    kernel=r"\w+",
    item=r"[0-9a-f]+",
    key=r"[^/]+",


def fingerprint(step):
    """The parameter that reruns a step's job when its settings, its code or a file that it checks has changed."""

    def of_job(wildcards):
        results = RUN[wildcards.workload]
        return results.fingerprint(results.job(step, wildcards.get("kernel", ""), wildcards.get("item", "")))

    return of_job


def prompts(step):
    """The input function for the prompts of a step's agents."""
    return lambda wildcards: [str(file) for file in prompt_files(step, RUN[wildcards.workload].plan.config.llm.mode)]


def wait_for(workload, step, kernel="", item=""):
    """Put off an input function until a checkpoint has passed.

    Snakemake can overlook one that passed in an earlier run, and start its dependents too soon. It is therefore asked
    only about those that have yet to run.
    """
    results = RUN[workload]
    if not results.up_to_date(results.job(step, kernel, item)):
        getattr(checkpoints, step).get(workload=workload, kernel=kernel, item=item)


onstart:
    RUN.start()


onerror:
    RUN.fail()
