"""What profile.json holds."""

from a3d.llvm.nests import split_symbol
from a3d.support.records import Record, Stored


class SampledFunction(Record):
    """A function of the application's source that samples fell in."""

    name: str
    symbol: str
    file: str
    """Relative to the source's root."""
    line: int
    own_share: float
    """Its share of the samples, with those of libm and of its loop-free callees. Functions are
    ranked by this."""
    share: float
    """Its share with everything that it calls."""


class KernelSite(Record):
    """A function or a loop nest that is chosen for acceleration, or may be."""

    name: str
    """As the workload names it, or else with the class or namespace directly around it. A nest adds
    `@LINE`."""
    slug: str
    """Unique in the workload, and safe as a folder's name and as an identifier in C++ and
    Verilog."""
    symbol: str
    """The mangled name. That of a loop nest is its function's, with an ending that names the
    loop."""
    unit: str
    """The id of a translation unit that defines it."""
    file: str
    """Relative to the source's root."""
    line: int
    share: float
    """Its share of the samples with everything that it calls; 0 if none fell in it."""
    amdahl: float
    """The application's speed-up if the kernel took no time. Always finite: one sample is assumed
    to lie outside."""
    nests: list[str] = []
    """The slugs of the hot loop nests directly inside it."""

    @property
    def is_nest(self) -> bool:
        """Whether it is a part of a function."""
        return bool(split_symbol(self.symbol)[1])


class RegionWork(Record):
    """What a candidate does in the whole run, with all that it calls. The counts are exact."""

    calls: int
    share: float
    """Of the processor's time."""
    operations: float
    cycles: float
    """An estimate for a card with room for any number of operators."""
    holds: list[str]
    """The slugs of the other candidates that run within it."""
    library_call: str = ""
    """A function of a library that it often calls, and that no accelerator can."""


class Candidate(KernelSite):
    """A kernel with what the choice needs to know."""

    own_share: float
    """As for a function; 0 if it is a candidate only in another's place."""
    work_share: float
    """`share` without the time in libraries other than for arithmetic."""
    callers: list[str] = []
    """The slugs of the functions that account for much of its time."""
    work: RegionWork | None = None
    """Counted only for a target."""


class Profile(Stored):
    """Sampled processor time by function, and the kernels chosen."""

    samples: int
    runs: int
    """How many runs the samples come from."""
    seconds: float
    """Elapsed time of the first run."""
    processor_seconds: float = 0
    """The processor time of the first run, in all threads and processes of the programs that the
    build made."""
    functions: list[SampledFunction]
    """The hottest hundred."""
    kernels: list[KernelSite]
    """The first choice. One of them that is refused gives way to other candidates."""
    candidates: list[Candidate] = []
    """All that can become a kernel."""
    order: list[str] = []
    """The slugs of those to start from, the best first."""
    named: bool = True
    """Whether those were asked for by name, so that each must give a kernel."""
    notes: list[str] = []
    """What the user should know about the choice."""
