"""The coverage rule."""

import gc

from a3d.agents.stages.coverage import cover_fastest
from a3d.workflow.context import running

try:
    with running() as job:
        cover_fastest(job)
finally:
    gc.unfreeze()  # Or the Verilog parser reports its frozen objects as leaks at exit.
