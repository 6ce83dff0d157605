"""Translated kernels compute what CUDA defines, or stop the program with the reason."""

import re
from pathlib import Path

import pytest
from application.cuda.random_cuda import RandomKernel, program

from a3d.application.cuda import frontend

PROGRAMS = Path(__file__).parent / "programs"


def test_features(compiled):
    printed = compiled({"main.cu": (PROGRAMS / "features.cu").read_text()}).run().stdout
    results = dict(line.split() for line in printed.splitlines())
    assert results == dict.fromkeys(results, "right")
    assert len(results) == 14


def test_code_for_warps_in_lock_step(compiled):
    printed = compiled({"main.cu": (PROGRAMS / "lock_step.cu").read_text()}).run().stdout
    results = dict(line.split() for line in printed.splitlines())
    assert results == dict.fromkeys(results, "right")
    assert len(results) == 10


def test_accesses_that_keep_to_their_lanes_get_no_more_loops(tmp_path):
    def thread_loops(statement):
        source = tmp_path / "main.cu"
        source.write_text(
            f"""__global__ void kernel(float *out, int k) {{
              __shared__ float s[2][256];
              int t = threadIdx.x;
              {statement}
              __syncthreads();
              out[t] = s[0][k];
            }}
            int main() {{ kernel<<<1, 32>>>(nullptr, 1); }}"""
        )
        flags = ["-g", "-O1", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names"]
        module = frontend.translate(
            ["clang++", *frontend.LANGUAGE, *flags, "-S", "-emit-llvm", str(source)]
        )
        return len(re.findall(r"^thread_loop\d*:", module, re.MULTILINE))

    plain = thread_loops("s[0][t] = t;")
    assert thread_loops("s[k][t] = t, s[0][t + 32] += s[1][t];") == plain
    assert thread_loops("if (t < k) s[0][t] += s[0][t + k];") == plain
    assert thread_loops("if (t > k) s[0][t] += s[0][t - k];") > plain


@pytest.mark.parametrize(
    "first", [0, *(pytest.param(first, marks=pytest.mark.slow) for first in range(12, 300, 12))]
)
def test_random_kernels_agree_with_threads_that_really_wait(compiled, first):
    kernels = {f"kernel{seed}": RandomKernel(seed) for seed in range(first, first + 12)}
    app = compiled({"main.cu": program(kernels)})
    for seed in (1, 2, 7):
        for (name, kernel), line in zip(
            kernels.items(), app.run(f"./app {seed}").stdout.splitlines(), strict=True
        ):
            assert list(map(int, line.split())) == kernel.expected(seed), kernel.source(name)


@pytest.fixture(scope="module")
def refused(compiled):
    return compiled({"main.cu": (PROGRAMS / "refused.cu").read_text()})


@pytest.mark.parametrize(
    ("case", "message"),
    list(
        enumerate(
            [
                "main.cu:5: inline PTX assembly; a3d cannot run the kernel assembly(int*)",
                "main.cu:3: a thread index, shared memory or a barrier in a function that is recursive",
                "main.cu:7: `elsewhere(int)` is not defined in this file",
                "main.cu:12: a thread waits here that was missing from another barrier or warp operation",
                "main.cu:17: a thread waits here that was missing from another barrier or warp operation",
                "main.cu:19: the threads of a block would keep more than the limit of 4 MB",
                "main.cu:29: a thread waits here for another one without a barrier",
                "main.cu:34: a thread waits here for another one without a barrier",
            ]
        )
    ),
)
def test_what_cannot_be_translated_stops_the_program(refused, case, message):
    finished = refused.run(f"./app {case}", check=False)
    assert (finished.status, finished.stdout) == (70, "")
    assert message in finished.stderr


def test_a_refused_kernel_leaves_the_others_alone(refused):
    assert refused.run("./app 8").stdout == "32\n"
