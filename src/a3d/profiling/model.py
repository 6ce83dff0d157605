"""What profile.json holds."""

from a3d.records import Record, Stored


class Function(Record):
    """A function of the application's source that samples fell in."""

    name: str
    symbol: str
    file: str
    """Relative to the source's root."""
    line: int
    own_share: float
    """Its share of the samples, with those of libm and of its loop-free callees. Functions are ranked by this."""
    share: float
    """Its share with everything that it calls."""


class Kernel(Record):
    """A function chosen for acceleration."""

    name: str
    """As the workload names it, or else with the class or namespace directly around it."""
    slug: str
    """Unique in the workload, and safe as a folder's name and as an identifier in C++ and Verilog."""
    symbol: str
    """The mangled name."""
    unit: str
    """The id of a translation unit that defines it."""
    file: str
    """Relative to the source's root."""
    line: int
    share: float
    """Its share of the samples with everything that it calls; 0 if none fell in it."""
    amdahl: float
    """The application's speed-up if the kernel took no time. Always finite: one sample is assumed to lie outside."""


class Candidate(Kernel):
    """A function that is, or may become, a kernel."""


class Profile(Stored):
    """Sampled processor time by function, and the kernels chosen."""

    samples: int
    runs: int
    """How many runs the samples come from."""
    seconds: float
    """Elapsed time of the first run."""
    functions: list[Function]
    """The hottest hundred."""
    kernels: list[Kernel]
    """The first choice. One of them that is refused gives way to other candidates."""
    candidates: list[Candidate] = []
    """The best first."""
    named: bool = True
    """Whether the candidates were asked for by name, so that each must give a kernel."""
    wanted: int = 1
    """Otherwise, how many of them are to give one."""
    notes: list[str] = []
    """What the user should know about the choice."""
