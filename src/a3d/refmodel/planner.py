"""The planner, which reads the specification and the legacy code and writes the plan."""

from pathlib import PurePosixPath

from a3d.agents.conversation import Conversation
from a3d.agents.rounds import insist
from a3d.agents.team import Team
from a3d.errors import A3dError
from a3d.refmodel.authors import anchored, give_up
from a3d.refmodel.legacy import Legacy
from a3d.refmodel.plan import Plan
from a3d.refmodel.workshop import Site, Workshop


def make_plan(team: Team, site: Site, specification: str, legacy: Legacy) -> Plan:
    """A plan that is coherent and reuses only files that exist."""

    def write_plan(plan: Plan) -> Plan:
        """Hand in the plan."""
        for each in plan.reuse:
            each.path = str(PurePosixPath("/source", each.path)).removeprefix("/source/")
            if each.path not in legacy.files:
                raise A3dError(f"there is no legacy file /source/{each.path}")
        return plan

    listing = [f"- /source/{path}: {len(text.splitlines())} lines" for path, text in legacy.files.items()]
    task = anchored(specification, "\n".join(["# Legacy files", *(listing or ["There are none."])]))
    readers = Workshop(site, "planner", legacy.files, {}).desk.readers if listing else []
    conversation = Conversation(team.prompt("reference", "planner"), task, [*readers, write_plan, give_up])
    answer = insist(team, "planner", conversation, [write_plan, give_up])
    if not isinstance(answer, Plan):
        raise A3dError(f"the planner gave up: {answer}" if answer else "the planner wrote no plan")
    return answer
