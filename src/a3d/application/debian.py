"""Debian packages from this machine's apt sources, without root or any change to apt's state."""

import platform
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from a3d.support import process
from a3d.support.cache import cached
from a3d.support.errors import A3dError


def unpack_source(name: str, tree: Path, timeout: float) -> None:
    """Unpack a source package, with the distribution's patches, as the new folder `tree`."""

    def fetch(folder: Path) -> None:
        _apt_get("deb-src", ["source", "--download-only", "--only-source"], name, folder, timeout)

    folder = cached("debian-source", [name, release()], fetch)
    # apt has already checked the files against the archive's signed index.
    command: list[str | Path] = [
        "dpkg-source",
        "--no-check",
        "--no-copy",
        "-x",
        next(folder.glob("*.dsc")),
        tree,
    ]
    if not shutil.which("dpkg-source"):
        raise A3dError(
            f"unpacking the source package {name} needs dpkg-source, from the package dpkg-dev"
        )
    process.run(command, what=f"unpacking {name}", timeout=timeout)


def binary_package(name: str) -> Path:
    """The folder that holds a binary package's files, as they would lie below `/`."""

    def fetch(folder: Path) -> None:
        _apt_get("deb", ["download"], name, folder, 600)
        package = next(folder.glob("*.deb"))
        process.run(["dpkg-deb", "--extract", package, folder / "root"], what=f"unpacking {name}")
        package.unlink()

    return cached("debian-binary", [name, release()], fetch) / "root"


def unpack_binary(name: str, root: Path, members: Sequence[str]) -> None:
    """Add the files of a large package that match some patterns to the tree `root`."""
    with tempfile.TemporaryDirectory() as scratch:
        _apt_get("deb", ["download"], name, Path(scratch), 1800)
        package = next(Path(scratch).glob("*.deb"))
        pipeline = 'dpkg-deb --fsys-tarfile "$0" | tar --extract --wildcards "$@"'
        command = ["bash", "-o", "pipefail", "-c", pipeline, str(package), *members]
        process.run(command, cwd=root, what=f"unpacking {name}")


def release() -> str:
    """The code name of this machine's distribution, which decides the version of each package."""
    try:
        fields = platform.freedesktop_os_release()
    except OSError:
        return ""
    return (
        fields.get("UBUNTU_CODENAME")
        or fields.get("DEBIAN_CODENAME")
        or fields.get("VERSION_CODENAME", "")
    )


def _apt_get(kind: str, action: Sequence[str], name: str, folder: Path, timeout: float) -> None:
    if not shutil.which("apt-get"):
        raise A3dError(f"cannot fetch the Debian package {name}: this machine has no apt-get")
    with tempfile.TemporaryDirectory() as scratch:
        for part in ("lists/partial", "cache/archives/partial", "parts"):
            Path(scratch, part).mkdir(parents=True)
        Path(scratch, "sources.list").write_text(
            "".join(f"{kind} {entry}\n" for entry in _archives())
        )
        # The machine's hooks maintain its own caches, which we have no business with.
        hooks = (
            "APT::Update::Pre-Invoke",
            "APT::Update::Post-Invoke",
            "APT::Update::Post-Invoke-Success",
        )
        Path(scratch, "apt.conf").write_text("".join(f"#clear {hook};\n" for hook in hooks))
        places = {
            "State::Lists": "lists",
            "Cache": "cache",
            "Etc::SourceList": "sources.list",
            "Etc::SourceParts": "parts",
        }
        apt = [
            "apt-get",
            "-q",
            "-c",
            f"{scratch}/apt.conf",
            "-oAcquire::Languages=none",
            "-oAcquire::Retries=2",
        ]
        apt += [f"-oDir::{key}={scratch}/{place}" for key, place in places.items()]
        updated = process.run([*apt, "update"], timeout=timeout, check=False)
        fetched = process.run([*apt, *action, "--", name], cwd=folder, timeout=timeout, check=False)
    if fetched.status:
        raise A3dError(
            f"cannot fetch the Debian package {name}\n{updated.stderr}{fetched.stderr}".rstrip()
        )


def _archives() -> list[str]:
    """`URI SUITE COMPONENT` of each archive; only the distribution's own, if any can be told."""
    layout = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    listed = process.run(
        ["apt-get", "indextargets", "--no-release-info", "--format", layout]
    ).stdout
    entries = [entry for entry in dict.fromkeys(listed.splitlines()) if "$(" not in entry]
    if not entries:
        raise A3dError("apt has no package sources on this machine")
    own = [entry for entry in entries if _release_of(entry) == release()]
    return own or entries


def _release_of(entry: str) -> str:
    """`bookworm` for the suite `bookworm-updates`."""
    suite = entry.split()[1]
    return suite.partition("-")[0]
