"""The build stage: a private copy of the source, built by its own commands under our compilers.

The folder holds tree/ (the built copy), build.json, symbols.db, compile_commands.json, store/ (each
link's inputs and output), runtime/, compilers/, build.log and, if the source may use CUDA, cuda/.
"""

import json
import re
import shutil
import time
from pathlib import Path

from a3d.application import binaries, compilers, files, openmp, source, symbols
from a3d.application.cuda import toolkit
from a3d.application.model import Build, Link, TranslationUnit
from a3d.application.settings import ApplicationSettings
from a3d.application.workload import Located
from a3d.support import process
from a3d.support.cache import digest
from a3d.support.errors import A3dError

INSTRUMENTATION = "2"
"""Raise this when a change to the wrapper or plugin makes existing builds unusable. The runtime is
loaded afresh."""

PROGRESS = "output"
"""What the build has printed so far."""
_PRODUCTS = ("tree", "store", "journal", "runtime", "compilers", toolkit.FOLDER)
_PROBE = re.compile(r"(^|/)(CMakeFiles/|meson-private/|conftest[^/]*$)")


def build_key(located: Located, settings: ApplicationSettings) -> str:
    """A name that is equal for workloads which can share a build."""
    recipe = [located.workload.build, settings.flags, INSTRUMENTATION, process.identity("clang")]
    if not (located.workload.build and located.workload.run):
        recipe += [located.workload.instructions, located.workload.run]
    if not settings.cuda:
        recipe.append("without CUDA")
    added = files.contents(located, files.build_files(located))
    return digest([source.source_identity(located, settings), *recipe, *added])


def run_key(located: Located) -> str:
    """A hash of what a run depends on apart from the build."""
    workload = located.workload
    parts = [workload.run, *files.contents(located, workload.files)]
    if workload.exit_status != [0]:
        parts.append(f"exit status {workload.exit_status}")
    return digest(parts)


def build(located: Located, settings: ApplicationSettings, out: Path, jobs: int = 1) -> Build:
    """Build the application in the folder `out`, from scratch, offering it `jobs` cores."""
    out = out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    for name in ("build.json", "symbols.db", "build.log"):
        (out / name).unlink(missing_ok=True)
    for name in _PRODUCTS:
        shutil.rmtree(out / name, ignore_errors=True)
    tree = out / "tree"
    source.fetch(located, settings, tree)
    files.place(located, files.build_files(located), tree)
    cuda = settings.cuda and toolkit.is_wanted(tree, located.workload.build)
    env = compilers.install(out, settings.flags, jobs, cuda)
    start = time.monotonic()
    # The output goes to a file as it comes, from which progress is shown.
    script = 'bash -c "$1" 2>&1 | tee "$2"'
    process.run(
        ["bash", "-o", "pipefail", "-c", script, "-", located.workload.build, out / PROGRESS],
        what=f"the build of {located.name}",
        cwd=tree,
        env=env,
        timeout=settings.build_timeout,
        log=out / "build.log",
    )
    (out / PROGRESS).unlink()
    return _collect(located, out, time.monotonic() - start)


def _collect(located: Located, out: Path, seconds: float) -> Build:
    """Keep the records of the programs that are still in the tree, unlike configuration probes."""
    journal = out / "journal"
    links = _surviving_links(out)
    ids = {unit for link in links for unit in link.units}
    units = [
        TranslationUnit(**json.loads(path.read_text()))
        for path in sorted(journal.glob("*.unit"))
        if path.stem in ids
    ]
    if not units:
        raise A3dError(
            f"the build of {located.name} left no program that was compiled and linked by a3d's compilers\n"
            "  Make it use $CC and $CXX (or cc, gcc, c++ or g++ without a path), and leave its programs in its folder."
        )
    known = {unit.id for unit in units}
    for link in links:
        link.units = [unit for unit in link.units if unit in known]
    symbols.write_table(out / "symbols.db", units, journal, out / "tree")
    _write_compilation_database(out / "compile_commands.json", units)
    needed = {out / name for link in links for name in (link.output, *link.inputs.values())}
    for stored in set(out.glob("store/*")) - {file.parent for file in needed}:
        shutil.rmtree(stored)
    shutil.rmtree(journal)
    result = Build(folder=str(out), seconds=round(seconds, 1), units=units, links=links)
    result.save(out / "build.json")
    return result


def _write_compilation_database(path: Path, units: list[TranslationUnit]) -> None:
    commands = [
        {
            "directory": unit.directory,
            "file": unit.source,
            "arguments": [*unit.arguments, "-c", unit.source],
        }
        for unit in units
    ]
    path.write_text(json.dumps(commands, indent=1) + "\n", encoding="utf-8")


def _surviving_links(out: Path) -> list[Link]:
    tree = out / "tree"
    links = {path.stem: Link(**json.loads(path.read_text())) for path in out.glob("journal/*.link")}
    for file in sorted(tree.rglob("*")):
        name = str(file.relative_to(tree))
        if not file.is_file() or file.is_symlink() or _PROBE.search(name):
            continue
        if link := links.get(binaries.build_id(file) or ""):
            link.files.append(name)
    surviving = sorted((link for link in links.values() if link.files), key=lambda link: link.files)
    for link in surviving:
        link.units = binaries.units_in(out / link.output)
        link.asks_for_team = bool(openmp.TEAM_QUERIES & binaries.imports(out / link.output))
    return surviving
