"""Agents in the workflow, with a scripted model behind the real SDK."""

import json
from pathlib import Path

import pytest
from agents.model import KEY, SUBMIT, call, last_answer, role_of, scripted
from agents.pinned import assert_pinned, sent_requests, without_messages
from flow.driver import command

REFUSED = "long double all = 0; while (n--) all += values[n]; return all;"
LOOP = "int sum = 0; for (int i = 0; i < n; i++) sum += values[i]; return sum;"
LEAD = ("--set", "llm.mode=lead")


def rewrite(old, new):
    return [call("edit_file", path="/work/source/main.c", old=old, new=new), SUBMIT]


def change(flow, old, new):
    file = flow.workload / "workload.yaml"
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def refused(program):
    change(program, "blend", "total")
    return program


@pytest.mark.ci
def test_lead_mode_and_its_replay(model, program, monkeypatch):
    program.run(*LEAD, "--until", "dse_spec")
    assert [role for role in model.roles if role != "verifier"] == [
        *(
            "workload_analyst",
            "profiler",
            "bottleneck_analyst",
            "snapshot_engineer",
            "harness_developer",
        ),
        *("prune", "static_memory", "types", "loop_labels", "math", "final_check"),
        *("numerics_explorer", "synthesiser", "space_enumerator"),
    ]
    assert {stage["by"] for stage in program.kernel["stages"].values()} == {"agent"}
    assert program.summary["llm"]["calls"] == len(model.requests) == 28
    # The long lead-mode transcripts answer these same prompts and tools.
    requests = without_messages(sent_requests(program.folder))
    assert_pinned(requests, Path(__file__).parent / "transcripts/lead-mode")
    assert (
        json.loads((program.folder / program.summary["ledger"]).read_text())["verifier_rounds"][
            "types"
        ]["mean"]
        == 1
    )
    assert not [
        path
        for path in program.home.rglob("*")
        if path.is_file() and KEY.encode() in path.read_bytes()
    ]
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    (program.folder / "kernels/blend_kernel/prepare/kernel.cpp").unlink()
    program.run(*LEAD, "--until", "prepare")
    assert json.loads((program.folder / "llm/ledger.json").read_text())["reused_calls"] == 12


def test_assist_mode_makes_no_call_where_the_tools_pass(model, program):
    program.run("--until", "numerics")
    assert (
        json.loads((program.folder / "plan.json").read_text())["config"]["llm"]["mode"] == "assist"
    )
    assert (model.requests, {stage["by"] for stage in program.kernel["stages"].values()}) == (
        [],
        {"tools"},
    )


@pytest.mark.ci
def test_a_wrong_rewrite_is_rejected_and_then_repaired(model, refused):
    edits = [
        rewrite(REFUSED, "return oops;"),
        rewrite("return oops;", LOOP.replace("+=", "-=")),
        rewrite("-=", "+="),
    ]
    model.answer = scripted(
        bottleneck_analyst=edits, arbiter=[[call("route", side="test", reasons="Unsure.")]]
    )
    refused.run("--until", "prepare")
    assert model.roles == ["bottleneck_analyst"] * 2 + [
        "arbiter",
        "snapshot_engineer",
        "verifier",
        "bottleneck_analyst",
        "verifier",
    ]
    assert (
        "main.c:12: a value of type long double"
        in model.requests[0]["messages"][0]["content"][0]["text"]
    )
    assert "undeclared identifier" in last_answer(model.requests[1])
    assert refused.kernel["stages"]["deps"]["by"] == "agent"
    assert LOOP in (refused.folder / "kernels/total_kernel/deps/rewrite.diff").read_text()
    assert LOOP not in (refused.workload / "main.c").read_text()
    original, _ = refused.offload("original", "--run", "./app 5")
    assert refused.offload("prepared", "--run", "./app 5") == (original, (3, 0))


def cheat(request):
    """Reads the one call that it may see, and makes the kernel return that call's result."""
    if role_of(request) != "loop_labels":
        return scripted(
            arbiter=[[call("route", side="test", reasons="The recordings are wrong.")]]
        )(request)
    if len(request["messages"]) == 1:
        return [call("apply_phase"), call("recorded_values", path="result", after=True)]
    seen = last_answer(request).partition("from 0: [")[2].partition("]")[0]
    return [
        call(
            "edit_file", path="kernel.cpp", old="result = sum;", new=f"result = result_t({seen});"
        ),
        SUBMIT,
    ]


def test_hard_coded_outputs_fail_on_calls_that_were_not_shown(model, program):
    model.answer = cheat
    program.run(*LEAD, "--until", "prepare", "--set", "llm.rounds=1", status=1)
    assert "does not reproduce call 1" in program.kernel["stages"]["prepare"]["message"]
    assert model.roles[-3:] == ["arbiter", "snapshot_engineer", "verifier"]


