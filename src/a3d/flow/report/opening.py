"""The lines with which a report for a target opens, and the parts of its picture."""

from typing import NamedTuple

from a3d.flow.report.advice import PARTS
from a3d.flow.report.summary import Outlook
from a3d.support.wording import duration

_BAR_COLUMNS = 40


class Part(NamedTuple):
    """One part of the predicted time."""

    name: str
    words: str
    seconds: float
    share: float


def parts(outlook: Outlook) -> list[Part]:
    """All of them, in a fixed order."""
    time = outlook.time
    return [
        Part(name, PARTS[name], seconds, seconds / time.total)
        for name, seconds in time.parts().items()
    ]


def comparison(outlook: Outlook) -> str:
    """The two times, and how each was obtained."""
    return (
        f"The run takes {duration(outlook.original_seconds)} on one core (measured;"
        f" {outlook.original_build}) and {duration(outlook.time.total)} with the card (predicted)."
    )


def cores_sentence(outlook: Outlook) -> str:
    """How many processor cores would do as well."""
    share = f"the kernels' {outlook.accelerated_share:.1%} of the time"
    if outlook.matching_cores is None:
        most = 1 / (1 - outlook.accelerated_share)
        return f"No number of CPU cores would match it: spreading {share} gives at most {most:,.2f} times."
    if outlook.matching_cores == 1:
        return "One CPU core already matches it."
    return f"{outlook.matching_cores:,} CPU cores would match it, if {share} scaled perfectly."


def opening_lines(outlook: Outlook) -> list[str]:
    """What follows the verdict on the console."""
    lines = [comparison(outlook)]
    width = max(map(len, PARTS.values()))
    for part in parts(outlook):
        bar = "#" * round(part.share * _BAR_COLUMNS)
        figures = f"{duration(part.seconds):>8} {part.share:4.0%}"
        lines.append(f"  {part.words:{width}} {figures} {bar}".rstrip())
    lines += [f"The limit: {outlook.limit}", cores_sentence(outlook)]
    if outlook.remedies:
        first, *steps = outlook.remedies
        lines += [f"What would change the answer? {first}", *(f"  {step}" for step in steps)]
    return lines
