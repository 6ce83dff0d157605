"""The build rule."""

import sys

from a3d.application.build import build
from a3d.workflow.context import running

with running() as job:
    build(job.located(), job.config.application, job.out, jobs=int(sys.argv[2]))
