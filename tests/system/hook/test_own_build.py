"""Without a3d's runtime, a call is offloaded only where its data can be followed safely."""

from pathlib import Path

import pytest
from flow.driver import Flow, command
from system.hook.own_build import OwnBuild


@pytest.mark.slow
def test_data_on_the_stack_in_globals_and_on_the_heap(tmp_path):
    flow = Flow(Path(__file__).parent / "mixed", tmp_path)
    flow.run("--cores", 1)
    command("a3d", "package", flow.workload, "--to", "a package", cwd=tmp_path)
    build = OwnBuild(flow, tmp_path / "a package", tmp_path / "own")

    assert build.run("64") == "a3d: weigh: 3 of 3 calls offloaded\n"
    said = build.run("17", "also a mapping, and arrays that overlap")
    assert "an index or a size is past" in said
    assert "4 of 5 calls offloaded" in said

    with (build.folder / "main.c").open("a") as file:
        file.write("/* edited */\n")
    build.compile()
    said = build.run("64")
    assert "main.c has changed since the package was made" in said
    assert "0 of 3 calls offloaded" in said
