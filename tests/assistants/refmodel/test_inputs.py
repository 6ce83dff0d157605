"""Bad and awkward inputs, and the user's own files."""

import json
import shutil

import pytest
from agents.model import SUBMIT, call
from assistants.refmodel.driver import FIFO, RTL, SPEC, agents, plan

from a3d.assistants.products import Products
from a3d.assistants.refmodel.golden import read_golden
from a3d.assistants.refmodel.legacy import read_legacy
from a3d.support.errors import A3dError

GIVING_UP = [
    [call("write_file", path="model.h", text="// A start.\n"), call("give_up", reason="No more.")]
]


def windows(path):
    return b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "does not exist"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"words " * 40_000, "240,000 bytes, and the limit is 200,000"),
        (b"%PDF-1.7\n", "is not text"),
    ],
    ids=["missing", "empty", "huge", "binary"],
)
def test_a_useless_specification(command, tmp_path, content, complaint):
    if content is not None:
        (tmp_path / "spec.md").write_bytes(content)
    assert complaint in command.refusal(spec=tmp_path / "spec.md")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("assign empty =", "assign empty = =", "my design.sv:24:"),
        (
            "almost_full",
            "nearly_full",
            "port mismatch: the specification never names these of fifo: nearly_full",
        ),
        ("endmodule", "endmodule\nmodule other; endmodule", "Name the top module with --top."),
        ("input  logic       pop", "inout wire pop", "the RTL's port `pop` cannot be compared"),
        (RTL.read_text(), "// Nothing.\n", "the golden RTL"),
    ],
    ids=["syntax", "ports", "tops", "inout", "empty"],
)
def test_useless_rtl_costs_nothing(model, command, tmp_path, old, new, complaint):
    (rtl := tmp_path / "my design.sv").write_text(RTL.read_text().replace(old, new))
    assert complaint in command.refusal("--rtl", rtl)
    assert not model.requests


def test_the_ports_that_a_refusal_lists_complete_the_specification(tmp_path):
    golden = read_golden([RTL], None)
    (spec := tmp_path / "spec.md").write_text("A queue.")
    with pytest.raises(A3dError, match="- input push_data of 8 bits") as refusal:
        golden.check_specification(spec, "A queue.")
    golden.check_specification(spec, str(refusal.value).partition("to it:")[2])


def test_bad_arguments(command, tmp_path):
    assert "ANTHROPIC_API_KEY is not set" in command.refusal()
    assert "needs --rtl" in command.refusal("--top", "fifo")
    assert "there is no file" in command.refusal("--rtl", tmp_path / "none.sv")
    assert "'absent' was not found" in command.refusal("--rtl", RTL, "--top", "absent")
    assert "there is no folder" in command.refusal("--legacy", tmp_path / "none")
    assert "only llm settings" in command.refusal("--set", "dse.max_banks=1")
    assert not command.out.exists()


def test_a_missing_systemc(model, command, tmp_path, monkeypatch):
    monkeypatch.setenv("SYSTEMC_HOME", str(tmp_path))
    assert "apt-get install libsystemc-dev" in command.refusal()
    assert not model.requests


def test_a_port_of_another_width_stops_the_run_after_the_plan(model, command):
    interface = FIFO.model_dump()
    interface["ports"][3]["width"] = 16
    model.answer = agents(planner=[[call("write_plan", plan=plan(interface=interface))]])
    assert (
        "only in the RTL: input push_data of 8 bits" in command.run("--rtl", RTL, status=1).summary
    )
    assert model.roles == ["planner"]


def test_a_specification_must_not_hold_the_rtl(command, tmp_path):
    (spec := tmp_path / "spec.md").write_text(
        SPEC.read_text() + RTL.read_text().replace("  ", "\t")
    )
    assert "holds the golden RTL" in command.refusal("--rtl", RTL, spec=spec)


def test_no_form_of_the_rtl_is_among_the_legacy_files(tmp_path):
    (tmp_path / "top.sv").write_text('`include "body.inc"\n')
    for name in ("body.inc", "copy.txt", "fifo.sv.bak", ".hidden.h"):
        shutil.copy(RTL, tmp_path / name)
    (tmp_path / "notes.md").write_text(RTL.read_text().replace("endmodule", ""))
    (tmp_path / "Vfifo.cpp").write_text("// Verilated -*- C++ -*-\n")
    (tmp_path / "link.h").symlink_to(RTL)
    (tmp_path / "queue.h").write_text("struct Queue;\n")
    golden = read_golden([tmp_path / "top.sv"], None)
    assert tmp_path / "body.inc" in golden.sources
    legacy = read_legacy(tmp_path, golden, [])
    assert legacy.files == {"queue.h": "struct Queue;\n"}
    assert legacy.withheld == ["Vfifo.cpp", "body.inc", "copy.txt", "notes.md", "top.sv"]


def test_line_ends_marks_and_spaces_change_no_request(model, command, tmp_path, monkeypatch):
    model.answer = agents(modeller=GIVING_UP)
    first = command.run(status=1)
    (folder := tmp_path / "from Windows $HOME").mkdir()
    (folder / "my spec.md").write_bytes(windows(SPEC))
    (folder / "my fifo.sv").write_bytes(windows(RTL))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    again = command.run("--rtl", folder / "my fifo.sv", spec=folder / "my spec.md", status=1)
    assert (again.summary, again.llm.reused_calls, len(model.requests)) == (first.summary, 2, 2)


def test_a_transcript_replays_without_a_key(model, command, tmp_path, monkeypatch):
    model.answer = agents(modeller=GIVING_UP)
    first = command.run(status=1)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    transcript, command.out = command.out / "llm/transcript.json", tmp_path / "replay"
    assert command.run("--set", f"llm.replay={transcript}", status=1).summary == first.summary


def test_a_long_specification_is_sent_whole(model, command, tmp_path):
    text = "\n".join(f"Rule {number} holds." for number in range(5000))
    (spec := tmp_path / "spec.md").write_text(text)
    model.answer = agents(modeller=[[SUBMIT]])
    assert (
        "llm.stage_turns=4 is exhausted"
        in command.run("--set", "llm.stage_turns=4", spec=spec, status=1).summary
    )
    assert all(json.dumps(text)[1:-1] in json.dumps(request) for request in model.requests)


def test_the_files_of_others_are_left_alone(model, command):
    model.answer = agents(modeller=GIVING_UP)
    (command.out / "model").mkdir(parents=True)
    assert "was not made by a3d refmodel" in command.refusal()
    (command.out / "model").rmdir()
    command.run(status=1)
    (notes := command.out / "model/notes.txt").write_text("mine")
    command.run(status=1)
    (edited := command.out / "model/model.h").write_text("edited")
    assert command.attempt() == 1
    assert f"{edited} is not as a3d wrote it" in command.printed
    assert (notes.read_text(), edited.read_text()) == ("mine", "edited")


def test_products_replace_their_predecessors_only(tmp_path):
    Products(tmp_path).replace({"model/old.h": "old"})
    (tmp_path / "model/mine.h").write_text("mine")
    with pytest.raises(A3dError, match=r"mine\.h is not as a3d wrote it"):
        Products(tmp_path).replace({"model/mine.h": "new"})
    Products(tmp_path).replace({"model/new.h": "new"})
    assert {path.name: path.read_text() for path in (tmp_path / "model").iterdir()} == {
        "mine.h": "mine",
        "new.h": "new",
    }
