"""The workload's `files`: which of them the build needs, and putting them in place."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from a3d.application.workload import Located
from a3d.support.errors import A3dError

_BUILD_INPUT = re.compile(
    r"(?i).*\.(c|cc|cpp|cxx|cu|h|hh|hpp|hxx|inc|s|mk|cmake)|(gnu)?makefile.*|cmakelists\.txt"
)
_SEARCHED_BYTES = 1 << 20


def build_files(located: Located) -> list[str]:
    """The entries of `files` that may affect the build.

    The others are plainly inputs of the run: `run` or another such input names them, `build` does
    not, and they are not source code. Workloads that differ only in those share a build.
    """
    workload = located.workload
    inputs: list[str] = []
    texts = [workload.run, workload.production or ""]
    for text in texts:  # It grows with the contents of each input that is found.
        for entry in workload.files:
            name = Path(entry).name
            files = list(_files(located.folder / entry))
            is_code = name in workload.build or any(
                _BUILD_INPUT.fullmatch(file.name) for file in files
            )
            if entry not in inputs and name in text and not is_code:
                inputs.append(entry)
                texts += [
                    file.read_text("utf-8", "replace")
                    for file in files
                    if file.stat().st_size < _SEARCHED_BYTES
                ]
    return [entry for entry in workload.files if entry not in inputs]


def contents(located: Located, entries: Sequence[str]) -> Iterator[str | Path]:
    """Names and files that identify these entries, for `cache.digest`."""
    for entry in entries:
        for file in _files(located.folder / entry):
            yield from (str(file.relative_to(located.folder)), file)


def place(located: Located, entries: Sequence[str], tree: Path) -> None:
    """Copy these entries into a tree, over whatever has their names."""
    for entry in entries:
        for file in _files(located.folder / entry):
            copy = tree / file.relative_to(located.folder)
            try:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)
                shutil.copy(file, copy)
            except OSError as error:
                raise A3dError(f"cannot copy {file} into the source's copy: {error}") from None


def _files(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield from (file for file in sorted(path.rglob("*")) if file.is_file())
    else:
        yield path
