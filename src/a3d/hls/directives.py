"""The choices that make one design point out of a kernel."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from a3d.support.records import Record

MAX_UNROLL = 256
MAX_BANKS = 64
MAX_II = 1024
MAX_THREADS = 256


def _power_of_two(count: int) -> int:
    if count & (count - 1):
        raise ValueError("the number of banks, or of elements in a word, must be a power of two")
    return count


_Parts = Annotated[int, Field(ge=1, le=MAX_BANKS), AfterValidator(_power_of_two)]


class Directives(Record):
    """Loops are named by their C++ labels, and arrays by their C++ names."""

    goal: Literal["area", "latency"] = "area"
    """`area` shares operators and prefers small ones; `latency` spends area to save cycles."""
    clock_ns: float = Field(default=10.0, gt=0, allow_inf_nan=False)
    """The clock period to schedule against."""
    unroll: dict[str, Annotated[int, Field(ge=1, le=MAX_UNROLL)]] = {}
    """Copies of a loop's body per iteration.

    A factor that reaches a constant trip count removes the loop.
    """
    pipeline: dict[str, Annotated[int, Field(ge=0, le=MAX_II)] | Literal["min"]] = {}
    """A loop's initiation interval (II): the cycles between the starts of its iterations, counted
    after unrolling. 0 leaves it unpipelined, and `min` asks for the least that schedules."""
    interleave: dict[str, _Parts] = {}
    """Banks of an array: its word i is word i / banks of bank i % banks."""
    pack: dict[str, _Parts] = {}
    """Elements in each word of an array that the kernel only reads."""
    alternate: list[str] = []
    """Pipelined nests whose outer code has iterations of its own, so as not to raise the II."""
    parallel: list[str] = []
    """Loops whose iterations are dealt out to several cores.

    If the loop just inside one is named too, the two are collapsed into one.
    """
    threads: dict[str, Annotated[int, Field(ge=2, le=MAX_THREADS)]] = {}
    """Iterations of a parallel loop that take turns in one core's pipeline, to hide a recurrence."""
    slide: list[str] = []
    """Collapsed nests in which a core goes down a column, and keeps what the next rows read again."""
    spread: list[str] = []
    """Parallel loops whose irregular loads take both ports of a shared array in turn."""
    replicate: list[str] = []
    """Arrays that the kernel only reads, of which each core has a copy."""

    @property
    def pipelined(self) -> set[str]:
        """The labels of the loops that are pipelined."""
        return {label for label, ii in self.pipeline.items() if ii}

    @property
    def alternating(self) -> set[str]:
        """Those of them that alternate."""
        return self.pipelined.intersection(self.alternate)
