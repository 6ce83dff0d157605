"""The macros that reach a unit from outside its watched files: from `-D`, or a generated header.

The patch makes a string of their expansions, which the driver compares like a file's text:

    #ifndef STEP                 static const char a3d_options[] = A3D_TEXT(STEP) ",";
    #define STEP 0.1      ->     #ifndef STEP ...
    #endif

That string stands first in the unit, where no system header has defined anything yet.
"""

import re
from collections.abc import Iterable

_NAME = re.compile(r"\b[A-Za-z]\w*", re.ASCII)
"""Those with a leading underscore are the compiler's, and may differ between builds."""
_PREDEFINED = {"defined", "linux", "unix"}
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:el)?if(?:n?def)?\b(.*)", re.MULTILINE)
_PLAIN_DIRECTIVE = re.compile(r"^[ \t]*#(?![ \t]*define[ \t]+\w+\().*", re.MULTILINE)
"""Any but the definition of a macro with parameters, which has no expansion of its own."""
_DEFINITION = re.compile(r"^[ \t]*#[ \t]*(?:define|undef)[ \t]+(\w+)", re.MULTILINE)


def from_options(texts: Iterable[str], arguments: Iterable[str]) -> list[str]:
    """The names that some files test, or that they use and the unit's options define."""
    code = _code("\n".join(texts))
    tested = set(_NAME.findall(" ".join(_CONDITION.findall(code))))
    given = set(re.findall(r"(?:^| )-D ?(\w+)", " ".join(arguments)))
    return sorted((tested | given.intersection(_NAME.findall(code))) - _PREDEFINED)


def from_headers(texts: Iterable[str], headers: Iterable[str]) -> list[str]:
    """The names that some files use and that other headers define."""
    code = _code("\n".join(texts))
    # A header that a build configures keeps the names that it leaves undefined in comments.
    named = set(_DEFINITION.findall("\n".join(headers).replace("/*", "")))
    return sorted(named.intersection(_NAME.findall(code)))


def has_only_macros(header: str) -> bool:
    """Whether all that a header says shows in the expansions of its macros."""
    return not _PLAIN_DIRECTIVE.sub("", _code(header)).strip()


def expansion(ir: str, variable: str) -> bytes:
    """What one of the patch's strings holds, in a unit's IR."""
    found = re.search(rf'^@\w*{variable}\b.* (?:c"(.*)\\00"|zeroinitializer)', ir, re.MULTILINE)
    assert found, variable
    return re.sub(rb"\\(\\|..)", _unescaped, (found[1] or "").encode())


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return b"\\" if escape[1] == b"\\" else bytes.fromhex(escape[1].decode())


def _code(text: str) -> str:
    return _COMMENT.sub(" ", re.sub(r"\\\r?\n", "", text))
