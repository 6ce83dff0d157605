"""Letting clang read other texts in place of some files."""

import json
import os
from collections.abc import Mapping
from pathlib import Path


def overlay_options(texts: Mapping[Path, str], scratch: Path) -> list[str]:
    """The options that put each text at its absolute path, for as long as `scratch` lasts.

    clang's virtual file system keeps the files' own paths in messages and debug information.
    """
    if not texts:
        return []
    roots = []
    for number, (path, text) in enumerate(texts.items()):
        copy = scratch / f"overlay-{number}"
        copy.write_bytes(os.fsencode(text))
        roots.append({"type": "file", "name": str(path), "external-contents": str(copy)})
    description = {"version": 0, "use-external-names": False, "roots": roots}
    file = scratch / "overlay.json"
    file.write_text(json.dumps(description), encoding="utf-8")
    return ["-ivfsoverlay", str(file)]
