"""Fills the Jinja templates from which a3d's generated text comes."""

import os
import string
from collections.abc import Callable, Mapping
from pathlib import Path

import jinja2

_PLAIN = frozenset((string.ascii_letters + string.digits + " _-.:/").encode())


def literal(text: str) -> str:
    """Any text as a C++ string literal."""
    pieces = (chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in os.fsencode(text))
    return f'"{"".join(pieces)}"'


def fill(template: Path, values: Mapping[str, object], **filters: Callable[..., object]) -> str:
    """A missing value is an error, and values are escaped in HTML.

    A template may include those beside it.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        autoescape=".html" in template.suffixes,
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= filters
    return environment.get_template(template.name).render(values)
