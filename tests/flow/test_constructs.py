"""The programs of tests/extraction, which hold every supported construct, all the way to simulated Verilog."""

import shutil

import pytest
import yaml
from flow.driver import ROOT, Flow, at_each_depth

PROGRAMS = ROOT / "tests/extraction/programs"
NAMES = [path.name for path in PROGRAMS.glob("*.c*")]
IN_CI = {"containers.cpp", "globals.c", "handed_back.c", "jumps.c", "libm.c", "modern.cpp"}
IN_CI |= {"overrun.c", "punning.c", "recursion.c", "shapes.cpp", "text.cpp"}


@pytest.mark.parametrize(("name", "words"), at_each_depth(NAMES, IN_CI))
def test_the_kernel_reaches_verified_verilog(name, words, tmp_path):
    folder = shutil.copytree(PROGRAMS, tmp_path / "app")
    compiler = "$CXX $CXXFLAGS" if name.endswith(".cpp") else "$CC $CFLAGS"
    keys = {
        "source": ".",
        "build": f"{compiler} {name} -o app -lm",
        "run": "./app 1",
        "kernels": ["kernel"],
    }
    (folder / "workload.yaml").write_text(yaml.safe_dump(keys))
    flow = Flow(folder, tmp_path)
    flow.run(*words)
    assert flow.kernel["stages"]["synthesis"]["status"] == "passed"
