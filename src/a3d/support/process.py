"""The one place that starts other programs."""

import atexit
import contextlib
import functools
import io
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from a3d.support import supervision
from a3d.support.errors import A3dError, Disrupted

_SECRET = re.compile(r"ANTHROPIC_.*")
_BUILD_STATE = {
    "CC",
    "CXX",
    "CFLAGS",
    "CXXFLAGS",
    "CPPFLAGS",
    "LDFLAGS",
    "MAKEFLAGS",
    "MFLAGS",
    "MAKELEVEL",
}
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_NO_ROOM = re.compile(
    r"No space left on device|Disk quota exceeded|Killed signal terminated|execute command: Killed"
)
"""What tools print when the disk is full, and compiler drivers when the kernel has killed their child."""


class ToolFailed(A3dError):
    """A program was missing, ran out of time or ended with a non-zero status."""


class ToolTimedOut(ToolFailed):
    """A program was stopped at its time limit."""


class ToolTooLarge(ToolFailed):
    """A program was stopped at its memory limit."""


@dataclass(frozen=True)
class Finished:
    """What a program left behind."""

    status: int
    stdout: str
    stderr: str
    raw_stdout: bytes = field(default=b"", repr=False)
    raw_stderr: bytes = field(default=b"", repr=False)
    processor_seconds: float = 0
    """With its children's."""

    def tail(self, lines: int = 20) -> str:
        """The last lines that it printed."""
        return "\n".join((self.stdout + self.stderr).splitlines()[-lines:])


_wrappers: list[Sequence[str]] = [()]
_memory_gb = [supervision.DEFAULT_MEMORY_GB]


def limit_memory(gigabytes: float) -> None:
    """Set the most that any one process may hold, for the programs that start from now on."""
    _memory_gb[0] = gigabytes


@contextlib.contextmanager
def wrapped_in(words: Sequence[str]) -> Iterator[None]:
    """Meanwhile start each program through another, such as a sandbox, and with none of our variables but the path."""
    _wrappers.append(words)
    try:
        yield
    finally:
        _wrappers.pop()


def _inherited() -> dict[str, str]:
    if _wrappers[-1]:
        return {"PATH": os.environ["PATH"], "HOME": "/tmp", "LANG": "C.UTF-8"}
    return {
        k: v for k, v in os.environ.items() if k not in _BUILD_STATE and not _SECRET.fullmatch(k)
    }


def run(
    command: Sequence[str | Path],
    *,
    what: str | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    timeout: float | None = 600,
    log: Path | None = None,
    check: bool = True,
    attached: bool = False,
) -> Finished:
    """Run a program to its end, or kill it and all its children after `timeout` seconds.

    `what` names it in errors, `env` adds to the cleaned environment, and its command and output are appended to
    `log`. An `attached` program shares our standard streams instead of being captured. One with no `timeout` has no
    memory limit either: it must be part of a program that has both.
    """
    words = [str(word) for word in command]
    what = what or Path(words[0]).name
    pipe = None if attached else subprocess.PIPE
    seconds_before = _children_seconds()
    try:
        child = subprocess.Popen(
            [*_wrappers[-1], *words],
            cwd=cwd,
            env=_inherited() | dict(env or {}),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=not attached,
        )
    except OSError as error:
        raise ToolFailed(f"cannot start {what}: {error}. `a3d doctor` names the fix.") from None
    timed_out, unwatched = False, contextlib.nullcontext(supervision.Supervision())
    with (
        unwatched
        if attached
        else supervision.watching(child.pid, timeout and _memory_gb[0]) as watch
    ):
        try:
            out, err = child.communicate(
                None if attached else stdin.encode(errors="backslashreplace"), timeout
            )
        except BaseException as interruption:
            child.kill() if attached else supervision.kill_group(child.pid)
            if not isinstance(interruption, subprocess.TimeoutExpired):
                raise
            timed_out = True
            out, err = child.communicate()
    out, err = out or b"", err or b""
    seconds = _children_seconds() - seconds_before
    finished = Finished(child.returncode, _as_text(out), _as_text(err), out, err, seconds)
    if log:
        with log.open("a", encoding="utf-8") as file:
            file.write(f"$ {shlex.join(words)}\n{finished.stdout}{finished.stderr}")
    if timed_out:
        raise ToolTimedOut(
            f"{what} was stopped at its limit of {timeout:g} s\n{finished.tail()}".rstrip()
        )
    if watch.too_large:
        raise ToolTooLarge(
            f"{what} was stopped at its limit of {_memory_gb[0]:g} GB (the setting jobs.memory_gb)"
        )
    if (
        finished.status
        and not attached
        and (-finished.status in _FROM_OUTSIDE or _NO_ROOM.search(finished.tail()))
    ):
        raise Disrupted(f"{what} {describe_status(finished.status)}\n{finished.tail()}".rstrip())
    if check and finished.status:
        raise ToolFailed(f"{what} {describe_status(finished.status)}\n{finished.tail()}".rstrip())
    return finished


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _as_text(printed: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(printed), encoding="utf-8", errors="backslashreplace").read()


class Server:
    """A program that answers each line of its input with a line. It starts when first asked, and ends when we do."""

    def __init__(self, command: Sequence[str | Path], what: str) -> None:
        self._command, self._what, self._lock = command, what, threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        atexit.register(self.stop)

    def ask(self, line: str, timeout: float) -> str:
        """Its answer. After a failure, the next question starts it afresh. It shares our standard error."""
        with self._lock:
            try:
                return self._exchange(line, timeout)
            except BaseException:
                self.stop()
                raise

    def _exchange(self, line: str, timeout: float) -> str:
        pipe = subprocess.PIPE
        try:
            child = self._child = self._child or subprocess.Popen(
                self._command, env=_inherited(), stdin=pipe, stdout=pipe, start_new_session=True
            )
        except OSError as error:
            raise ToolFailed(f"cannot start {self._what}: {error}") from None
        assert child.stdin and child.stdout
        late = threading.Event()

        def give_up() -> None:
            late.set()
            os.killpg(child.pid, signal.SIGKILL)

        alarm = threading.Timer(timeout, give_up)
        alarm.start()
        try:
            with supervision.watching(child.pid, _memory_gb[0]):
                with contextlib.suppress(BrokenPipeError):
                    child.stdin.write(line.encode() + b"\n")
                    child.stdin.flush()
                answer = child.stdout.readline()
        finally:
            alarm.cancel()
        if late.is_set():
            raise ToolTimedOut(f"{self._what} was stopped at its limit of {timeout:g} s")
        if not answer.endswith(b"\n"):
            raise ToolFailed(f"{self._what} {describe_status(child.wait())}")
        return answer.decode()

    def stop(self) -> None:
        """End it and its children."""
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(ProcessLookupError, BrokenPipeError), child:
                os.killpg(child.pid, signal.SIGKILL)


def describe_status(status: int) -> str:
    """A non-zero exit status in words."""
    return (
        f"was killed ({signal.strsignal(-status)})"
        if status < 0
        else f"failed with exit status {status}"
    )


@functools.cache
def version(tool: str) -> str:
    """Text that changes with a tool's release, wherever that is installed."""
    return run([tool, "--version"]).stdout.partition("\n")[0]


def identity(tool: str) -> str:
    """Text that changes when another copy or version of a tool comes first on the path, for cache keys."""
    found = shutil.which(tool)
    if found is None:
        raise ToolFailed(f"{tool} is not on the path. `a3d doctor` names the fix.")
    path = Path(found).resolve()
    return f"{path} {path.stat().st_size}"
