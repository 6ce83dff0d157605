"""`a3d refmodel`: a SystemC reference model from a specification."""

import argparse
import sys
from pathlib import Path

from a3d.cli.arguments import Commands, add_command, positive
from a3d.errors import A3dError

_MAX_CYCLES = 2_000_000


def add_commands(commands: Commands) -> None:
    """Add `refmodel`."""
    purpose = "Have agents write and check a SystemC model of a specification"
    parser = add_command(commands, "refmodel", purpose, "spec.md --rtl design.sv")
    add = parser.add_argument
    add("specification", type=Path, metavar="SPEC", help="a text or Markdown file that describes one module")
    add("--rtl", type=Path, nargs="+", action="extend", default=[], metavar="FILE", help="golden RTL to judge it by")
    add("--top", metavar="NAME", help="the RTL's top module (default: the only one)")
    add("--legacy", type=Path, metavar="DIR", help="code that the planner may choose to reuse")
    add("--mode", choices=("naive", "flow-only", "fixed-testbench", "full"), default="full", help="default: full")
    add("--cycles", type=positive, default=100_000, metavar="N", help="random cycles against the RTL (default: 100000)")
    add("--seed", type=positive, default=1, metavar="N", help="their seed (default: 1)")
    add("--out", type=Path, metavar="DIR", help="the folder of the results (default: results/refmodel/NAME)")
    add("--set", action="append", default=[], metavar="llm.KEY=VALUE", help="a model setting")
    parser.set_defaults(handler=_refmodel)


def _refmodel(arguments: argparse.Namespace) -> int:
    from a3d.agents.standalone import llm_settings
    from a3d.refmodel.products import RESULT
    from a3d.refmodel.run import Request, make_model

    if arguments.top and not arguments.rtl:
        raise A3dError("--top names a module of the golden RTL, so it needs --rtl")
    if arguments.cycles > _MAX_CYCLES:
        raise A3dError(f"--cycles is at most {_MAX_CYCLES}. For more, run again with another --seed.")
    specification = arguments.specification.expanduser()
    generic = specification.stem.lower() in ("spec", "specification", "readme")
    name = specification.resolve().parent.name if generic else specification.stem
    out = (arguments.out or Path("results", "refmodel", name)).expanduser()
    request = Request(
        specification=specification,
        out=out,
        llm=llm_settings(arguments.set, out),
        mode=arguments.mode,
        rtl=[file.expanduser() for file in arguments.rtl],
        top=arguments.top,
        legacy=arguments.legacy and arguments.legacy.expanduser(),
        cycles=arguments.cycles,
        seed=arguments.seed,
    )
    result = make_model(request)
    print(f"{result.verdict}: {result.summary}", file=sys.stdout if result.succeeded else sys.stderr)
    use = result.llm
    print(f"{use.calls} calls ({use.reused_calls} from storage), {use.input_tokens + use.output_tokens:,} tokens")
    print(out / RESULT)
    return 0 if result.succeeded else 1
