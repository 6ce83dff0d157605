"""Says in plain words what keeps a design from being faster."""

from a3d.hls.analysis import Analysis
from a3d.hls.design import Design, LoopSchedule


def describe_limit(design: Design, analysis: Analysis) -> str:
    """A sentence about the inner loop in which the largest recorded call spends the most cycles."""
    iterations = {loop.label: loop.iterations for loop in analysis.loops}
    outer = {loop.parent for loop in analysis.loops if any(kept.label == loop.label for kept in design.loops)}

    def cycles(loop: LoopSchedule) -> float:
        return (loop.ii or loop.depth) * iterations.get(loop.label, 0) / design.directives.unroll.get(loop.label, 1)

    loop = max((loop for loop in design.loops if loop.label not in outer), key=cycles, default=None)
    if loop is None or not cycles(loop):
        return "no inner loop takes any time: the cycles go on the code around them"
    if not loop.ii:
        limit = f"{loop.label} is not pipelined: an iteration takes {loop.depth} cycle{'s' * (loop.depth != 1)}"
    elif loop.ii == 1:
        limit = f"{loop.label} starts an iteration in every cycle"
    else:
        limit = f"II of {loop.label} is {loop.ii}: {loop.limit}"
    rest = 1 - cycles(loop) / design.cycles
    return limit + (f"; {rest:.0%} of the cycles go on filling pipelines and on other code" if rest > 0.5 else "")
