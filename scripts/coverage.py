"""The coverage rule."""

import gc

from a3d.flow.card import parts_of
from a3d.flow.frame import running
from a3d.verification.coverage.accelerator.stage import Campaign, cover


def direct(campaign: Campaign) -> None:
    """Have an agent write inputs for what the search has left uncovered."""
    if job.uses_agents and campaign.holes.open(campaign.hits):
        from a3d.flow.roles.coverage import write_directed_inputs

        write_directed_inputs(job, campaign)


try:
    with running() as job:
        fastest, board = job.results.front(job.slug).designs[0].id, job.results.plan.board()
        on_card = (board, parts_of(job.results, job.slug, [fastest])[0]) if board else None
        design, numerics = job.folder("dse_point", fastest), job.folder("numerics")
        cover(design, numerics, job.config.coverage, job.out, direct, on_card)
finally:
    gc.unfreeze()  # Or the Verilog parser reports its frozen objects as leaks at exit.
