"""A build with the source hook notices when a file of its kernel has been edited."""

import pytest
from system.hook.test_patch import site_of

from a3d.abi import library
from a3d.extraction.host import hostcode
from a3d.support import process
from a3d.system.driver import tables
from a3d.system.hook.patch import as_patch, with_hook
from a3d.system.hook.site import Unhookable
from a3d.system.hook.watch import watch_sources

FILES = {
    "main.c": '#include "gain.h"\n#include "made.h"\nstatic const int LIST[] = {FIRST, MADE};\n'
    "void kernel(int *p) { p[0] = scaled(p[1]) + GAIN + LIST[p[2] & 1]; }\n"
    "int data[8], other(void);\nint main(void) { kernel(data); return other(); }\n",
    "gain.h": "#pragma once\n#define GAIN 3\n#ifndef FIRST\n#define FIRST 1\n#endif\nint scaled(int);",
    "made.h": "#define MADE 2\n/* #undef OTHER */\n",
    "scale.c": '#include "gain.h"\r\nint scaled(int x) { return 5 * x; }\r\n',
    "other.c": "int other(void) { return 0; }\n",
}
# In the driver's place, this prints what the guard says of the call.
ASKER = """
#include <stdio.h>
#include "intercept.h"
extern "C" uintptr_t a3d_enter_SLUG(char *) {
  const char *file = a3d_changed_source("SLUG");
  return puts(file ? file : "unchanged"), 0;
}
extern "C" void a3d_leave_SLUG(uintptr_t) {}
extern "C" void a3d_symbol_SLUG(int, const void *) {}
"""


def test_an_edit_to_the_kernel_a_header_or_a_callee_is_noticed(tmp_path):
    app, site = site_of(tmp_path, FILES)
    (app.root / "made.h").touch()  # as if the build had written it
    watch = watch_sources(app, [site], with_hook(app, site, {}))
    assert watch.files == ["gain.h", "main.c", "scale.c"]

    source = tmp_path / "my app"
    (tmp_path / "hook.patch").write_bytes(as_patch(app, watch.texts))
    process.run(["patch", "--binary", "-p1", "--input", tmp_path / "hook.patch"], cwd=source)
    (tmp_path / "guard.cpp").write_text(watch.driver_source + ASKER.replace("SLUG", site.host.slug))
    includes = [f"-I{folder}" for folder in (tables.NATIVE, hostcode.NATIVE, library.NATIVE)]
    process.run([*library.COMPILER, *includes, "-c", "guard.cpp"], cwd=tmp_path)

    def said_after(file, old, new, compiler="clang", options=()):
        before = (source / file).read_bytes()
        assert old in before
        (source / file).write_bytes(before.replace(old, new))
        inputs = ["main.c", "scale.c", "other.c", "../guard.o"]
        process.run([compiler, "-O2", "-Wall", "-Wextra", "-Werror", *options, *inputs], cwd=source)
        (source / file).write_bytes(before)
        return process.run(["./a.out"], cwd=source).stdout.strip()

    assert said_after("other.c", b"0", b"1 - 1") == "unchanged"
    assert said_after("scale.c", b"\r", b"", compiler="/usr/bin/gcc") == "unchanged"
    assert said_after("main.c", b"+ GAIN", b"- GAIN") == "main.c"
    assert said_after("gain.h", b"GAIN 3", b"GAIN 4") == "gain.h"
    assert said_after("scale.c", b"5 * x", b"6 * x") == "scale.c"
    assert said_after("scale.c", b"#define A3D_WATCH ", b"") == "scale.c"
    assert said_after("made.h", b"MADE 2", b"MADE 3") == "a generated header of main.c"
    assert said_after("other.c", b"0", b"0", options=["-DUNUSED=1"]) == "unchanged"
    assert said_after("other.c", b"0", b"0", options=["-DFIRST=2"]) == "a -D option of main.c"


def test_a_kernel_with_code_that_cannot_be_watched_has_no_hook(tmp_path):
    main = FILES["main.c"].replace("FIRST, MADE", '\n#include "list.h"\n')
    app, site = site_of(tmp_path, FILES | {"main.c": main, "list.h": "1, 2\n"})
    with pytest.raises(Unhookable, match=r"could not tell if list\.h has changed"):
        watch_sources(app, [site], with_hook(app, site, {}))
