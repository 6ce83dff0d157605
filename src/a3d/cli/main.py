"""The `a3d` command: parses the arguments and turns a failure into a message."""

import argparse
import gc
import signal
import sys
from collections.abc import Sequence

from a3d.cli.onboarding import environment
from a3d.support.errors import A3dError


def parser() -> argparse.ArgumentParser:
    """Each command sets `handler`, which takes the arguments and returns the exit status or nothing."""
    # These take a second to import, and `main` must already be there to catch Ctrl-C.
    from a3d.cli import (
        agents,
        cover,
        edit,
        export,
        generate,
        gpu,
        offload,
        package,
        refmodel,
        run,
        search,
        status,
    )
    from a3d.cli import prepare as tools
    from a3d.cli.onboarding import commands as onboarding

    top = argparse.ArgumentParser(
        "a3d",
        description="From a C, C++ or CUDA application to verified Verilog accelerators.",
        epilog="Example: a3d init my-app && a3d run my-app. `a3d COMMAND --help` has an example of each command.",
    )
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (
        onboarding,
        run,
        status,
        edit,
        offload,
        package,
        export,
        gpu,
        agents,
        refmodel,
        cover,
        search,
        generate,
        tools,
    ):
        module.add_commands(commands)
    return top


def main(words: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    is_program, words = words is None, list(sys.argv[1:] if words is None else words)
    split = words.index("--") if words[:1] == ["run"] and "--" in words else len(words)
    if is_program:
        # Most commands import much and end soon, so frequent collections only cost time.
        gc.set_threshold(100_000)
    try:
        arguments = parser().parse_args(
            words[:split], argparse.Namespace(snakemake=words[split + 1 :])
        )
        if is_program:
            environment.enter(words)
        return int(arguments.handler(arguments) or 0)
    except (A3dError, OSError) as error:
        print(f"a3d: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("a3d: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
