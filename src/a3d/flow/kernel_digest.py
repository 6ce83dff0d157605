"""What an extracted kernel is, apart from the build that it came from."""

import re
from pathlib import Path

from a3d.extraction.harness import model as harness
from a3d.snapshot import model as snapshot
from a3d.support.cache import digest

_COMMENT = re.compile(r"//.*")
_LINE = re.compile(r"(?<=\w):\d+")


def kernel_digest(kernel_folder: Path) -> str:
    """A hash of the stand-alone kernel, its data layout, its recorded calls and their sizes.

    The prepare rule depends on this alone. So an edit elsewhere in the application goes no further
    than the harness, even if it moves the kernel to other lines.
    """
    sources = (kernel_folder / name for name in ("harness/kernel.cpp", "snapshot/capture.cpp"))
    texts = [
        _COMMENT.sub(lambda found: _LINE.sub("", found[0]), file.read_text(encoding="utf-8"))
        for file in sources
    ]
    recorded = snapshot.Snapshots.load(kernel_folder / "snapshot" / snapshot.FILE)
    texts.append(recorded.model_dump_json(include={"total_calls", "busiest", "items", "calls"}))
    if production := harness.Replays.load(kernel_folder / "harness" / harness.FILE).production:
        texts.append(production.model_dump_json())
    return digest(texts)
