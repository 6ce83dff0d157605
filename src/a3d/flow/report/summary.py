"""What summary.json holds. Paths are relative to that file."""

from typing import Literal

from a3d.backends.settings import Name
from a3d.dse.measurement import Measurement
from a3d.flow.stages import Stage
from a3d.support.records import Record, Stored
from a3d.system.model import Breakdown


class StageResult(Record):
    """How one stage ended. A stage that was not reached has no entry."""

    status: Literal["passed", "failed", "pending"]
    """`pending` is a stage that could run next, or that was interrupted."""
    by: Literal["tools", "agent"] = "tools"
    seconds: float
    """Elapsed time, summed over its jobs."""
    message: str = ""
    """The cause of a failure."""
    log: str | None = None
    """The log of the job that failed or was interrupted."""


class PointCounts(Record):
    """How far the design space was explored."""

    enumerated: int = 0
    dropped: int = 0
    """Not run, since they cannot meet a port or recurrence bound."""
    merged: int = 0
    """Not run, since another point gives the same design."""
    run: int = 0
    feasible: int = 0
    unfinished: int = 0
    """Neither feasible nor infeasible: an external tool crashed, ran out of time or gave no cycles."""
    verified: int = 0
    """Simulated on every recorded call, and synthesised in full or by an external tool."""


class ParetoDesign(Record):
    """A candidate that no other candidate beats in both latency and `area + ram_cost`."""

    id: str
    cycles: int
    """For the largest recorded call, on one core. It is simulated if `cosim` is `passed`."""
    workers: int = 1
    """With a target, the cores that run its parallel loops."""
    clock_ns: float
    """The shortest period that the synthesised design meets, or an external tool's estimate of that."""
    latency_ns: float
    """Cycles times clock. With a target, the predicted time of a mean call, with all cores and the link."""
    area: float
    """In the kernel's `area_unit`: synthesised without RAMs, or from an external tool's report.

    With a target, it is the LUTs of the core and of its shell.
    """
    area_um2: float | None
    """The same, or null if the unit is another."""
    resources: dict[str, int] = {}
    """With a target, all that it takes with its shell. Otherwise the FPGA resources that an external tool reports."""
    energy_nj: float | None = None
    """For that call, from simulated switching and the Liberty data, without RAMs or wires. It is null on an FPGA."""
    edp_nj_us: float | None = None
    """Energy times latency."""
    ram_bits: int
    ram_banks: int
    ram_ports: int
    ram_cost: float
    """What the ranking adds to `area` for the RAMs. It comes from the `dse` settings, and is no measurement.

    With a target, it is the block RAMs, URAMs and DSP blocks, each as the same share of the board's LUTs.
    """
    limit: str
    """What keeps it from being faster."""
    settings: str
    """Its directives."""
    top: str
    verilog: list[str]
    """The design without its RAMs."""
    cosim: Literal["passed", "not run"] = "passed"
    """Whether the Verilog was simulated on every recorded call. It is `not run` only with `hls.cosimulate=false`."""
    obtained: str = Measurement().obtained
    """Where its figures come from."""
    specification: str | None = None
    model: str | None = None
    """The header of a SystemC model that gave the Verilog's outputs and cycles on every recorded call."""


class ShellCoverage(Record):
    """Raw shares of the points in the shell's modules, with the design as its only core."""

    line: float
    branch: float
    toggle: float


class CoverageSummary(Record):
    """What the coverage stage measured. The shares are raw: they count unreachable points as missed."""

    design: str
    line: float
    branch: float
    toggle: float
    mutation: float | None
    """The share of injected faults that the tests caught."""
    report: str
    """The counts, every hole, and the faults that were not caught."""
    shell: ShellCoverage | None = None
    """With a target."""


class Speedup(Record):
    """The fastest design, or the card's, against this processor, over one run. A ratio below 1 is a loss."""

    design: str
    calls: int
    processor_seconds: float
    """Sampled. With a target, that share of the original's best time."""
    compute_seconds: float
    """Its latency, scaled from the largest recorded call to the mean work of all calls."""
    transfer_seconds: float
    """From `bytes_per_call` and the `report` settings, or the target's link."""
    bytes_per_call: float
    fallbacks: int | None = None
    """The calls that fell back in the application check, or in a card's dry run.

    This and the next two are null if there was none.
    """
    fallback_seconds: float | None = None
    """The processor's time in those calls, measured in that run. Each also costs an attempt on the accelerator."""
    host_seconds: float | None = None
    """The processor's time to gather, convert and write back the data, measured in that run."""
    kernel: float
    application: float
    """With only this kernel offloaded."""


