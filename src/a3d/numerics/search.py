"""The search for narrow formats: groups go back to IEEE until every demand on the rest can be met.

It is a fixed-point iteration. A group that goes back changes the others' bounds, so the demands
are derived again. The IEEE set only grows, so this ends, at worst with every group in it.
"""

from collections.abc import Set

from a3d.numerics.demands import Demands
from a3d.numerics.formats import Formats
from a3d.numerics.goal import AccuracyGoal
from a3d.numerics.guards import guarded_formats
from a3d.numerics.ieee import IeeeGroups
from a3d.numerics.magnification import magnified_groups
from a3d.numerics.survey import Survey


def search(survey: Survey, floating: Set[str], goal: AccuracyGoal) -> Formats:
    """Formats in which `floating` are narrow floats and the rest fixed point, where they can be."""
    ieee = IeeeGroups(survey)
    demands = Demands(survey, ieee, floating, goal)
    while demands.needs_ieee:
        for reason, groups in demands.needs_ieee.items():
            ieee.keep(groups, reason)
        demands = Demands(survey, ieee, floating, goal)

    # Only a kernel that is IEEE throughout can carry the error bounds that guard such a decision.
    if ieee.approximate() & survey.flow.tested():
        return Formats.ieee(
            survey.kernel.groups, "a decision depends on the last bit of an elementary function"
        )
    if magnified_groups(survey.flow, ieee.approximate(), survey.kernel.groups):
        return Formats.ieee(
            survey.kernel.groups, "the last bit of an elementary function may be magnified"
        )
    bits = demands.widths.choose(demands.demands)
    return guarded_formats(demands, bits)
