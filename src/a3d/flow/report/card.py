"""The summary of a target's card: what it holds, what that uses, and at what clock."""

import os

from a3d.flow.report.summary import CardCore, CardSummary, ResourceUse
from a3d.flow.results import Results
from a3d.flow.routing import own_routing
from a3d.flow.vivado import stored_figures
from a3d.system.litex.model import BITSTREAM, CLOCK_OBTAINED, RESOURCES_OBTAINED
from a3d.system.model import RTL, System
from a3d.technology.resources import WORDS


def card_summary(results: Results, system: System) -> CardSummary:
    """For the run's own system."""
    board = system.board
    routing = own_routing(results)
    taken = routing.accelerator if routing else system.resources
    used, allowed, present = (each.amounts() for each in (taken, board.budget, board.resources))
    resources = [
        ResourceUse(name=name, used=used[name], allowed=allowed[name], present=present[name])
        for name in WORDS
        if present[name]
    ]
    cores = [
        CardCore(
            kernel=results.candidates()[core.kernel].name,
            design=core.design_id,
            workers=core.workers,
            in_board_memory=[array.name for array in core.arrays if array.is_cached],
            simulated_cycles=core.simulated_cycles or 0,
        )
        for core in system.cores
    ]
    card = CardSummary(
        board=board.name,
        clock_mhz=system.clock_mhz,
        clock_obtained="predicted",
        resources=resources,
        resources_obtained="cores synthesised, shell modelled",
        cores=cores,
        rtl=os.path.relpath(results.job("system").folder / RTL, results.folder),
    )
    if vendor := stored_figures(results, system):
        card.clock_obtained = vendor.clock_obtained
        card.resources_obtained = vendor.resources_obtained
    if routing:
        card.clock_obtained, card.resources_obtained = CLOCK_OBTAINED, RESOURCES_OBTAINED
        card.routed_mhz = routing.most_mhz
        card.bitstream = os.path.relpath(results.job("route").folder / BITSTREAM, results.folder)
    return card


def card_lines(card: CardSummary) -> list[str]:
    """The same in a few lines for the console."""
    uses = (f"{each.used:,} {WORDS[each.name]} ({each.share:.1%})" for each in card.resources)
    lines = [
        f"On {card.board}, at {card.clock_mhz} MHz ({card.clock_obtained}):",
        f"  {', '.join(uses)}; {card.resources_obtained}",
    ]
    for core in card.cores:
        outside = ", ".join(core.in_board_memory)
        placement = f", with {outside} in the board's memory" if outside else ""
        cores = "one core" if core.workers == 1 else f"{core.workers} cores"
        lines.append(f"  {core.kernel} is design {core.design} on {cores}{placement}")
    return lines
