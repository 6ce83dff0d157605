"""`a3d run`: checks its arguments, then becomes Snakemake."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import NoReturn

from a3d.application.workload import locate
from a3d.cli.arguments import Commands, add_command, add_workload, positive
from a3d.config.layers import checked, configure, parse_assignments
from a3d.errors import A3dError
from a3d.paths import ROOT
from a3d.workflow.run import REQUEST, make_output_folder
from a3d.workflow.steps import STAGES, stage_named


def add_commands(commands: Commands) -> None:
    """Add `run`."""
    example = "my-app --until prepare --set numerics.mode=exact -- --dry-run"
    parser = add_command(commands, "run", "Take a workload to verified accelerators", example)
    parser.usage = (
        "a3d run WORKLOAD [--out DIR] [--cores N] [--until STAGE] [--set KEY=VALUE]... [--slurm] [-- SNAKEMAKE_ARGS]"
    )
    add_workload(parser)
    cores = len(os.sched_getaffinity(0))
    parser.add_argument("--cores", type=positive, default=cores, metavar="N", help="jobs at once (default: all cores)")
    parser.add_argument("--until", default="report", metavar="STAGE", help=f"the last stage: {', '.join(STAGES)}")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a setting; config/defaults.yaml lists them"
    )
    parser.add_argument("--slurm", action="store_true", help="submit the jobs to SLURM; --cores is then per job")
    parser.set_defaults(handler=_run)


def _run(arguments: argparse.Namespace) -> NoReturn:
    located, out = locate(arguments.workload), arguments.out.expanduser().absolute()
    settings = checked(parse_assignments(arguments.set), Path.cwd(), "--set")
    configure(located, settings, Path.cwd())
    request = {"workloads": [located.file], "out": out, "until": stage_named(arguments.until), **settings}
    if any(word.partition("=")[0] in ("--directory", "-d") for word in arguments.snakemake):
        raise A3dError("use --out in place of Snakemake's --directory")
    make_output_folder(out)
    # With --directory, Snakemake keeps its own files out of the present folder, which may be the user's source.
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile"), "--directory", str(out)]
    command += ["--cores", str(arguments.cores), f"--workflow-profile={ROOT / 'profiles' / 'default'}"]
    command += [f"--profile={ROOT / 'config' / 'slurm'}"] * arguments.slurm
    os.execve(command[0], command + arguments.snakemake, os.environ | {REQUEST: json.dumps(request, default=str)})
