"""`a3d export`: one design point as a project for another machine."""

import argparse
import shutil
import tempfile
from pathlib import Path
from typing import get_args

from a3d.application.workload import locate
from a3d.backends.settings import HlsSettings, Name
from a3d.cli.arguments import Commands, add_command, add_workload, new_folder
from a3d.dse.manifest import directive_file
from a3d.dse.point import Point
from a3d.flow.config.layers import checked, parse_assignments
from a3d.flow.context import Context
from a3d.flow.replacements import finished_kernel, finished_run, require_fresh_formats
from a3d.support.errors import A3dError


def add_commands(commands: Commands) -> None:
    """Add `export`."""
    example = "my-app --backend catapult --design 3fa9c1d2 --to project"
    parser = add_command(
        commands, "export", "Write a design point as a project for an HLS tool", example
    )
    add_workload(parser)
    parser.add_argument(
        "--to",
        type=Path,
        required=True,
        metavar="DIR",
        help="a new or empty folder for the project",
    )
    parser.add_argument(
        "--backend", choices=get_args(Name), help="the tool (default: that of the run)"
    )
    parser.add_argument("--kernel", metavar="NAME", help="the kernel (default: the first)")
    parser.add_argument(
        "--design",
        metavar="ID",
        help="`baseline` or an id from the design space (default: the fastest on the front)",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="an `hls` setting, such as hls.vitis_part",
    )
    parser.set_defaults(handler=_export)


def _settings(arguments: argparse.Namespace, of_run: HlsSettings) -> HlsSettings:
    given = checked(parse_assignments(arguments.set), Path.cwd(), "--set")
    if others := sorted(given.keys() - {"hls"}):
        raise A3dError(f"--set: `a3d export` takes only `hls` settings, not `{others[0]}`")
    changes = given.get("hls", {}) | ({"backend": arguments.backend} if arguments.backend else {})
    same_tool = changes.get("backend", of_run.backend) == of_run.backend
    return of_run.model_copy(update=({} if same_tool else {"executable": None}) | changes)


def _point(job: Context, name: str | None) -> Point | None:
    """The point with this id, or else the fastest. None stands for the baseline."""
    results = job.results
    if name is None and results.up_to_date(results.job("pareto", job.slug)):
        wrong = results.refuted(job.slug)
        name = next((each.id for each in results.front(job.slug).designs if each.id != wrong), None)
    if name is None or name == "baseline":
        return None
    space = results.job("gen_dse", job.slug)
    if not results.up_to_date(space):
        raise A3dError(
            "--design: there is no design space yet. `a3d run --until dse_spec` makes it."
        )
    if not name.isalnum() or not directive_file(space.folder, name).is_file():
        raise A3dError(
            f"--design: there is no design `{name}`. {space.folder / 'manifest.csv'} lists them."
        )
    return Point.load(directive_file(space.folder, name))


def _write(job: Context, settings: HlsSettings, point: Point | None, scratch: Path) -> Point:
    """Export from copies of the kernel's folders, since the back end may not be the run's."""
    from a3d.backends.external.adapter import REPORT
    from a3d.backends.interface import KernelFolders
    from a3d.backends.registry import backend_of
    from a3d.hls import engine

    kernel = KernelFolders(scratch / "numerics", scratch / "baseline")
    shutil.copytree(job.out, kernel.numerics, ignore=shutil.ignore_patterns("agents"))
    kernel.baseline.mkdir()
    source, baseline = kernel.numerics / "kernel.cpp", job.results.job("baseline", job.slug)
    if job.results.up_to_date(baseline):
        if (baseline.folder / source.name).exists():  # An agent repaired it.
            shutil.copyfile(baseline.folder / source.name, source)
        if settings.backend == job.config.hls.backend and (baseline.folder / REPORT).exists():
            shutil.copyfile(baseline.folder / REPORT, kernel.baseline / REPORT)
    engine.analyse(source, kernel.interface(), kernel.numerics / "calls", kernel.analysed)

    backend = backend_of(settings, job.config.dse, job.config.technology, job.results.plan.board())
    return backend.export(kernel, point, scratch / "project")


def _export(arguments: argparse.Namespace) -> None:
    folder = new_folder(arguments.to)
    results = finished_run(locate(arguments.workload), arguments.out.expanduser().absolute())
    kernel = finished_kernel(results, arguments.kernel, "numerics", arguments.workload)
    require_fresh_formats(results, locate(arguments.workload).workload, kernel)
    job = Context(results, results.job("numerics", kernel.slug))
    settings = _settings(arguments, job.config.hls)
    with tempfile.TemporaryDirectory() as scratch:
        point = _write(job, settings, _point(job, arguments.design), Path(scratch))
        shutil.copytree(Path(scratch, "project"), folder, dirs_exist_ok=True)
    print(f"{folder} holds {kernel.name} for {settings.backend}, with {point.describe()}")
