"""`a3d offload`: runs the application with its kernels replaced."""

import argparse
import tempfile
from pathlib import Path
from typing import get_args

from a3d.application.workload import locate
from a3d.cli.arguments import Commands, add_command, add_workload
from a3d.flow.replacements import FORMATTED, Form, finished_run, on_card, replacements
from a3d.support.errors import A3dError


def add_commands(commands: Commands) -> None:
    """Add `offload`."""
    example = "my-app --with rtl --run './app 2' --stats stats.json"
    parser = add_command(
        commands, "offload", "Run the application with its kernels replaced", example
    )
    add_workload(parser)
    parser.add_argument(
        "--with",
        dest="form",
        choices=get_args(Form),
        required=True,
        help="nothing, the prepared C++, that C++ in the chosen number formats, the simulated Verilog, "
        "or the driver with a simulated card",
    )
    parser.add_argument(
        "--design",
        action="append",
        default=[],
        metavar="ID",
        help="an id from pareto.csv (default: the fastest, or on a card the best for the application)",
    )
    parser.add_argument(
        "--run", metavar="COMMAND", help="a shell command in place of the workload's `run`"
    )
    parser.add_argument(
        "--stats",
        type=Path,
        metavar="FILE",
        help="write the counts of calls, and a card's traffic, here, as JSON",
    )
    parser.add_argument(
        "--compare",
        action="store_true",
        help="run the original too, and say whether the results agree",
    )
    parser.set_defaults(handler=_offload)


def _offload(arguments: argparse.Namespace) -> int:
    from a3d.application.app import Application
    from a3d.verification.offload.rounding import rounding_level
    from a3d.verification.offload.run import offload, offload_and_compare

    if arguments.design and arguments.form not in ("rtl", "system"):
        raise A3dError("--design goes with --with rtl or --with system")
    stats = arguments.stats and arguments.stats.expanduser().absolute()
    if stats and (stats.is_dir() or not stats.parent.is_dir()):
        raise A3dError(f"--stats: {stats} is not a file in an existing folder")
    located = locate(arguments.workload)
    results = finished_run(located, arguments.out.expanduser().absolute())
    app = Application(located, results.job("build").folder, results.plan.config.application)
    with tempfile.TemporaryDirectory() as scratch:
        card = None
        if arguments.form == "system":
            kernels, card = on_card(results, located.workload, arguments.design, Path(scratch))
        else:
            kernels = replacements(
                results, located.workload, arguments.form, arguments.design, Path(scratch)
            )
        keep = results.folder / "offload" / arguments.form
        if not arguments.compare:
            return offload(app, kernels, arguments.run, stats, keep, card)

        formatted = [folder / "numerics" for _, folder, _ in kernels if arguments.form in FORMATTED]
        rounding = max(map(rounding_level, formatted), default=0)
        return offload_and_compare(app, kernels, arguments.run, stats, keep, rounding, card)
