"""The bitstream of a run's card, or of another system for the same board."""

import sys
from pathlib import Path

from a3d.flow.results import Results
from a3d.system.litex.model import ROUTING, Routing
from a3d.system.model import System


def own_routing(results: Results) -> Routing | None:
    """That of the run's own system, if it has been routed."""
    state = results.card_state("route")
    return Routing.load(state.job.folder / ROUTING) if state.passed else None


def routed_folder(results: Results, system: System, rtl: Path, scratch: Path) -> Path:
    """The route job's folder if it has this system, or else a new one like it in `scratch`."""
    from a3d.system.litex.route import route  # The report needs none of the tools.

    routing = own_routing(results)
    if routing and (routing.build, routing.clock_mhz) == (system.build, system.clock_mhz):
        return results.job("route").folder
    print(f"Placing and routing for {system.board.name}. It takes minutes.", file=sys.stderr)
    out = scratch / "route"
    out.mkdir()
    route(system, rtl, out, results.plan.config.target.route_seconds)
    return out
