"""One run of `a3d refmodel`: check the inputs, let the agents work, and judge the model."""

import contextlib
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from a3d.agents.settings import LlmSettings
from a3d.agents.spending import total
from a3d.assistants.cover.pragmas import LEFT_OUT
from a3d.assistants.products import RESULT, Products
from a3d.assistants.refmodel.evolution import Evolution
from a3d.assistants.refmodel.golden import Golden, read_golden
from a3d.assistants.refmodel.harness import harness_files
from a3d.assistants.refmodel.judge import Judge
from a3d.assistants.refmodel.legacy import Legacy, read_legacy
from a3d.assistants.refmodel.plan import StoredPlan
from a3d.assistants.refmodel.result import GoldenComparison, Mode, ModelResult
from a3d.assistants.refmodel.script import Script
from a3d.assistants.refmodel.stimuli import random_stimuli
from a3d.assistants.refmodel.workshop import SharedSetup
from a3d.assistants.specification import read_specification
from a3d.assistants.standalone import TEAM_FILES, claimed, require_model, standalone_team
from a3d.support import sandbox
from a3d.support.errors import A3dError
from a3d.support.records import Stored
from a3d.verification import systemc

PLAN = "plan.json"
NAMES = (RESULT, PLAN, "model", "testbench", "harness")


@dataclass(frozen=True)
class ModelRequest:
    """What the user asked for. `cycles` and `seed` are those of the judge's random stimuli."""

    specification: Path
    out: Path
    llm: LlmSettings
    mode: Mode
    rtl: Sequence[Path]
    top: str | None
    legacy: Path | None
    cycles: int
    seed: int


def make_model(request: ModelRequest) -> ModelResult:
    """Bad input raises an error before anything is written or paid for.

    Any later failure is in the result.
    """
    out, text = request.out.resolve(), read_specification(request.specification)
    library = systemc.require()
    golden = read_golden(request.rtl, request.top) if request.rtl else None
    if golden:
        golden.check_specification(request.specification, text)
    own = [out / name for name in (*NAMES, *TEAM_FILES)]
    legacy = read_legacy(request.legacy, golden, own) if request.legacy else Legacy()
    require_model(request.llm, "refmodel")
    if request.llm.sandbox:
        sandbox.require()
    hidden = [*own, *(golden.sources if golden else []), *filter(None, [request.legacy])]
    result = ModelResult(
        mode=request.mode,
        sandboxed=request.llm.sandbox,
        seed=request.seed,
        withheld=legacy.withheld,
    )
    with (
        claimed(out, "refmodel", NAMES),
        tempfile.TemporaryDirectory(prefix="a3d-refmodel-") as scratch,
    ):
        products = Products(out)
        products.withdraw_result()
        site, problems = (
            SharedSetup(Path(scratch).resolve(), library, request.llm.sandbox, hidden),
            [],
        )
        with standalone_team(request.llm, out, "refmodel") as team:
            work = Evolution(
                team,
                site,
                text,
                legacy,
                result,
                golden.check_interface if golden else lambda _: None,
            )
            try:
                work.run()
            except A3dError as error:
                problems.append(str(error))
        if golden:
            try:
                result.comparisons = _compare(work, golden, request)
            except A3dError as error:
                problems.append(f"the comparison with the golden RTL did not finish: {error}")
        result.llm = total([team.ledger])
        result.conclude(next(iter(problems), ""))
        if golden and golden.synthesised_only:
            result.summary += f"\n{LEFT_OUT}"
        products.replace(_files(work))
    return result


def _compare(work: Evolution, golden: Golden, request: ModelRequest) -> list[GoldenComparison]:
    """Any model that runs is judged, even if it failed its testbench.

    The agents are never told the outcome.
    """
    if not work.model or not work.testbench:
        raise A3dError("there is no model")
    interface, script = work.model.interface, Script()
    # A testbench that does not run has already failed the work.
    with contextlib.suppress(A3dError):
        script = work.testbench.script()
    directed = work.model.respond(script.stimuli) if script.stimuli else None
    random = work.model.respond(random_stimuli(interface, request.cycles, request.seed))
    with tempfile.TemporaryDirectory(prefix="a3d-judge-") as folder:
        judge = Judge(golden, interface, Path(folder))
        return [
            *([judge.compare("testbench", directed, script.expectations)] if directed else []),
            judge.compare("random", random),
        ]


def _files(work: Evolution) -> dict[str, str]:
    folders = {}
    if work.model and work.testbench:
        folders = {"model": work.model.files(), "testbench": work.testbench.files()}
        folders["harness"] = harness_files(work.model.interface)
    files = {
        f"{folder}/{name}": text
        for folder, texts in folders.items()
        for name, text in texts.items()
    }
    records: dict[str, Stored] = (
        {PLAN: StoredPlan(**dict(work.result.plan))} if work.result.plan else {}
    )
    return files | {
        name: each.model_dump_json(indent=1) + "\n"
        for name, each in (records | {RESULT: work.result}).items()
    }
