"""Simulation-only code, between the synthesis pragmas `translate_off` and `translate_on`.

Verilator compiles it, and so it is kept where possible: it may hold assertions or initial values.
But debugging code often reaches into its author's testbench, and then only the rest compiles.
"""

import re

LEFT_OUT = (
    "The RTL compiles only without the code between `translate_off` and `translate_on`, "
    "so that was left out."
)
_PRAGMA = r"(?://[ \t]*\w+[ \t]+translate_{0}\b[^\n]*|/\*\s*\w+\s+translate_{0}\s*\*/)"
_REGION = re.compile(f"{_PRAGMA.format('off')}.*?{_PRAGMA.format('on')}", re.DOTALL)


def without_simulation_code(text: str) -> str:
    """The text that synthesis reads, with every line still at its number."""
    return _REGION.sub(lambda region: "\n" * region[0].count("\n"), text)
