"""`a3d run`: checks its arguments, and runs Snakemake."""

import argparse
import contextlib
import io
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

from a3d.application.workload import locate
from a3d.cli.arguments import Commands, add_command, add_workload, new_folder, positive
from a3d.cli.package import write_folder
from a3d.flow.stages import STAGES, stage_named
from a3d.support.errors import A3dError
from a3d.support.paths import ROOT


def add_commands(commands: Commands) -> None:
    """Add `run`."""
    example = "my-app --until prepare --set numerics.mode=exact -- --dry-run"
    parser = add_command(commands, "run", "Take a workload to verified accelerators", example)
    parser.usage = (
        "a3d run WORKLOAD [--out DIR] [--cores N] [--until STAGE] [--set KEY=VALUE]... "
        "[--package FOLDER] [--slurm] [--verbose] [-- SNAKEMAKE_ARGS]"
    )
    add_workload(parser)
    cores = len(os.sched_getaffinity(0))
    parser.add_argument(
        "--cores",
        type=positive,
        default=cores,
        metavar="N",
        help="jobs at once (default: all cores)",
    )
    parser.add_argument(
        "--until", default="report", metavar="STAGE", help=f"the last stage: {', '.join(STAGES)}"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a setting; config/defaults.yaml lists them",
    )
    parser.add_argument(
        "--package", type=Path, metavar="FOLDER", help="then do what `a3d package --to FOLDER` does"
    )
    parser.add_argument(
        "--slurm", action="store_true", help="submit the jobs to SLURM; --cores is then per job"
    )
    parser.add_argument(
        "--verbose", action="store_true", help="show Snakemake's own output, as SNAKEMAKE_ARGS do"
    )
    parser.set_defaults(handler=_run)


def _run(arguments: argparse.Namespace) -> int:
    from a3d.flow.config.layers import checked, configure, parse_assignments
    from a3d.flow.report.summary import Summary
    from a3d.flow.report.text import overview
    from a3d.flow.results import SUMMARY
    from a3d.flow.run import REQUEST, make_output_folder

    located, out = locate(arguments.workload), arguments.out.expanduser().absolute()
    settings = checked(parse_assignments(arguments.set), Path.cwd(), "--set")
    config = configure(located, settings, Path.cwd())
    until = stage_named(arguments.until)
    if arguments.package:
        new_folder(arguments.package, "--package")  # before the run, not only after it
        if not config.target.board or until != "report":
            raise A3dError("--package needs a target, and a run with no --until")
    if any(word.partition("=")[0] in ("--directory", "-d") for word in arguments.snakemake):
        raise A3dError("use --out in place of Snakemake's --directory")
    make_output_folder(out)

    request = {"workloads": [located.file], "out": out, "until": until, **settings}
    os.environ[REQUEST] = json.dumps(request, default=str)
    # With --directory, Snakemake keeps its own files out of this folder, which may be a source.
    words = ["--snakefile", str(ROOT / "Snakefile"), "--directory", str(out)]
    words += ["--cores", str(arguments.cores), f"--workflow-profile={ROOT / 'profiles/default'}"]
    if arguments.slurm:
        words.append(f"--profile={ROOT / 'config/slurm'}")
    is_quiet = not (arguments.verbose or arguments.snakemake)
    if not is_quiet:
        words.append("--logger-a3d-off")

    began, summary = time.time(), out / located.name / SUMMARY
    if not _snakemake([*words, *arguments.snakemake]):
        return 1
    if is_quiet and summary.stat().st_mtime < began:  # Nothing has run, so nothing has been said.
        print(overview(Summary.load(summary), summary.parent), file=sys.stderr)
    if arguments.package:
        write_folder(arguments.workload, out, [], arguments.package)
    return 0


def _snakemake(words: list[str]) -> bool:
    """Run Snakemake in this process, which saves importing a3d twice. Return whether it ended well.

    Ctrl-C is raised here only once Snakemake has stopped its jobs.
    """
    from snakemake import cli

    from a3d.flow.logger import EXPLAINED

    interrupted = threading.Event()

    def interrupt(_number: int, _frame: object) -> None:
        interrupted.set()
        EXPLAINED.set()  # Snakemake takes the jobs that were stopped for failures.
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    said = io.StringIO()
    try:
        with contextlib.redirect_stderr(said):  # It names the profiles that it uses.
            parser, parsed = cli.parse_args(words)
    except SystemExit:
        print(said.getvalue(), end="", file=sys.stderr)
        raise
    passed = bool(cli.args_to_api(parsed, parser))
    if interrupted.is_set():
        raise KeyboardInterrupt
    return passed
