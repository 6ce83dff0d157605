"""One job's folder, and its record of what it read, what it made and how it ended.

The record is no output of the rule, so that Snakemake leaves it when the job starts or fails. It
gives the report its times and causes, and shows which products a user has edited since.
"""

import functools
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from a3d.flow.locks import TOKEN
from a3d.support.cache import digest
from a3d.support.records import Stored

RECORD = "job.json"
KERNEL_DIGEST = "kernel.digest"
"""A product that stands for all the others of its job, and for all that they were made from."""
EDITABLE = (".cpp", ".h", ".v", ".yaml")
"""Products that people edit, and that are never overwritten once they have."""


class JobRecord(Stored):
    """`job.json`."""

    status: Literal["running", "passed", "failed", "refused"]
    """A job that is `refused` has ruled out a candidate that others can replace."""
    basis: str
    """A hash of the settings, code and tools that the job ran with."""
    sources: dict[str, str] = {}
    """The jobs that made its inputs: by folder, each one's `digest` at the time."""
    message: str = ""
    seconds: float = 0
    products: dict[str, str] = {}
    """Digests as they were made, by path within the folder.

    Until the job has passed, these are only the earlier products that a user has edited.
    """
    limits: str | None = None
    """For a refusal, `Plan.limits` at the time. Other limits give the candidate another chance."""
    failed_in: str | None = None
    """The token of the run in which it failed by itself. That run's retries end at once."""

    @property
    def failed_in_this_run(self) -> bool:
        """Whether it has failed by itself in the run that this process is part of."""
        return self.failed_in is not None and self.failed_in == os.environ.get(TOKEN)


@dataclass(frozen=True)
class Job:
    """A rule, for a kernel's slug and a design's id or a round's number where it has them."""

    step: str
    kernel: str
    item: str
    folder: Path

    @property
    def log(self) -> Path:
        """The rule's log."""
        return self.folder.with_name(self.folder.name + ".log")

    def record(self) -> JobRecord | None:
        """How its last run ended, if it ever started."""
        try:
            text = (self.folder / RECORD).read_bytes()
        except FileNotFoundError:
            return None
        return _parsed(self.folder / RECORD, text)

    def products(self) -> dict[str, str]:
        """Digests of the files that later jobs may read, as they are now."""
        if self.step == "build":
            patterns = ["build.json"]  # The folder's name is a hash of all that went in.
        elif self.step in ("refmodel", "system"):
            patterns = ["*", "*/*"]
        else:
            patterns = ["*", "calls/*", "analysis/*"]
        files = sorted(file for pattern in patterns for file in self.folder.glob(pattern))
        return {
            str(file.relative_to(self.folder)): digest([file])
            for file in files
            if file.is_file() and file.name != RECORD and file.suffix not in (".log", ".so")
        }

    def edits(self) -> dict[str, str]:
        """The present digests of products that have changed since the job made them."""
        record = self.record()
        changed = {}
        for name, made in record.products.items() if record else ():
            present = _file_digest(f"{self.folder}/{name}")
            if present not in (made, None):
                changed[name] = str(present)
        return changed

    def digest(self) -> str:
        """A hash of the products as they are now, and of all that they were made from."""
        record = self.record()
        if record is None:
            return ""
        if KERNEL_DIGEST in record.products:
            made = [record.products[KERNEL_DIGEST]]
        else:
            made = [record.basis, *record.sources.values(), *record.products.values()]
        return digest([*made, json.dumps(self.edits())])

    def has_products(self, record: JobRecord) -> bool:
        """Whether all that it made is still there."""
        return all(_file_digest(f"{self.folder}/{name}") for name in record.products)


# Hundreds of design points ask about the same few jobs, so what is read is remembered.


@functools.lru_cache(maxsize=256)
def _parsed(path: Path, _text: bytes) -> JobRecord:
    return JobRecord.load(path)


def _file_digest(path: str) -> str | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except FileNotFoundError:
        return None
    return _version_digest(path, status.st_ctime_ns, status.st_size)


@functools.cache
def _version_digest(path: str, _changed_ns: int, _size: int) -> str:
    return digest([Path(path)])
