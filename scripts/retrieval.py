"""The retrieval rule."""

import sys
from pathlib import Path

from a3d.errors import A3dError
from a3d.retrieval import stage
from a3d.workflow.context import Context
from a3d.workflow.plan import PLAN, Plan
from a3d.workflow.results import Results

output = Path(sys.argv[1])
results = Results(Path.cwd(), Plan.load(output.with_name(PLAN)))
try:
    stage.run(Context(results, results.job("build")).application(), results.plan.config.retrieval).save(output)
except (A3dError, OSError) as error:
    sys.exit(str(error))
