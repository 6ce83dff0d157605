"""A private, runnable copy of the built tree."""

import math
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from a3d.application import extent, openmp, system
from a3d.application.cuda import toolkit
from a3d.application.model import Build
from a3d.application.workload import Located
from a3d.support import process
from a3d.support.errors import A3dError
from a3d.support.records import Stored

_OWN_FAILURE = 70
"""The status with which a3d's code in an application stops it."""


class _Description(Stored):
    name: str
    run: str
    timeout: float
    built_tree: str | None
    """Set if the build made shared libraries, which its programs look for below this folder."""
    library_folders: list[str] = []
    """Where those lie in the tree, if that folder is gone because the results were moved."""
    cuda: bool = False
    asks_for_team: bool = False
    exit_status: list[int] = [0]


class BuildVariant:
    """A folder that `Application.variant` made."""

    FILE = "variant.json"

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.root = self.folder / "tree"
        self._description = _Description.load(self.folder / self.FILE)

    @classmethod
    def create(
        cls, folder: Path, located: Located, timeout: float, build: Build, cuda: bool
    ) -> Self:
        """Declare the tree in this folder ready to run."""
        built_tree = Path(build.folder, "tree")
        folders = {
            str(Path(name).parent) for link in build.links if link.shared for name in link.files
        }
        _Description(
            name=located.name,
            run=located.workload.run,
            exit_status=located.workload.exit_status,
            timeout=timeout,
            built_tree=str(built_tree) if folders else None,
            library_folders=[] if built_tree.exists() else sorted(folders),
            cuda=cuda,
            asks_for_team=any(link.asks_for_team for link in build.links),
        ).save(folder / cls.FILE)
        return cls(folder)

    def run(
        self,
        command: str | None = None,
        env: Mapping[str, str] | None = None,
        attached: bool = False,
        check: bool = True,
        log: Path | None = None,
        timeout: float = math.inf,
    ) -> process.Finished:
        """Run the workload's `run` or another shell command in this copy, under the time limit."""
        command = command or self._description.run
        variables = {**openmp.environment(self._description.asks_for_team), **(env or {})}
        folders = [str(folder) for folder in self._library_folders()]
        if inherited := variables.get("LD_LIBRARY_PATH", os.environ.get("LD_LIBRARY_PATH")):
            folders.append(inherited)
        variables["LD_LIBRARY_PATH"] = os.pathsep.join(folders)
        if self._description.built_tree:
            variables["LD_AUDIT"] = str(extent.redirect_library())
            variables["A3D_BUILT_TREE"] = self._description.built_tree
            variables["A3D_COPIED_TREE"] = str(self.root)
        what = f"the run of {self._description.name} (`{command}`)"
        finished = process.run(
            ["bash", "-c", command],
            what=what,
            cwd=self.root,
            env=variables,
            timeout=min(timeout, self._description.timeout),
            log=log,
            check=False,
            attached=attached,
        )
        if check and finished.status not in self._description.exit_status:
            raise process.ToolFailed(self._unexpected(what, finished))
        return finished

    def _unexpected(self, what: str, finished: process.Finished) -> str:
        expected = self._description.exit_status
        lines = [f"{what} {process.describe_status(finished.status)}", finished.tail()]
        if expected != [0] and finished.status >= 0:
            stated = " or ".join(map(str, expected))
            lines[0] = f"{what} ended with {finished.status}, and `exit_status` is {stated}"
        elif 0 < finished.status < _OWN_FAILURE:
            lines.append(f"If that is how it should end, state `exit_status: {finished.status}`.")
        return "\n".join(filter(None, lines))

    def _library_folders(self) -> list[Path]:
        # The programs' own path to the runtime ends when the results folder is moved.
        folders = [extent.runtime_library().parent]
        folders += [self.root / name for name in self._description.library_folders]
        if self._description.cuda:
            folders.append(toolkit.runtime_library().parent)
        # Otherwise one of the machine's libraries could bring in a C++ library that is too old for
        # our host code.
        folders.append(system.compiler_libraries())
        return folders

    def copy(self, folder: Path) -> "BuildVariant":
        """The same in another folder, for a run that must not find the files of an earlier one."""
        folder.mkdir(parents=True, exist_ok=True)
        copy_tree(self.root, folder / "tree", self.root)
        shutil.copy(self.folder / self.FILE, folder)
        return BuildVariant(folder)

    def remove(self) -> None:
        """Delete the copy, which is as large as the built tree."""
        shutil.rmtree(self.folder)


def copy_tree(tree: Path, copy: Path, built_tree: Path) -> None:
    """Copy a tree with its times, so that make finds nothing to do.

    No link in the copy leads back into the tree. Of an earlier copy in that place, the files that
    have not changed are kept.
    """
    if not tree.is_dir():
        raise A3dError(f"{tree} is missing; delete {tree.parent} to build the application again")
    if copy.exists():
        _remove_changes(tree, copy)
    process.run(["cp", "-auT", "--reflink=auto", tree, copy], what="copying the built tree")
    for folder, _, names in copy.walk():
        for path in (folder / name for name in names):
            if path.is_symlink() and path.readlink().is_relative_to(built_tree):
                target = copy / path.readlink().relative_to(built_tree)
                path.unlink()
                path.symlink_to(os.path.relpath(target, folder))


def _remove_changes(tree: Path, copy: Path) -> None:
    originals = {entry.name: entry for entry in os.scandir(tree)}
    for entry in list(os.scandir(copy)):
        original = originals.get(entry.name)
        if not entry.is_dir(follow_symlinks=False):
            if not original or entry.is_symlink() or _signature(entry) != _signature(original):
                Path(entry).unlink()
        elif original and original.is_dir(follow_symlinks=False):
            _remove_changes(Path(original), Path(entry))
        else:
            shutil.rmtree(entry)


def _signature(entry: os.DirEntry[str]) -> tuple[int, int, int]:
    status = entry.stat(follow_symlinks=False)
    return status.st_mode, status.st_size, status.st_mtime_ns
