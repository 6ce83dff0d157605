"""How far a route has come, from nextpnr's log."""

import re
from pathlib import Path

from a3d.system.litex.model import NEXTPNR_LOG

_ARCS = re.compile(r"^Info: Routing (\d+) arcs", re.MULTILINE)
# The router's table: iterations | arcs with and without rip-up | the same since the last row | left.
_ARCS_LEFT = re.compile(r"^Info: +\d+ \|[\d ]+\|[\d ]+\| *(\d+)\|", re.MULTILINE)


def route_phase(folder: Path) -> str:
    """A word or two for the job that works in `folder`."""
    try:
        log = (folder / NEXTPNR_LOG).read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return "synthesising"
    arcs, left = _ARCS.search(log), _ARCS_LEFT.findall(log)
    if not arcs:
        return "placing"
    return f"routing, {1 - int(left[-1]) / int(arcs[1]):.0%}" if left else "routing"
