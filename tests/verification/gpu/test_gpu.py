"""`a3d gpu`, with stand-ins for NVIDIA's compiler and driver that are made from our own toolkit."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from flow.driver import Flow, command

from a3d.application.cuda import toolkit
from a3d.verification.gpu import driver

pytestmark = pytest.mark.ci

# Our image names a library, whereas a real cubin is the code itself. That has no symbols for clang's constants.
NVCC = """#!/bin/bash
set -e
mkdir -p "{build}/journal"
"{build}/cuda/bin/nvcc" "$@" {options}
cubin=${{@: -1}}
llvm-objcopy --wildcard --strip-symbol='__const.*' "$(sed 's|^// a3d CUDA module ||' "$cubin")" "$cubin"
"""
DRIVER = """#include <dlfcn.h>
#include "cuda.h"
#define NEWER(name) int name##_v2(long a, long b, long c, long d) { return ((int (*)())(void *)name)(a, b, c, d); }
NEWER(cuModuleGetGlobal) NEWER(cuMemAlloc) NEWER(cuMemFree) NEWER(cuMemcpyHtoD) NEWER(cuMemcpyDtoH)
int cuFuncSetAttribute() { return 0; }
CUresult cuModuleLoad(CUmodule *module, const char *file) { return !(*module = dlopen(file, RTLD_NOW)); }
"""


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    home = tmp_path_factory.mktemp("a run")
    flow = Flow(shutil.copytree(Path(__file__).parent / "launches", home / "my app"), home)
    flow.run("--until", "snapshot")
    return flow


@pytest.fixture
def nvcc(flow, tmp_path, monkeypatch):
    """Makes the driver visible, and gives a function that writes a compiler with some more options."""
    runtime = toolkit.runtime_library()
    words = [
        "clang",
        "-w",
        "-shared",
        "-fPIC",
        "-x",
        "c",
        "-",
        "-x",
        "none",
        "-I",
        toolkit.HEADERS,
        runtime,
    ]
    subprocess.run([*words, "-o", tmp_path / driver.LIBRARY], input=DRIVER, text=True, check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}:{runtime.parent}")

    def write(options=""):
        (ours,) = flow.home.glob("results/.builds/*/cuda")
        (tmp_path / "nvcc").write_text(NVCC.format(build=ours.parent, options=options))
        (tmp_path / "nvcc").chmod(0o755)
        return tmp_path / "nvcc"

    return write


def gpu(flow, nvcc, status=0):
    return command("a3d", "gpu", flow.workload, "--nvcc", nvcc, cwd=flow.home, status=status)


def test_recorded_launches_are_made_again(flow, nvcc):
    assert "3 launches of blend" in gpu(flow, nvcc()).stdout
    (folder,) = flow.folder.glob("kernels/*/gpu")
    assert list(json.loads((folder / "gpu.json").read_text())["errors"].values()) == [0, 0, 0]
    recorded = {file.name: file.read_bytes() for file in folder.parent.glob("snapshot/**/*.snap")}
    assert {file.name: file.read_bytes() for file in folder.glob("*.snap")} == recorded


def test_a_device_that_computes_something_else_is_a_mismatch(flow, nvcc):
    assert "differs from its translation" in gpu(flow, nvcc("-USHIFT -DSHIFT=4"), status=1).stderr


def test_a_missing_compiler_is_named(flow):
    assert "`absent` is not found" in gpu(flow, "absent", status=1).stderr
