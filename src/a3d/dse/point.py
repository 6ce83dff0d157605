"""One point of a design space, and what the engine made of it."""

import json
from typing import Any

from a3d.hls.directives import Directives
from a3d.support.cache import digest
from a3d.support.records import Record, Stored
from a3d.technology.resources import Resources

RESULT = "point.json"


class Point(Stored):
    """A directive file."""

    directives: Directives

    @property
    def id(self) -> str:
        """A hash of the settings alone, so it is the same in any space that holds the point."""
        return digest(
            [json.dumps(self.directives.model_dump(exclude_defaults=True), sort_keys=True)]
        )[:8]

    def describe(self) -> str:
        """The settings on one line."""
        given = self.directives
        words = [f"goal={given.goal}", f"clock={given.clock_ns:g}"]
        words += [f"unroll:{loop}={factor}" for loop, factor in sorted(given.unroll.items())]
        words += [f"ii:{loop}={ii}" for loop, ii in sorted(given.pipeline.items()) if ii]
        words += [f"alternate:{loop}" for loop in given.alternate]
        words += [f"banks:{array}={banks}" for array, banks in sorted(given.interleave.items())]
        words += [f"pack:{array}={lanes}" for array, lanes in sorted(given.pack.items())]
        words += [f"parallel:{loop}" for loop in given.parallel]
        words += [f"threads:{loop}={count}" for loop, count in sorted(given.threads.items())]
        words += [f"slide:{loop}" for loop in given.slide]
        words += [f"spread:{loop}" for loop in given.spread]
        words += [f"replicate:{array}" for array in given.replicate]
        return " ".join(words)


class Rams(Record):
    """The RAMs outside a design."""

    bits: int = 0
    banks: int = 0
    ports: int = 0
    cost: float = 0
    """What they add to its area in the ranking; on a board, together with its DSP blocks."""


class Figures(Record):
    """The speed and size of a design, estimated or measured."""

    cycles: int
    clock_ns: float
    area: float
    rams: Rams = Rams()
    resources: Resources | None = None
    """On a board, all that it takes with its shell. `area` is then the LUTs among those."""
    workers: int = 1
    """On a board, the cores that run its parallel loops. `cycles` are always those with one."""
    call_ns: float | None = None
    """On a board, the predicted time of a mean call of the run that it is for, with the link."""

    @property
    def cost(self) -> float:
        """The size that designs are ranked by."""
        return self.area + self.rams.cost

    @property
    def latency_ns(self) -> float:
        """The time that designs are ranked by. Without a board, that of the largest recorded call."""
        return self.cycles * self.clock_ns if self.call_ns is None else self.call_ns

    def flat(self) -> dict[str, Any]:
        """The figures as a report names and rounds them."""
        own = self.model_dump(exclude={"rams", "resources", "call_ns"}) | {
            "latency_ns": self.latency_ns
        }
        return {name: round(value, 2) for name, value in own.items()} | {
            f"ram_{name}": n for name, n in self.rams
        }


class PointResult(Stored):
    """`point.json`: an estimate, or the reason why there is no design."""

    point: Point
    estimate: Figures | None = None
    reason: str = ""
    unfinished: bool = False
    """An external tool crashed, ran out of time or gave no cycles, so the point may yet be feasible."""
    obtained: str = "estimated"
    limit: str = ""
    """What keeps the design from being faster."""
    verilog_digest: str = ""
    """Equal for points that give the same hardware."""
    synthesised_luts: float = 0
    """On a board, the estimate of what verifying it has to synthesise: one of each core."""
