"""The report rule."""

import sys
from pathlib import Path

from a3d.report import stage
from a3d.workflow.plan import PLAN, Plan
from a3d.workflow.results import Results

summary = stage.run(Results(Path.cwd(), Plan.load(Path(sys.argv[1], PLAN))))
sys.exit(summary.status != "passed")
