"""Which kernels get the source hook, and why the others do not."""

import pytest
from extraction.extraction import Extraction

from a3d.extraction.deps.model import load_closure, load_kernel
from a3d.extraction.host.hostcode import host_source
from a3d.support import process
from a3d.system.driver.sources import HostSide
from a3d.system.hook.data_model import require_same_on_ilp32
from a3d.system.hook.patch import as_patch, with_hook
from a3d.system.hook.site import HookSite, Unhookable


def site_of(home, files):
    extraction = Extraction(home, files).run("deps")
    slug, folder = extraction.kernel.slug, extraction.folder
    (home / "host.cpp").write_text(host_source(slug, load_kernel(folder)))
    host = HostSide(slug, "kernel", home / "host.cpp", numerics=home, alone=False)
    return extraction.app, HookSite(host, load_closure(folder))


def program(kernel, call="kernel(data)"):
    return f"{kernel}\nint data[8];\nint main() {{ {call}; return 0; }}"


def test_a_method_with_a_reference_and_another_files_static(tmp_path):
    files = {
        "the main.cpp": "int scaled(int);\r\nnamespace { int bias = 2; }\r\n"
        "struct Body { int mass; bool kernel(int &x, float y); };\r\n"
        "bool Body::kernel(int &x, float y) { x = scaled(mass) + bias; return x > y; }\r\n"
        "int main() { Body body = {3}; int x; bias++; return !body.kernel(x, 1); }",
        "scale.cpp": "namespace units { static int scale = 5; }\n"
        "void grow() { units::scale++; }\nint scaled(int x) { return x * units::scale; }\n",
    }
    app, site = site_of(tmp_path, files)
    texts = with_hook(app, site, {})
    assert "A3D_PUT(0, void *, this);" in texts["the main.cpp"]
    assert "A3D_PUT(8, void *, __builtin_addressof(x));" in texts["the main.cpp"]
    assert "A3D_PUT(16, float, y);" in texts["the main.cpp"]
    assert "a3d_frame + 20" in texts["the main.cpp"]
    assert "&units::scale" in texts["scale.cpp"]
    require_same_on_ilp32(app, site)

    (tmp_path / "hook.patch").write_bytes(as_patch(app, texts))
    source = tmp_path / "my app"
    process.run(["patch", "-p1", "--input", tmp_path / "hook.patch"], cwd=source)
    assert {name: (source / name).read_bytes().decode() for name in texts} == texts
    unsigned = ["clang++", "-fsyntax-only", "-funsigned-char", "the main.cpp"]
    assert "-fsigned-char" in process.run(unsigned, cwd=source, check=False).stderr


REFUSED = {
    "passes a struct by value|no named number": {
        "main.c": program(
            "struct S { int *p; }; void kernel(struct S s) { s.p[0]++; }",
            "kernel((struct S){data})",
        )
    },
    "no name outside a function": {
        "main.c": program("void kernel(int *p) { static int count; p[0] = count++; }")
    },
    "calls itself": {"main.c": program("void kernel(int *p) { if (++p[0] < 3) kernel(p); }")},
    "in kernel.h, which other files may include": {
        "kernel.h": "static void kernel(int *p) { p[0]++; }\n",
        "main.c": program('#include "kernel.h"'),
    },
    "no plain definition": {
        "main.c": program("#define MAKE(name) void name(int *p) { p[0]++; }\nMAKE(kernel)")
    },
    "`gain` is not what the kernel means": {
        "main.c": program(
            "int gain = 2, other;\nvoid kernel(int *p) { p[0] = gain++; }\n#define gain other"
        )
    },
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_kernel_that_cannot_be_hooked_safely(tmp_path, reason):
    app, site = site_of(tmp_path, REFUSED[reason])
    with pytest.raises(Unhookable, match=reason):
        with_hook(app, site, {})


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("p[p[1] & 7] = (uint64_t)p[0] * p[2] >> 33; memset(p + 4, 0, 8);", None),
        ("p[0] = p[1] * 4000000000ul >> 20;", "main.c:4 depends on the width of `long`"),
        ("p[0] += sizeof p;", "main.c:4 depends on the width"),
        ("((struct Node *)p)->value++;", "main.c:4 uses data with pointers in it"),
    ],
)
def test_what_32_bits_would_change(tmp_path, statement, reason):
    head = "#include <stdint.h>\n#include <string.h>\nstruct Node { void *next; int value; };\n"
    text = program(f"{head}void kernel(int *p) {{ {statement} }}")
    app, site = site_of(tmp_path, {"main.c": text})
    if reason is None:
        require_same_on_ilp32(app, site)
    else:
        with pytest.raises(Unhookable, match=reason):
            require_same_on_ilp32(app, site)
