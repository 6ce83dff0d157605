"""The macros that reach a unit from outside its watched files: from `-D`, or a generated header.

The patch makes a string of their expansions, which the driver compares like a file's text:

    #ifndef STEP                 static const char a3d_options[] = A3D_TEXT(STEP) ",";
    #define STEP 0.1      ->     #ifndef STEP ...
    #endif

That string stands first in the unit, where no system header has defined anything yet.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from a3d.compiler.graphs import reachable
from a3d.system.hook.site import Unhookable

_STRING = r'"(?:\\.|[^"\\\n])*"'
_NAME = re.compile(r"\b[A-Za-z_]\w*", re.ASCII)
_COMPILERS = re.compile(r"__\w*|_(OPENMP|I?LP\d+|GNU_SOURCE|REENTRANT)|defined|linux|unix")
"""These may differ between two builds of one program."""
_COMMENT = re.compile(rf"({_STRING}|'(?:\\.|[^'\\\n])*')|/\*.*?\*/|//[^\n]*", re.DOTALL)
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:el)?if(?:n?def)?\b(.*)", re.MULTILINE)
_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_DEFINITION = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(.*)", re.MULTILINE)
_LEFT_UNDEFINED = re.compile(r"#[ \t]*undef[ \t]+(\w+)")
"""A header that a build configures has these in comments."""


@dataclass(frozen=True)
class OuterMacros:
    """The names whose expansions a unit shows."""

    at_start: list[str]
    at_end: list[str]
    """Those of the headers that are not watched."""


def outer_macros(
    watched: Iterable[str],
    others: Iterable[str],
    arguments: Sequence[str],
    kernel_has: Callable[[str], bool],
) -> OuterMacros:
    """From the texts of a unit's files. `kernel_has` says whether a kernel has a string's text."""
    code, headers = _code("\n".join(watched)), "\n".join(others)
    options, defined = _options(arguments), dict(_DEFINITION.findall(_code(headers)))
    bodies = options | defined
    edges = {name: sorted(_names(body) & bodies.keys()) for name, body in bodies.items()}
    used = set(reachable(sorted(_names(code) & bodies.keys()), edges))
    for name in sorted(used):
        _require_comparable(name, bodies, is_at_end=name in defined)

    # A path, a version or a date differs in every build.
    texts = {name: re.fullmatch(_STRING, bodies[name].strip()) for name in used}
    idle = {name for name, text in texts.items() if text and not kernel_has(text[0][1:-1])}
    tested = _names(" ".join(_CONDITION.findall(f"{code}\n{_code(headers)}")))
    at_start = {name for name in tested if not _COMPILERS.fullmatch(name)} | (used & options.keys())
    at_end = (used & defined.keys()) | (_names(code) & set(_LEFT_UNDEFINED.findall(headers)))
    return OuterMacros(sorted(at_start - idle), sorted(at_end - idle))


def _require_comparable(name: str, bodies: Mapping[str, str], is_at_end: bool) -> None:
    blind = f"the driver could not tell if the macro {name} has changed"
    if bodies[name].startswith("("):
        raise Unhookable(f"{blind}, since it has parameters")
    # By then the system's headers have defined theirs, which each compiler spells in its own way.
    foreign = [each for each in sorted(_names(bodies[name]) - bodies.keys()) if each.isupper()]
    if is_at_end and foreign:
        raise Unhookable(f"{blind}, since it is defined by {foreign[0]}")


def _options(arguments: Sequence[str]) -> dict[str, str]:
    """What follows each name that `-D` defines, as it would stand in a `#define`."""
    definitions = {}
    for before, word in zip(["", *arguments], arguments, strict=False):
        if before == "-D" or (word.startswith("-D") and word != "-D"):
            head, _, body = word.removeprefix("-D").partition("=")
            name, bracket, _ = head.partition("(")
            definitions[name] = f"{bracket} {body}"
    return definitions


def has_only_macros(header: str) -> bool:
    """Whether a header has nothing but directives."""
    return not _DIRECTIVE.sub("", _code(header)).strip()


def expansion(ir: str, variable: str) -> bytes:
    """What one of the patch's strings holds, in a unit's IR."""
    found = re.search(rf'^@\w*{variable}\b.* (?:c"(.*)\\00"|zeroinitializer)', ir, re.MULTILINE)
    assert found, variable
    return re.sub(rb"\\(\\|..)", _unescaped, (found[1] or "").encode())


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return b"\\" if escape[1] == b"\\" else bytes.fromhex(escape[1].decode())


def _names(code: str) -> set[str]:
    return set(_NAME.findall(re.sub(_STRING, " ", code)))


def _code(text: str) -> str:
    """Without comments and continuation lines."""
    return _COMMENT.sub(lambda found: found[1] or " ", re.sub(r"\\\r?\n", "", text))
