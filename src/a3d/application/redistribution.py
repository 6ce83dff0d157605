"""A build's programs as a folder that runs on a machine without a3d.

application/    the programs and the build's own libraries, at their places in the source
lib/            the libraries of a3d's compiler, and its runtime
run             starts a program with those, and with ../driver
"""

import shlex
import shutil
from pathlib import Path

from a3d.application import extent, openmp, system
from a3d.application.app import Application
from a3d.application.cuda import toolkit
from a3d.application.variant import BuildVariant
from a3d.support.templates import fill


def redistribute(app: Application, variant: BuildVariant, out: Path) -> list[str]:
    """Copy a variant's programs into `out`, and return their paths below `application/`."""
    files = [name for link in app.build.links for name in link.files]
    shared = [name for link in app.build.links if link.shared for name in link.files]
    folders = sorted({str(Path(name).parent) for name in shared})
    # A library is loaded by the name of a link beside it.
    links = [
        str(path.relative_to(variant.root))
        for folder in folders
        for path in (variant.root / folder).glob("*.so*")
        if path.is_symlink()
    ]
    for name in [*files, *links]:
        copy = out / "application" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(variant.root / name, copy, follow_symlinks=False)

    (out / "lib").mkdir()
    libraries = [extent.runtime_library(), *system.compiler_libraries().glob("lib*")]
    if app.has_cuda:
        libraries += toolkit.runtime_library().parent.glob("lib*")
    for library in libraries:
        # Two copies of OpenMP's library would each have a thread with the number 0.
        if library.name == "libgomp.so":
            (out / "lib" / library.name).symlink_to("libomp.so")
        else:
            shutil.copy(library, out / "lib")

    asks_for_team = any(link.asks_for_team for link in app.build.links)
    variables = openmp.environment(asks_for_team)
    if asks_for_team:  # It gets a thread for each core of the machine that it runs on.
        del variables["OMP_NUM_THREADS"]
    values = {"folders": folders, "variables": variables}
    script = fill(Path(__file__).with_name("run.sh.j2"), values, quoted=shlex.quote)
    (out / "run").write_text(script, encoding="utf-8")
    (out / "run").chmod(0o755)
    return [name for name in files if name not in shared]
