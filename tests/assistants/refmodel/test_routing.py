"""Planted mistakes, and where they are sent."""

import json

import pytest
from agents.model import SUBMIT, call
from assistants.refmodel.driver import (
    MODEL,
    RTL,
    SPEC,
    TESTBENCH,
    WRONG_MODEL,
    WRONG_TESTBENCH,
    agents,
    routes,
    sent_to,
    writes,
)


def test_a_wrong_testbench_is_repaired_and_the_model_verified(model, command):
    model.answer = agents(testbenches=[WRONG_TESTBENCH, TESTBENCH])
    result = command.run("--rtl", RTL)
    assert (result.verdict, result.independent_check) == ("verified", True)
    assert routes(result) == [("testbench", "testbench_writer", "arbiter")]
    assert model.roles == [
        "planner",
        "modeller",
        "testbench_writer",
        "model_arbiter",
        "testbench_writer",
    ]
    assert [(each.stimuli, each.cycles) for each in result.comparisons] == [
        ("testbench", 30),
        ("random", 3000),
    ]
    assert result.comparisons[1].toggled_bits == result.comparisons[1].output_bits == 17
    assert (command.out / "testbench/testbench.cpp").read_text() == TESTBENCH
    assert json.loads((command.out / "plan.json").read_text())["protocol"]["level"] == "low"
    assert sum(result.llm.categories.values()) == result.llm.input_tokens + result.llm.output_tokens
    assert result.llm.categories["error_recovery"] > 0

    assert all(
        SPEC.read_text().strip() in each["messages"][0]["content"][0]["text"]
        for each in model.requests
    )
    assert "write_at" not in json.dumps(model.requests)
    assert "testers_level" not in sent_to(model, "modeller") + sent_to(model, "model_arbiter")
    assert "modellers_bytes" not in sent_to(model, "testbench_writer") + sent_to(
        model, "model_arbiter"
    )


def test_a_wrong_model_is_repaired(model, command):
    model.answer = agents(models=[WRONG_MODEL, MODEL])
    result = command.run()
    assert routes(result) == [("model", "modeller", "arbiter")]
    assert model.roles.count("testbench_writer") == 1
    assert "It is full at 12 bytes." in sent_to(model, "modeller")
    assert (result.verdict, result.testbench.unmet) == ("consistent", 0)
    assert (command.out / "model/model.h").read_text() == MODEL


def test_a_shared_mistake_is_never_verified(model, command):
    model.answer = agents([WRONG_MODEL], [WRONG_TESTBENCH])
    result = command.run()
    assert (result.verdict, result.independent_check, result.comparisons) == (
        "consistent",
        False,
        [],
    )
    assert "No independent check was made" in result.summary
    assert result.summary in command.printed

    result = command.run("--rtl", RTL, status=1)
    assert (result.verdict, result.routes, result.testbench.unmet) == ("refuted", [], 0)
    assert "`full` is 0x1 in the model and 0x0 in the RTL" in result.summary
    assert "The RTL fails 24 of the testbench's 128 expectations, first at line 8" in result.summary
    assert len(model.requests) == result.llm.reused_calls == 3, (
        "the RTL changes no request, so none is paid for twice"
    )


@pytest.mark.ci
def test_random_stimuli_find_what_the_testbench_never_tries(model, command):
    model.answer = agents(
        [MODEL.replace("if (pop && bytes.empty())", "if (pop && !push && bytes.empty())")]
    )
    result = command.run("--rtl", RTL, status=1)
    assert "The RTL meets all" in result.summary
    directed, random = result.comparisons
    assert (result.verdict, directed.differing_cycles, random.first.port) == (
        "refuted",
        0,
        "underflow",
    )


@pytest.mark.ci
def test_compiler_messages_go_only_to_their_author(model, command):
    broken = (
        MODEL.replace("= modellers_bytes;", "= modellers_slip;"),
        TESTBENCH.replace("100 + count", "testers_slip"),
    )
    model.answer = agents([broken[0], MODEL], [broken[1], TESTBENCH])
    result = command.run()
    assert routes(result) == [
        ("syntax", "modeller", "tools"),
        ("syntax", "testbench_writer", "tools"),
    ]
    modeller, tester = sent_to(model, "modeller"), sent_to(model, "testbench_writer")
    assert "/work/model.h:26:19: error: use of undeclared identifier 'modellers_slip'" in modeller
    assert "undeclared identifier 'testers_slip'" in tester
    assert "testers_" not in modeller
    assert "modellers_" not in tester
    assert "a3d-refmodel-" not in modeller + tester


@pytest.mark.ci
def test_an_author_can_appeal_against_a_ruling(model, command):
    appeal = call("submit", summary="It holds 12. See static constexpr unsigned capacity = 12;")
    model.answer = agents(
        testbenches=[WRONG_TESTBENCH, TESTBENCH],
        modeller=[*writes("model.h", MODEL), [appeal]],
        model_arbiter=[
            [call("route", side="model", reasons="It looks full.")],
            [call("read_trace", first_cycle=12, cycles=2)],
            [call("route", side="testbench", reasons="It holds 12.")],
        ],
    )
    assert [route.repair for route in command.run().routes] == ["model", "testbench"]
    assert "The modeller answered: It holds 12. See [code]" in sent_to(model, "model_arbiter")
    assert (
        "13: push_data=0x6f -> count=0xb"
        in model.requests[-2]["messages"][-1]["content"][0]["content"]
    )


@pytest.mark.slow
def test_a_model_that_crashes_only_on_the_testbench_goes_back_to_the_modeller(model, command):
    crash = "if (bytes.size() == 11 && bytes.back() == 110) std::abort();\n    head = "
    model.answer = agents([MODEL.replace("head = ", crash), MODEL])
    result = command.run()
    assert routes(result) == [("model", "modeller", "tools")]
    assert "was killed (Aborted)" in result.routes[0].failure


def test_handing_in_nothing_uses_up_the_rounds(model, command):
    model.answer = agents(modeller=[[SUBMIT]])
    result = command.run("--rtl", RTL, "--set", "llm.rounds=2", status=1)
    assert (result.verdict, result.independent_check, len(result.routes)) == ("failed", False, 2)
    assert "the modeller did not pass within llm.rounds=2" in result.summary
    assert (
        len(
            json.loads((command.out / "llm/transcript.json").read_text())["replies"][
                "refmodel/modeller"
            ]
        )
        == 2
    )
