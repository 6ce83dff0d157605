"""How soon an iteration can follow the last, if only RAM takes time."""

from a3d.hls.facts.banks import may_meet, meeting_distance
from a3d.hls.ir.cfg import Loop
from a3d.hls.ir.model import ACCESSES, Node


def recurrence_ii(loop: Loop) -> int:
    """A lower bound on the II, from cycles through one carried value or one store. Accesses need their `address`."""
    least = 1
    for place, param in enumerate(loop.header.params):
        ready = _ready(loop, param)
        for _, way in loop.latches:
            least = max(least, ready.get(way.args[place], 0), ready.get(way.condition, 0))
    stores = [node for node in loop.operations() if node.op == "store"]
    for load in (node for node in loop.operations() if node.op == "load"):
        distances = {s: distance for s in stores if s.array is load.array and (distance := meeting_distance(s, load))}
        ready = _ready(loop, load) if distances else {}
        least = max([least, *(-(-ready.get(store, 0) // distance) for store, distance in distances.items())])
    return least


def _ready(loop: Loop, origin: Node) -> dict[Node, int]:
    """For all that depends on a node in one iteration, the cycles from that node's start to its end."""
    ready = {origin: int(origin.op == "load")}
    stores: list[Node] = []
    for block in loop.blocks:
        for node in block.ops:
            needs = [arg for arg in node.args if arg in ready]
            if node.op == "load":
                needs += [store for store in stores if store.array is node.array and may_meet(store, node)]
            if needs and node is not origin:
                ready[node] = max(ready[need] for need in needs) + (node.op in ACCESSES)
                stores += [node] if node.op == "store" else []
        for way in block.exits:
            if way.target and way.target is not loop.header:
                for param, arg in zip(way.target.params, way.args, strict=True):
                    if arg in ready:
                        ready[param] = max(ready.get(param, 0), ready[arg])
    return ready
