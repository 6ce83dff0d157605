"""Which of a kernel's calls of output functions its runs make.

Queueing costs ports, and keeps the loops around it on one core. So output that no run makes, such
as a warning, stays a guard.
"""

import tempfile
from collections.abc import Collection
from pathlib import Path

from a3d.application.app import Application
from a3d.application.profiling.census import count_blocks
from a3d.extraction.closure.printing import PrintSite
from a3d.llvm.model import BasicBlock
from a3d.llvm.module import Module


def silent_sites(app: Application, sites: Collection[PrintSite], scratch: Path) -> set[PrintSite]:
    """Those of some calls that neither `run` nor `production` reaches."""
    modules = {unit: Module(app.emit_ir(unit)) for unit in sorted({site.unit for site in sites})}
    callees = {site.callee for site in sites}
    blocks: list[tuple[PrintSite, BasicBlock]] = []
    for unit, module in modules.items():
        for name in module.definitions_using(callees):
            for block in module.function(name).blocks:
                calls = (it for it in block.instructions if it.callee in callees)
                own = {PrintSite.of(unit, module, it) for it in calls}
                blocks += [(site, block) for site in own.intersection(sites)]
    if not blocks:  # They are all in rewritten source.
        return set()
    commands = [app.workload.run, *filter(None, [app.production])]
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        counted = [(site.unit, block) for site, block in blocks]
        counts = count_blocks(app, modules, counted, commands, Path(folder))
    reached = {site for (site, _), count in zip(blocks, counts, strict=True) if count}
    return {site for site, _ in blocks} - reached
