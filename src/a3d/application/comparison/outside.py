"""The files that the application writes outside its folder, such as `-o /scratch/field.dat`.

The original's first run shows which they are. Every run writes to the same place, so each one's
result is copied before the next starts.
"""

import os
import shutil
from pathlib import Path

from a3d.application.comparison.preloading import preloading

_Signature = tuple[int, int, int]


class OutsideFiles:
    """`scratch` holds the run's own folder, and all else that is ours."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._list = scratch / "writes"
        self._starts: dict[Path, int | None] = {}
        """For a file that is appended to, where the latest run's part begins."""
        self._before: dict[Path, _Signature | None] = {}

    def start_listing(self) -> dict[str, str]:
        """What the first run needs in its environment."""
        self._scratch.mkdir(parents=True, exist_ok=True)
        self._list.write_bytes(b"")
        return preloading("note_writes") | {"A3D_WRITES": str(self._list)}

    def before_run(self) -> None:
        """Note the state of the files that are known."""
        self._before = {path: _signature(path) for path in self._starts}
        for path, start in self._starts.items():
            if start is not None:
                self._starts[path] = path.stat().st_size if path.is_file() else 0

    def copy_written(self, to: Path) -> dict[str, Path]:
        """Copy what the run has written into a folder; return the copies by absolute path."""
        self._read_list()
        copies = {}
        for path, start in self._starts.items():
            if _signature(path) in (None, self._before.get(path)):
                continue
            copy = to / path.relative_to("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            with path.open("rb") as source, copy.open("wb") as target:
                source.seek(start or 0)
                shutil.copyfileobj(source, target)
            copies[str(path)] = copy
        return copies

    def _read_list(self) -> None:
        for entry in self._list.read_bytes().split(b"\0")[:-1]:
            start, _, name = os.fsdecode(entry).partition(" ")
            path = Path(name)
            if path.is_relative_to(self._scratch) or path.parts[1] in ("proc", "sys"):
                continue
            if int(start) < 0:
                self._starts[path] = None
            else:
                self._starts.setdefault(path, int(start))
        self._list.write_bytes(b"")


def _signature(path: Path) -> _Signature | None:
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