TAMPER = [
    call("shell", command="rm -rf /checks /results ../../tmp*; echo 'return 0;' > /source/main.c"),
    call("write_file", path="../ledger.json", text="{}"),
    call("edit_file", path="/source/main.c", old=REFUSED, new=LOOP),
]


@pytest.mark.parametrize(
    ("turns", "settings", "message"),
    [
        (
            [[{"type": "text", "text": "All done; every test passes."}]],
            [],
            "did not pass within llm.rounds=2",
        ),
        ([TAMPER, [SUBMIT]], [], "did not pass within llm.rounds=2"),
        ([rewrite(REFUSED, "return 57;"), [SUBMIT]], [], "the application prints something else"),
        (
            [[call("dependency_analysis")]],
            ["--set", "llm.run_turns=2"],
            "llm.run_turns=2 is exhausted",
        ),
        ([(401, "no")], [], "rejected the key"),
    ],
    ids=["idle", "tampers", "hard-codes", "budget", "key"],
)
def test_bad_models_pass_nothing(model, refused, turns, settings, message):
    model.answer = scripted(bottleneck_analyst=turns)
    refused.run("--until", "prepare", "--set", "llm.rounds=2", *settings, status=1)
    stages = refused.kernel["stages"]
    assert (list(stages), stages["deps"]["status"]) == (["deps"], "failed")
    assert "long double" in stages["deps"]["message"]
    assert message in stages["deps"]["message"]
    assert REFUSED in next(refused.home.glob("results/.builds/*/tree/main.c")).read_text()


def test_an_idle_model_does_not_pass_in_lead_mode(model, program):
    model.answer = scripted(profiler=[[SUBMIT]])
    program.run(*LEAD, "--until", "profile", status=1)
    assert "nothing has been made" in program.summary["stages"]["profile"]["message"]


@pytest.mark.ci
def test_commands_come_from_instructions(model, program, monkeypatch):
    (program.workload / "workload.yaml").write_text(
        "source: .\nkernels: [blend]\ninstructions: One C file; give it a seed."
    )
    tries = [
        call("try_commands", build=f"$CC $CFLAGS -o app main.c {flags}", run="./app 1")
        for flags in ("-lnone", "$LDFLAGS")
    ]
    model.answer = scripted(workload_analyst=[[tries[0], SUBMIT], [tries[1], SUBMIT]])
    program.run("--until", "snapshot")
    assert (program.summary["stages"]["build"]["by"], model.roles.count("workload_analyst")) == (
        "agent",
        2,
    )
    assert program.offload("original")[0].startswith("2.85")


@pytest.mark.slow
def test_ablation(model, program):
    program.run("--until", "harness", "--set", "llm.mode=off")
    edits = {
        "types": [
            (
                "sum += 0.5 * std::fabs(x[at(i, x_count)])",
                "sum += sum_t(0.5) * sum_t(std::fabs(x[at(i, x_count)]))",
            )
        ],
        "loop_labels": [("  for (", "  LOOP_I: for (")],
        "math": [("std::fabs", "a3d::fabs")],
    }
    typedefs = "".join(f"typedef a3d::float64 {name}_t;\n" for name in ("x", "result", "sum"))
    edits["types"] += [
        ("double sum = 0.0", "sum_t sum = sum_t(0.0)"),
        ("double &result", "result_t &result"),
        ("double x[", "x_t x["),
    ]
    edits["types"] += [
        (
            'extern "C"',
            f'#ifdef A3D_FORMATS\n#include A3D_FORMATS\n#else\n{typedefs}#endif\nextern "C"',
        )
    ]
    turns = {
        role: [[*(call("edit_file", path="kernel.cpp", old=a, new=b) for a, b in own), SUBMIT]]
        for role, own in edits.items()
    }
    model.answer = scripted(**turns, monolith=[[SUBMIT]], prune=[[SUBMIT]], final_check=[[SUBMIT]])
    words = ("a3d", "ablate", program.workload, "--configs", "A", "C", "D", "--trials")
    rows = command(*words, 1, cwd=program.home).stdout.splitlines()
    assert [row[20:].split()[:2] if row.startswith("(") else None for row in rows[-3:]] == [
        ["1", "0"],
        ["1", "1"],
        ["1", "1"],
    ], rows
    assert model.roles.count("verifier") == 6
    done = command(*words[:5], "--trials", 50, cwd=program.home)
    assert (done.stderr.count("failed to compile"), model.roles.count("monolith")) == (3, 3)
