"""Reads the specification, which every request holds whole."""

import codecs
from pathlib import Path

from a3d.errors import A3dError

MAX_BYTES = 200_000


def decode(data: bytes) -> str:
    """A file's text, without a byte order mark and with plain line ends."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def read_specification(path: Path) -> str:
    """Its text, or an error that says why it is of no use."""
    if not path.is_file():
        raise A3dError(f"the specification {path} {'is not a file' if path.exists() else 'does not exist'}")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise A3dError(
            f"the specification {path} has {size:,} bytes, and the limit is {MAX_BYTES:,}, since every request holds "
            "it whole. Give the part that describes one module."
        )
    text = decode(path.read_bytes()).strip()
    if not text:
        raise A3dError(f"the specification {path} is empty")
    if "\0" in text or text.startswith("%PDF"):
        raise A3dError(f"the specification {path} is not text. Convert it to Markdown or plain text.")
    return text
