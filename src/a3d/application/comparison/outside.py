"""The files that a run writes outside its folder, such as `-o /scratch/field.dat`.

Every run writes to the same place, so each one's result is copied before the next starts.
"""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from a3d.application.comparison.preloading import preloading
from a3d.support.cache import cache_home, digest

_SYSTEM_FOLDERS = (Path("/dev"), Path("/proc"), Path("/sys"))


class OutsideWatch:
    """Made before a run, it has the run list what it opens for writing."""

    def __init__(self, listing: Path, own_folders: Sequence[Path]) -> None:
        """Files in `own_folders` are a3d's, or are found in another way."""
        self._listing = listing
        self._ignored = [*_SYSTEM_FOLDERS, *(folder.resolve() for folder in own_folders)]
        listing.write_bytes(b"")

    def environment(self, others: Mapping[str, str]) -> dict[str, str]:
        """The run's variables, with what the watch needs."""
        return {**others, **preloading("note_writes", others), "A3D_WRITES": str(self._listing)}

    def copy_written(self, to: Path) -> dict[str, Path]:
        """Copy the run's part of each file into a folder; return the copies by absolute path."""
        copies = {}
        for path, start in self._starts().items():
            if not path.is_file() or any(map(path.is_relative_to, self._ignored)):
                continue
            copy = to / path.relative_to("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            with path.open("rb") as source, copy.open("wb") as target:
                source.seek(start)
                shutil.copyfileobj(source, target)
            copies[str(path)] = copy
        return copies

    def _starts(self) -> dict[Path, int]:
        """Where the run's part begins, which is past 0 only if it did nothing but append."""
        starts: dict[Path, int] = {}
        for entry in self._listing.read_bytes().split(b"\0")[:-1]:
            start, _, name = os.fsdecode(entry).partition(" ")
            starts[Path(name)] = min(int(start), starts.get(Path(name), int(start)))
        return starts


@contextlib.contextmanager
def only_run_of(workload: Path) -> Iterator[None]:
    """Make the jobs of a workload's other kernels wait, since they would write the same files."""
    lock = cache_home() / "runs" / f"{digest([str(workload)])}.lock"
    lock.parent.mkdir(parents=True, exist_ok=True)
    with lock.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        yield
