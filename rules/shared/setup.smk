"""Plans the run and moves to the output folder, so that no path in a rule depends on where that is."""

import atexit
import gc
import json
import os
import sys
from pathlib import Path

from a3d.flow.logger import EXPLAINED
from a3d.flow.run import REQUEST, Run
from a3d.support.errors import A3dError
from a3d.support.paths import ROOT
from a3d.support.yamlfile import read_yaml
from snakemake.utils import update_config


configfile: ROOT / "config" / "config.yaml"


# The graph of jobs is large and lasts to the end, so collections only cost time, at exit too.
gc.set_threshold(100_000)
atexit.register(gc.freeze)

# Snakemake has imported the plugin if it is installed.
if workflow.is_main_process and "snakemake_executor_plugin_slurm" in sys.modules:
    from a3d.flow import slurm

    slurm.install()

update_config(config, json.loads(os.environ.get(REQUEST, "{}")))
# A module that is given a config reads no configfile.
DEFAULTS = read_yaml(ROOT / "config" / "config.yaml")
try:
    RUN = Run(DEFAULTS | config, Path.cwd(), submitted=not workflow.is_main_process)
    if workflow.is_main_process and not workflow.output_settings.dryrun:
        RUN.claim()
except (A3dError, OSError) as error:
    sys.exit(f"a3d: {error}")


workdir: RUN.out


os.chdir(RUN.out)  # Snakemake ignores `workdir` after --directory.


wildcard_constraints:
    workload=r"[^/]+",
    kernel=r"\w+",
    item=r"\w+",
    key=r"[^/]+",


onstart:
    # Under a rate limit, each job that ends wakes the scheduler once a second for the rest of the
    # stage. No option lifts the default of 100 jobs a second, which local jobs never reach.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if workflow.local_exec and limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
    try:
        RUN.start([Path(file) for file in log])
    except (A3dError, OSError) as error:
        sys.exit(f"a3d: {error}")


onerror:
    if RUN.fail():
        EXPLAINED.set()
