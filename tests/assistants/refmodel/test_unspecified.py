"""Outputs that a model declares unspecified, and why that is no way to pass."""

import pytest
from agents.model import call
from assistants.refmodel.driver import FIFO, MODEL, RTL, agents, routes, sent_to

from a3d.assistants.refmodel.golden import read_golden
from a3d.assistants.refmodel.interface import Pinout
from a3d.assistants.refmodel.judge import Judge
from a3d.assistants.refmodel.result import GoldenComparison, ModelResult, OutputCount
from a3d.assistants.refmodel.waves import Waves


def without_head(condition):
    """A model whose `head` differs from the RTL's while the queue is empty."""
    declaration = f"bool head_unspecified() const {{ return {condition}; }}\n  void level() {{"
    return MODEL.replace("? 0 :", "? 77 :").replace("void level() {", declaration)


def test_a_model_may_skip_what_its_testbench_does_not_expect(model, command):
    ruling = [call("route", side="model", reasons="The head is the oldest byte.")]
    models = [without_head("true"), without_head("empty.read()")]
    model.answer = agents(models=models, model_arbiter=[ruling])
    result = command.run("--rtl", RTL)
    assert (result.verdict, routes(result)) == ("verified", [("model", "modeller", "arbiter")])
    assert "`head` = unspecified and the testbench expects 0x64" in sent_to(model, "model_arbiter")
    for comparison in result.comparisons:
        head, count = comparison.outputs["head"], comparison.outputs["count"]
        assert 0 < head.skipped == comparison.cycles - head.compared < comparison.cycles
        assert (count.compared, count.skipped) == (comparison.cycles, 0)
        assert f"`head` {head.compared:,} ({head.skipped:,})" in command.printed


def test_the_judge_skips_only_that_output_in_that_cycle(tmp_path):
    rtl = tmp_path / "pair.sv"
    rtl.write_text(
        "module pair (input [3:0] x, output [3:0] y, z); assign {y, z} = {x, x}; endmodule"
    )
    golden = read_golden([rtl], None)
    interface = Pinout(ports=golden.ports, clock=None, reset=None)
    waves = Waves(interface, [(1,), (2,), (3,), (1,)], [(1, 1), (None, 2), (None, 7), (1, None)])
    comparison = Judge(golden, interface, tmp_path).compare("random", waves)
    assert (comparison.differing_cycles, comparison.differing_cycles_by_output) == (1, {"z": 1})
    assert comparison.outputs == {
        "y": OutputCount(compared=2, skipped=2, toggled_bits=0),
        "z": OutputCount(compared=3, skipped=1, toggled_bits=2),
    }


OLD_COMPARISON = {
    "stimuli": "random",
    "cycles": 10,
    "output_bits": 17,
    "toggled_bits": 6,
    "differing_cycles": 0,
}


@pytest.mark.parametrize(
    ("constant", "skipped", "verdict"),
    [(False, 10, "failed"), (False, 0, "failed"), (True, 4, "failed"), (True, 0, "verified")],
)
def test_an_output_must_be_compared_at_two_values(constant, skipped, verdict):
    interface = FIFO.model_copy(deep=True)
    next(port for port in interface.ports if port.name == "head").constant = constant
    varied = OutputCount(compared=10, skipped=0, toggled_bits=1)
    outputs = {port.name: varied for port in interface.outputs}
    outputs["head"] = OutputCount(compared=10 - skipped, skipped=skipped, toggled_bits=0)
    result = ModelResult(mode="full", sandboxed=True, seed=1, interface=interface)
    result.comparisons = [GoldenComparison(**OLD_COMPARISON, outputs=outputs)]
    result.conclude("")
    assert result.verdict == verdict
    assert ("never compared at two values: `head`." in result.summary) == (verdict == "failed")


def test_a_comparison_without_counts_still_opens():
    assert GoldenComparison.model_validate(OLD_COMPARISON).outputs == {}
