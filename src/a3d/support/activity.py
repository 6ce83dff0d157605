"""What a job is doing, as lines of its log, which the progress of a run repeats."""

from pathlib import Path

_MARK = "... "


def announce(activity: str) -> None:
    """Say that a step which may take long begins."""
    print(_MARK + activity, flush=True)


def latest(log: Path) -> str:
    """The step that a log announced last, if any."""
    try:
        lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
    except FileNotFoundError:
        return ""
    announced = [line.removeprefix(_MARK) for line in lines if line.startswith(_MARK)]
    return announced[-1] if announced else ""
