"""The build rule."""

import sys

from a3d.agents.stages.workload import build_application
from a3d.workflow.context import running

with running() as job:
    build_application(job, jobs=int(sys.argv[2]))
