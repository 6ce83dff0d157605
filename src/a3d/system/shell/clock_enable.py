"""Clock-enable insertion: makes a core able to wait, without the scheduler knowing of it.

Wherever the clock goes, `ce` goes with it, and every register changes only while it is high:

    input wire clk,                          input wire clk, input wire ce,
    a3d_delay #(8, 1) cut (clk, d, q);   ->  a3d_delay #(8, 1) cut (clk, ce, d, q);
    always_ff @(posedge clk) q <= d;         always_ff @(posedge clk) if (ce) q <= d;

Lines keep their numbers. A core's Verilog may have been edited, so any other use of `clk` is refused.
"""

import re

from a3d.support.errors import Refusal

_USES = re.compile(
    r"""
    (?P<comment>    //[^\n]* | /\*.*?\*/ )
  | (?P<port>       \binput\s+(?:wire\s+|logic\s+)?clk\b )
  | (?P<process>    @\s*\(\s*posedge\s+clk\s*\) )
  | (?P<named>      \.clk\s*\(\s*clk\s*\) )
  | (?P<implicit>   \.clk\b(?=\s*[,)]) )
  | (?P<positional> \bclk(?=\s*,) )
  | (?P<other>      \b(?:clk|ce|posedge|negedge)\b )
    """,
    re.VERBOSE | re.DOTALL,
)
_ADDITIONS = {
    "comment": "",
    "port": ", input wire ce",
    "process": " if (ce)",
    "named": ", .ce(ce)",
    "implicit": ", .ce",
    "positional": ", ce",
}


def with_clock_enable(text: str, file: str) -> str:
    """The Verilog of one file of a core."""

    def extended(use: re.Match[str]) -> str:
        if use.lastgroup not in _ADDITIONS:
            line = text.count("\n", 0, use.start()) + 1
            reason = f"the shell cannot stall a core with this use of `{use[0]}`"
            advice = "Clock every register with `@(posedge clk)`, and call no signal `ce`."
            raise Refusal(file, line, reason, advice)
        return use[0] + _ADDITIONS[use.lastgroup]

    return _USES.sub(extended, text)
