"""A construct that the tools cannot handle is named, with its file and line."""

import pytest
from extraction.extraction import Extraction

from a3d.support.errors import Refusal

PROGRAM = """#include "random.h"
long kernel(int *p, int n) {{
  {}
}}
int main(int argc, char **argv) {{ int data[4] = {{1, 2, 3, 4}}; if (argc < {}) printf("%ld\\n", kernel(data, 4)); }}
"""


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (
            "int own[n]; own[0] = n; if (n > 1) kernel(own, n - 1); return own[0] + p[0];",
            "lives across a recursive",
        ),
        ('return printf("%d", n);', "a call to printf whose result is used"),
        ("return (long)p % 4;", "a pointer used as an integer"),
        ('__asm__ volatile(""); return 0;', "inline assembly"),
        ("return p[0] * 1.5L;", "long double"),
        ("*(int **)p = p + n; return p[n - 3];", "kept in memory that also holds numbers"),
        (
            "return ((__int128)p[0] << 70) % n;",
            "a division or a conversion to a real of more than 64 bits",
        ),
    ],
)
def test_constructs(tmp_path, code, reason):
    with pytest.raises(Refusal, match=f"^main.c:3: .*{reason}"):
        Extraction(tmp_path, {"main.c": PROGRAM.format(code, 9)}).prepare()


CHAIN = """#include <xmmintrin.h>
#include "random.h"
static float root(float x) { return EXPRESSION; }
static float sum(const int *p, int n) {
  float total = 0;
  for (int i = 0; i < 4; i++) {
    if (p[i] < 0) total += rand();
    total += root(p[i]);
  }
  return total;
}
long kernel(int *p, int n) { return sum(p, n); }
int main() { int data[4] = {1, 2, 3, 4}; printf("%ld\\n", kernel(data, 4)); }
"""


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        (
            "_mm_rsqrt_ps(_mm_set1_ps(x))[0]",
            "the instruction rsqrt.ps, which has no hardware form"
            " (in _mm_rsqrt_ps, called from root at main.c:3, from sum",
        ),
        ("x * 1.1L", "a value of type long double (in root, called from sum"),
    ],
)
def test_a_refusal_gives_the_calls_that_lead_to_what_no_path_avoids(tmp_path, expression, words):
    with pytest.raises(Refusal) as raised:
        Extraction(tmp_path, {"main.c": CHAIN.replace("EXPRESSION", expression)}).prepare()
    assert str(raised.value).startswith(f"main.c:3: {words} at main.c:8, from kernel at main.c:12)")


FLAGGED = """#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>
double kernel(double *x) { for (int i = 0; i < 4; i++) x[i] *= x[i]; return x[3]; }
int main(int argc, char **argv) {
  double x[4] = {1, 2, 3, argc};
  if (*argv[1] == '2') feenableexcept(FE_OVERFLOW);
  printf("%g\\n", kernel(x));
  return STATUS;
}"""


def test_reals_in_a_program_that_reads_the_floating_point_flags(tmp_path):
    extraction = Extraction(
        tmp_path, {"main.c": FLAGGED.replace("STATUS", "fetestexcept(FE_OVERFLOW)")}
    )
    with pytest.raises(Refusal, match=r"main\.c:4: app calls fetestexcept"):
        extraction.run("deps")


def test_calls_fall_back_while_floating_point_exceptions_trap(tmp_path):
    assert Extraction(tmp_path, {"main.c": FLAGGED.replace("STATUS", "0")}).prepare().offloaded(
        1, 2
    ) == (1, 1)


def test_a_kernel_that_is_never_called(tmp_path):
    with pytest.raises(Refusal, match=r"main\.c:2: the workload's run never calls kernel"):
        Extraction(tmp_path, {"main.c": PROGRAM.format("return p[0];", 0)}).prepare()


def test_calls_that_are_too_large(tmp_path):
    with pytest.raises(Refusal, match=r"raise extract\.max_snapshot_mb"):
        Extraction(
            tmp_path, {"main.c": PROGRAM.format("return p[0];", 9)}, max_snapshot_mb=1e-5
        ).prepare()


def test_a_closure_that_doubles_at_each_level(tmp_path):
    levels = "".join(
        f"static int f{n + 1}(int x) {{ return f{n}(x) + f{n}(x + 1); }}\n" for n in range(40)
    )
    source = "static int f0(int x) { return x; }\n" + levels + PROGRAM.format("return f40(n);", 0)
    with pytest.raises(Refusal, match="past the limit of 200,000 instructions"):
        Extraction(tmp_path, {"main.c": source.replace("static", "__attribute__((noinline))")}).run(
            "deps"
        )


def test_a_large_candidate_is_refused_before_it_is_analysed_unless_it_is_named(tmp_path):
    levels = "".join(
        f"static int f{n + 1}(int x) {{ return f{n}(x) + f{n}(x + 1); }}\n" for n in range(12)
    )
    source = "static int f0(int x) { return x; }\n" + levels + PROGRAM.format("return f12(n);", 0)
    extraction = Extraction(
        tmp_path, {"main.c": source.replace("static", "__attribute__((noinline))")}
    )
    extraction.app.workload = extraction.app.workload.model_copy(update={"kernels": []})
    with pytest.raises(Refusal, match="more than 50,000 is tried only if it is named"):
        extraction.run("deps")
