"""Runs the self-tests of packages under Verilator, against cocotbext-axi's bus models.

    envs/run python tests/system/bus_models/run.py PACKAGE...

It reads only a package's rtl/, package.json and self-tests. The exit status is 0 if all pass.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
import xml.etree.ElementTree as xml
from pathlib import Path

from cocotb_tools.runner import get_runner

from a3d.support import process
from a3d.support.cache import cached

# The bus models take most of a simulation's time, so the compiler need not try hard.
MAKEFLAGS = "OPT_FAST=-O0 OPT_GLOBAL=-O1"


def verilate(sources, top, folder):
    """As cocotb does for anyone: no option is added, and any of Verilator's default warnings is fatal."""
    runner = get_runner("verilator")
    runner.build(sources=sources, hdl_toplevel=top, build_dir=folder, log_file=folder / "build.log")
    return runner


def runtime_objects():
    """Verilator's runtime, which is most of a build and the same for every design."""

    def compile_once(folder):
        with tempfile.TemporaryDirectory() as name:
            source = Path(name, "empty.v")
            source.write_text("module empty(input wire clk);\nendmodule\n")
            verilate([source], "empty", Path(name))
            for file in Path(name).glob("verilated*.o"):
                shutil.copy(file, folder)

    key = [MAKEFLAGS, process.version("verilator"), process.identity("g++")]
    return cached("cocotb", key, compile_once).glob("*.o")


def check_package(package, options, folder):
    """Yield each self-test's name, whether it passed, and what it found."""
    selftests = [package / "selftest.json", *sorted(package.glob("selftest-*.json"))]
    top = json.loads((package / "package.json").read_text())["top"]
    for file in runtime_objects():
        future = time.time() + 3600  # Make must take them for newer than the Makefile.
        os.utime(shutil.copy(file, folder), (future, future))
    # Make cannot cope with spaces in the package's path.
    sources = sorted(shutil.copytree(package / "rtl", folder / "rtl").glob("*v"))
    try:
        runner = verilate(sources, top, folder)
    except (RuntimeError, SystemExit):
        yield "rtl", False, tail(folder / "build.log")
        return
    for selftest in selftests:
        yield selftest.name, *simulate(runner, top, selftest, options, folder / selftest.stem)


def simulate(runner, top, selftest, options, folder):
    folder.mkdir()
    log, results, findings = (folder / name for name in ("log", "results.xml", "findings"))
    variables = {
        "SELFTEST": str(selftest.absolute()),
        "MOST_CYCLES": str(options.cycles),
        "FINDINGS": str(findings),
    }
    try:
        runner.test(
            "testbench",
            top,
            seed=options.seed,
            extra_env=variables,
            test_dir=folder,
            results_xml=str(results),
            log_file=log,
        )
    except (RuntimeError, SystemExit):
        return False, tail(log)
    # The runner ends normally after a failed test. Only the last line of one that passes writes its findings.
    cases = list(xml.parse(results).iter("testcase")) if results.exists() else []
    has_failed = any(case.find(tag) is not None for case in cases for tag in ("failure", "error"))
    if not cases or has_failed or not findings.exists():
        return False, tail(log)
    return True, findings.read_text()


def tail(log):
    return "\n" + "\n".join(log.read_text(errors="replace").splitlines()[-40:])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("packages", nargs="+", type=Path, metavar="PACKAGE")
    parser.add_argument("--seed", type=int, default=1, help="of the stalls")
    parser.add_argument("--cycles", type=int, default=50_000_000, help="the most for one call")
    options = parser.parse_args()
    os.environ["MAKEFLAGS"] = MAKEFLAGS
    os.environ.pop("PYTEST_CURRENT_TEST", None)  # The runner behaves differently under pytest.

    failures = 0
    for package in options.packages:
        if not (package / "package.json").is_file():
            parser.error(f"{package} has no package.json")
    for package in options.packages:
        with tempfile.TemporaryDirectory() as scratch:
            for name, passed, found in check_package(package, options, Path(scratch)):
                print(f"{'PASS' if passed else 'FAIL'} {package / name}: {found}", flush=True)
                failures += not passed
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
