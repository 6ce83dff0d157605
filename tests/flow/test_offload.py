import pytest
from flow.driver import command


def expected(flow, n):
    lines = [f"{(37 + call) ^ (0x55 + call)} {(37 * (n - 1) + call) ^ (0x55 + call)}\n" for call in range(3)]
    return "".join(lines) + f"{(flow.workload / 'main.c').stat().st_size}\n"


@pytest.mark.parametrize(("form", "calls"), [("original", 0), ("prepared", 3), ("numerics", 3), ("rtl", 3)])
def test_every_form_passes_on_the_output_and_the_exit_status(finished, form, calls):
    assert finished.offload(form, "--run", "./app 50 7", status=7) == (expected(finished, 50), (calls, 0))


def test_a_call_that_is_too_large_falls_back(finished):
    design = finished.kernel["pareto"][-1]["id"]
    assert finished.offload("rtl", "--design", design, "--run", "./app 9000") == (expected(finished, 9000), (0, 3))


def test_an_unknown_design_and_out_of_date_results_are_refused(flow):
    def refusal(*words):
        return command("a3d", "offload", flow.workload, "--with", "rtl", *words, cwd=flow.home, status=1).stderr

    assert "there is no design `abc`" in refusal("--design", "abc")
    for file, message in [
        (flow.folder / flow.kernel["prepared"], "has an up-to-date rtl form"),
        (flow.workload / "main.c", "has changed since its last run"),
    ]:
        file.write_text(file.read_text() + "// A remark.\n")
        assert message in refusal()