class CheckSummary(Record):
    """An application check that has passed."""

    evidence: bool
    """False if wrong formats could not have shown: no call was offloaded, or there was nothing to compare."""
    tightened: bool
    """Whether the application's results forced stricter formats than the tolerance asks for."""
    findings: list[str]
    """What was found, in sentences."""
    report: str
    """The record of the comparison."""


class KernelSummary(Record):
    """One chosen kernel."""

    name: str
    file: str
    """Relative to the source's root."""
    line: int
    share: float
    """Its sampled share of the application's processor time."""
    amdahl: float
    """The application's speed-up if the kernel took no time."""
    chosen_because: str = ""
    """With a target, the estimate by which it was chosen, unless the workload names it."""
    folder: str
    prepared: str | None = None
    """The HLS-ready C++."""
    formats: str | None = None
    """The number format of each group of values, with the reasons and the error."""
    application_check: CheckSummary | None = None
    """Of the whole run with this kernel alone in its formats."""
    stages: dict[Stage, StageResult]
    points: PointCounts = PointCounts()
    backend: Name = "builtin"
    technology: str | None = None
    area_unit: str | None = None
    pareto: list[ParetoDesign] = []
    """Fastest first."""
    speedup: Speedup | None = None
    coverage: CoverageSummary | None = None

    @property
    def slug(self) -> str:
        """The name of its folder."""
        return self.folder.rpartition("/")[2]


class PassedOver(Record):
    """A candidate that was tried and did not become a kernel. That is no failure of the run."""

    name: str
    file: str
    line: int
    share: float
    stage: Stage
    """The stage that refused it, or the last that it passed."""
    reason: str
    log: str


class ResourceUse(Record):
    """One resource of the target."""

    name: str
    used: int
    allowed: int
    """The most that a design may take."""
    present: int

    @property
    def share(self) -> float:
        """Of what the board has."""
        return self.used / self.present


class CardCore(Record):
    """One kernel on the card."""

    kernel: str
    design: str
    workers: int = 1
    """The cores that run its parallel loops."""
    in_board_memory: list[str]
    """The arrays that are behind a cache. The chip holds the others whole."""
    simulated_cycles: int
    """From the shell's start to its done, as the mean of the recorded calls."""


class CardSummary(Record):
    """The designs that are best for the application's time, in their shell. No card has been run."""

    board: str
    clock_mhz: int
    clock_obtained: str
    resources: list[ResourceUse]
    resources_obtained: str
    cores: list[CardCore]
    rtl: str
    """The folder of the Verilog that gave every recorded call's results through the driver."""
    routed_mhz: float | None = None
    """The highest clock that the routed paths allow. This and the next are null without a route."""
    bitstream: str | None = None


class Outlook(Record):
    """The whole application with the card, in the run that it is for."""

    speedup: float
    """Predicted: `original_seconds` over all of `time`."""
    original_seconds: float
    """Measured, on one core."""
    original_build: str
    time: Breakdown
    accelerated_share: float
    """The kernels' share of the sampled time."""
    matching_cores: int | None
    """The processor cores that give this speed-up if that share scales perfectly. Null if no number does."""
    limit: str
    """The largest part of `time`, and its cause."""
    remedies: list[str]
    """If the answer is no, what would make it yes."""


class LlmUse(Record):
    """What the run spent on a language model."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Summary(Stored):
    """One workload's run."""

    workload: str
    status: Literal["passed", "failed"]
    """Whether every stage up to `until` passed for every kernel."""
    until: Stage
    speedup: float | None = None
    """The application's, with each accelerator that gains, or with the best if none does. With a target, with all."""
    outlook: Outlook | None = None
    """With a target, what that figure is made of."""
    llm: LlmUse = LlmUse()
    ledger: str | None = None
    """That use by role and by purpose, with its cost and the verifier's rounds."""
    stages: dict[Stage, StageResult]
    """The build and the profile; under `numerics`, the application check of all kernels together, if it is needed.

    With a target, the stages for the whole card follow.
    """
    application_check: CheckSummary | None = None
    """That check: for several kernels, or for an application that has changed since the formats were chosen."""
    notes: list[str] = []
    """What the profile says about its choice of kernels."""
    kernels: list[KernelSummary]
    passed_over: list[PassedOver] = []
    card: CardSummary | None = None
    """With a target."""

    @property
    def has_cause(self) -> bool:
        """Whether a stage has failed, and has not just been left unfinished."""
        groups = [self.stages, *(kernel.stages for kernel in self.kernels)]
        return any(stage.status == "failed" for group in groups for stage in group.values())
