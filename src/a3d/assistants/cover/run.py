"""One run of `a3d cover`."""

import contextlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

from a3d.agents.api import OutOfRoom
from a3d.agents.conversation import Conversation
from a3d.agents.rounds import insist, submit
from a3d.agents.settings import LlmSettings
from a3d.agents.spending import total
from a3d.agents.team import Team
from a3d.agents.tools import Tool
from a3d.agents.workspace import Workspace
from a3d.assistants.cover.closure import CoverageClosure, CoverageGoal
from a3d.assistants.cover.design import Rtl, read_rtl
from a3d.assistants.cover.pragmas import LEFT_OUT, without_simulation_code
from a3d.assistants.cover.result import CoverResult, Ending, annotate
from a3d.assistants.cover.rules import INSTANCE, MODULE
from a3d.assistants.products import RESULT, Products
from a3d.assistants.specification import read_specification, read_text
from a3d.assistants.standalone import claimed, require_model, standalone_team
from a3d.support import sandbox
from a3d.support.errors import A3dError

_STATE = "state"
_NAMES = (RESULT, _STATE, "tests", "failing", "annotated")
_MOST_PINNED = 24_000
"""RTL of up to this many characters is part of every request."""


def close_coverage(
    specification: Path,
    files: Sequence[Path],
    top: str | None,
    goal: CoverageGoal,
    llm: LlmSettings,
    out: Path,
) -> CoverResult:
    """Bad input raises an error before anything is paid for."""
    text = read_specification(specification)
    with tempfile.TemporaryDirectory(prefix="a3d-cover-") as name:
        closure = _start(files, top, goal, llm, out, Path(name))
        rtl = closure.rtl
        with claimed(out, "cover", _NAMES):
            products = Products(out)
            products.withdraw_result()
            workspace = Workspace(Path(name, "work"), rtl.verilog.folder, llm.sandbox)
            with standalone_team(llm, out, "cover", workspace.plain) as team:
                ending = _work(
                    team, workspace, closure, f"# Specification\n{text}\n\n{_describe(rtl)}"
                )
            result = _conclude(closure, ending, team)
            products.replace(_files(closure, result))
    return result


def _start(
    files: Sequence[Path],
    top: str | None,
    goal: CoverageGoal,
    llm: LlmSettings,
    out: Path,
    scratch: Path,
) -> CoverageClosure:
    """Compile the RTL as it is or, failing that, without its simulation-only code."""

    def attempt(folder: Path, synthesised_only: bool) -> CoverageClosure:
        folder.mkdir(parents=True)
        rtl = read_rtl(files, top, folder, synthesised_only)
        require_model(llm, "cover")
        if llm.sandbox:
            sandbox.require()
        return CoverageClosure(rtl, goal, out / _STATE, llm.sandbox)

    try:
        return attempt(scratch / "source", synthesised_only=False)
    except A3dError:
        with contextlib.suppress(A3dError):
            texts = (read_text(file) for file in files if file.is_file())
            if any(without_simulation_code(text) != text for text in texts):
                closure = attempt(scratch / "synthesised" / "source", synthesised_only=True)
                closure.holes.notes.append(LEFT_OUT)
                return closure
        raise


def _describe(rtl: Rtl) -> str:
    texts = {name: (rtl.verilog.folder / name).read_text(encoding="utf-8") for name in rtl.origins}
    whole = sum(map(len, texts.values())) <= _MOST_PINNED
    parts = [f"# The design\nWrite `module {MODULE}` around `{rtl.top} {INSTANCE} (...)`."]
    for name, text in texts.items():
        parts.append(f"## /source/{name}, {text.count('\n')} lines")
        if whole:
            parts.append(f"```\n{text}```")
    return "\n".join(parts)


def _work(team: Team, workspace: Workspace, closure: CoverageClosure, brief: str) -> Ending:
    goal = closure.goal
    brief += f"\n\n# Goal\n{goal.target:.0%} of each kind of reachable point, in at most {goal.runs} runs."
    own: list[Tool] = [
        closure.run_testbench,
        closure.fix_testbench,
        closure.suspect_rtl,
        closure.holes.classify,
    ]
    conversation = Conversation(
        team.prompt("coverage_closer"), brief, [*own, *workspace.readers, submit]
    )
    try:
        insist(team, "coverage_closer", conversation, [submit])
    except OutOfRoom as error:
        closure.holes.notes.append(str(error))
        return closure.ending or "budget"
    return closure.ending or "agent"


def _conclude(closure: CoverageClosure, ending: Ending, team: Team) -> CoverResult:
    if closure.passed:
        closure.prove(again=True)
    coverage = closure.holes.record(closure.hits)
    try:
        coverage.mutation = closure.try_faults() if closure.passed and closure.goal.faults else None
    except A3dError as error:
        coverage.notes.append(
            f"No faults were injected, since the RTL with its switches fails: {error}"
        )
    return CoverResult(
        target=closure.goal.target,
        reached=closure.ending == "target",
        ending=ending,
        proofs_failed=bool(closure.proof_failures),
        coverage=coverage,
        files={name: str(path) for name, path in closure.rtl.origins.items()},
        runs=closure.runs,
        suspicions=list(closure.suspicions.values()),
        llm=total([team.ledger]),
    )


def _files(closure: CoverageClosure, result: CoverResult) -> dict[str, str]:
    files = {f"tests/{name}.sv": outcome.source for name, outcome in closure.passed.items()}
    files |= {f"failing/{name}.sv": closure.outcomes[name].source for name in closure.suspicions}
    for name in closure.rtl.origins:
        text = (closure.rtl.verilog.folder / name).read_text(encoding="utf-8")
        files[f"annotated/{name}"] = annotate(result.coverage, name, text)
    return files | {RESULT: result.model_dump_json(indent=1) + "\n"}
