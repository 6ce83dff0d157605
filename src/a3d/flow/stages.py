"""The stages of the flow, in order. The Snakefile includes `rules/NAME.smk` for each."""

from typing import Literal, get_args

from a3d.support.errors import A3dError
from a3d.support.yamlfile import suggestion

Stage = Literal[
    "build",
    "profile",
    "deps",
    "snapshot",
    "harness",
    "prepare",
    "numerics",
    "synthesis",
    "dse_spec",
    "dse_point",
    "pareto",
    "refmodel",
    "coverage",
    "system",
    "route",
    "report",
]
STAGES: tuple[Stage, ...] = get_args(Stage)
CARD_STAGES: tuple[Stage, ...] = ("system", "route")
"""Those that run once for all kernels, and only with a target. `route` needs open tools."""
KERNEL_STAGES = tuple(
    stage for stage in STAGES[STAGES.index("deps") : -1] if stage not in CARD_STAGES
)
"""Those that run once for each kernel."""
TRIAL = STAGES[STAGES.index("deps") : STAGES.index("numerics")]
"""Those that a candidate must pass to stay a kernel."""
OPTIONAL: tuple[Stage, ...] = ("refmodel", "coverage")
"""Those that run only when asked for."""


def stage_named(name: str) -> Stage:
    """The stage of this name, or an error with the nearest."""
    for stage in STAGES:
        if stage == name:
            return stage
    raise A3dError(f"`{name}` is not a stage ({', '.join(STAGES)}){suggestion(name, STAGES)}")


def within(stage: Stage, until: Stage) -> bool:
    """Whether a run that stops after `until` includes `stage`."""
    return STAGES.index(stage) <= STAGES.index(until)
